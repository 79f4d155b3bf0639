"""Promises 2 to 4, and 7: strings and tensors say what their viewer knows, no more and no less."""

import hashlib
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pyspiel
from open_spiel.python import observation

from skull_spiel.checking.report import Agreement, Findings

PROMISE = 7


class View(NamedTuple):
    """All that a player is shown. Tensors are fingerprints, and None is not offered."""

    string: str | None
    tensor: bytes | None
    observation: str | None
    observation_tensor: bytes | None


class Viewer:
    def __init__(self, game: pyspiel.Game, findings: Findings, is_ours: bool) -> None:
        kind, offers = game.get_type(), findings.offers
        self._findings, self._is_ours = findings, is_ours
        self.has_string = offers("information-state string", kind.provides_information_state_string)
        self._has_observation = offers("observation string", kind.provides_observation_string)
        self._tensor = self._observation_tensor = None
        if offers("information-state tensor", kind.provides_information_state_tensor):
            self._tensor = self._observer(game, perfect_recall=True)
        if offers("observation tensor", kind.provides_observation_tensor):
            self._observation_tensor = self._observer(game, perfect_recall=False)

    def _observer(self, game: pyspiel.Game, perfect_recall: bool) -> Any:
        kind = pyspiel.IIGObservationType(perfect_recall=perfect_recall)
        observer = observation.make_observation(game, kind)
        self._findings.offers("named tensor pieces", observer is not None and observer.dict)
        return observer

    def view(self, state: pyspiel.State, player: int) -> View:
        return View(
            state.information_state_string(player) if self.has_string else None,
            self.fingerprint(self._tensor, 3, state, player),
            state.observation_string(player) if self._has_observation else None,
            self.fingerprint(self._observation_tensor, 4, state, player),
        )

    def fingerprint(
        self, observer: Any, promise: int, state: pyspiel.State, player: int
    ) -> bytes | None:
        if observer is None or observer.tensor is None:
            return None
        observer.set_from(state, player)
        # Tensors are mostly zeros, so this is quicker than hashing them whole.
        places = np.flatnonzero(observer.tensor != 0)
        values = observer.tensor[places]
        if self._is_ours and len(values):
            in_range = values.min() >= 0 and values.max() <= 1
            self._findings.expect(in_range, promise, "a tensor entry is outside [0, 1]", state)
        return hashlib.blake2b(places.tobytes() + values.tobytes(), digest_size=16).digest()


class ViewsCheck:
    def __init__(self, findings: Findings) -> None:
        def rule(promise: int, fault: str) -> Agreement:
            return Agreement(findings, promise, fault)

        self._owner = rule(2, "two players share a string")
        self._recall = rule(2, "the string forgets what the player saw or did (no perfect recall)")
        self._legal = rule(2, "one string has two lists of legal actions")
        self._not_finer = rule(3, "the tensor tells apart states that the string does not (a leak)")
        self._not_coarser = rule(3, "the tensor is too coarse: it merges two strings")
        self._no_leak = rule(4, "the observation tells apart states that the string does not")
        self._string_legal = rule(4, "the observation string does not fix the legal actions")
        self._tensor_legal = rule(4, "the observation tensor does not fix the legal actions")

    def inspect(
        self, state: pyspiel.State, history: tuple[int, ...], player: int, view: View, past: int
    ) -> None:
        """`past` fingerprints the player's earlier information states and actions."""
        where = state, history
        if view.string is not None:
            self._owner.add(view.string, player, *where)
            self._recall.add(view.string, past, *where)
            self._no_leak.add(view.string, (view.observation, view.observation_tensor), *where)
            if view.tensor is not None:
                self._not_finer.add(view.string, view.tensor, *where)
                self._not_coarser.add(view.tensor, view.string, *where)
        if player == state.current_player():
            legal = str(state.legal_actions())
            for rule, key in (
                (self._legal, view.string),
                (self._string_legal, view.observation),
                (self._tensor_legal, view.observation_tensor),
            ):
                if key is not None:
                    rule.add((player, key), legal, *where)


def remember(past: int, string: str | None, action: int) -> int:
    """A player's past, one decision later."""
    return hash((past, string, action))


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
