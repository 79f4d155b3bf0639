"""Promise 7: the public view holds what all players know, and nothing else."""

from collections.abc import Iterable

import pyspiel
from open_spiel.python import observation

from skull_spiel.checking.report import Agreement, Findings
from skull_spiel.checking.views import View, Viewer

PROMISE = 7


class PublicCheck:
    def __init__(self, game: pyspiel.Game, findings: Findings, viewer: Viewer) -> None:
        self._viewer = viewer
        self._observers = [
            observation.make_observation(
                game,
                pyspiel.IIGObservationType(
                    perfect_recall=perfect_recall, private_info=pyspiel.PrivateInfoType.NONE
                ),
            )
            for perfect_recall in (True, False)
        ]

        def rule(fault: str) -> Agreement:
            return Agreement(findings, PROMISE, fault)

        self._known = rule("it shows what a player does not know (a leak)")
        self._not_finer = rule("a tensor or the summary shows more than the words (a leak)")
        self._not_coarser = rule("the tensor is too coarse: it merges two strings")

    def _view(self, state: pyspiel.State) -> View:
        (string, tensor), (summary, summary_tensor) = (
            (each.string_from(state, 0), self._viewer.fingerprint(each, PROMISE, state, 0))
            for each in self._observers
        )
        return View(string, tensor, summary, summary_tensor)

    def inspect(
        self, state: pyspiel.State, history: tuple[int, ...], players: Iterable[int]
    ) -> None:
        view = self._view(state)
        self._not_finer.add(view.string, view, state, history)
        self._not_coarser.add(view.tensor, view.string, state, history)
        for player in players:
            self._known.add(state.information_state_string(player), view, state, history)
