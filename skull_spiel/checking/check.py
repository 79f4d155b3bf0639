"""Visits a game's histories, all of them or a sample, and puts each through every check."""

import random
from collections.abc import Iterator
from typing import NamedTuple

import pyspiel

from skull_spiel.algorithms.support import compiled_game
from skull_spiel.algorithms.support.progress import progress_bar
from skull_spiel.algorithms.support.results import as_count
from skull_spiel.algorithms.trees.size import count_histories
from skull_spiel.api.loading import GameLike, as_game
from skull_spiel.checking import round_trips
from skull_spiel.checking.report import CheckReport, Findings
from skull_spiel.checking.resampling import Deal, ResamplingCheck
from skull_spiel.checking.rules import RulesCheck
from skull_spiel.checking.views import Viewer, ViewsCheck, remember

MAX_WHOLE_TREE = 150_000
SAMPLED_HISTORIES = 5_000
# Round trips and illegal actions are slow, so about this many histories get them.
ROUND_TRIPS = 25
# A resampled history is replayed in Python, so beyond this length only some are resampled.
ALWAYS_RESAMPLED_DEPTH = 40
# A sample gives a fifth of its histories to openings this short, where hidden states meet often.
OPENING_DECISIONS = 4


class Node(NamedTuple):
    state: pyspiel.State
    pasts: tuple[int, ...]
    # The chance moves before the first decision, and their probability.
    deal: Deal = ()
    deal_chance: float = 1.0


def check(game: GameLike, *, histories: int | None = None, seed: int = 0) -> CheckReport:
    """Verifies the promises of `docs/architecture.md` on any sequential OpenSpiel game.

    A tree of up to 150,000 histories is walked whole; of a larger one about 5,000 are sampled.
    `histories` replaces both numbers.
    """
    game = as_game(game)
    compiled_game.require_sequential(game)
    compiled_game.require_explicit_chance(game)
    if histories is not None:
        histories = as_count("histories", histories)
    size = count_histories(game, histories or MAX_WHOLE_TREE)
    checker = _Checker(game, seed, size or histories or SAMPLED_HISTORIES, size is not None)
    return checker.run()


class _Checker:
    def __init__(self, game: pyspiel.Game, seed: int, budget: int, whole_tree: bool) -> None:
        self._game, self._budget, self._whole_tree = game, budget, whole_tree
        self._rng = random.Random(seed)
        self._is_ours = compiled_game.is_ours(game)
        self._findings = findings = Findings()
        self._viewer = Viewer(game, findings, self._is_ours)
        self._rules = RulesCheck(game, findings)
        self._views = ViewsCheck(findings)
        self._resampling = ResamplingCheck(game, findings, self._viewer, seed)
        self._visited = 0

    def run(self) -> CheckReport:
        start = Node(self._game.new_initial_state(), (0,) * self._game.num_players())
        state = start.state
        try:
            with progress_bar("checking", self._budget, " histories") as bar:
                for node in self._walk(start) if self._whole_tree else self._sample(start):
                    state = node.state
                    self._inspect(node)
                    self._visited += 1
                    bar.update()
            self._resampling.count_frequencies()
            state = start.state
            round_trips.inspect_game(self._game, self._findings)
        except Exception as error:
            if str(error) == "Interrupted":
                raise KeyboardInterrupt from None
            self._findings.expect(False, 1, f"the game raised {error!r}", state)
        faults, absent = self._findings.faults.values(), self._findings.not_offered
        return CheckReport(
            str(self._game), self._visited, self._whole_tree, tuple(faults), tuple(absent)
        )

    def _walk(self, start: Node) -> Iterator[Node]:
        waiting = [start]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += [self._child(node, action) for action in node.state.legal_actions()[::-1]]

    def _sample(self, start: Node) -> Iterator[Node]:
        """Whole games, then openings that differ from one game in a single early move."""
        while self._visited < self._budget * 4 // 5:
            yield from self._play_on(start, decisions=self._game.max_game_length() + 1)
        opening = list(self._play_on(start, OPENING_DECISIONS))
        while self._visited < self._budget:
            yield from self._play_on(self._rng.choice(opening), OPENING_DECISIONS)

    def _play_on(self, node: Node, decisions: int) -> Iterator[Node]:
        yield node
        while decisions and (actions := node.state.legal_actions()):
            decisions -= not node.state.is_chance_node()
            node = self._child(node, self._rng.choice(actions))
            yield node

    def _child(self, node: Node, action: int) -> Node:
        state, player = node.state, node.state.current_player()
        child = node._replace(state=state.child(action))
        if player >= 0:
            string = state.information_state_string(player) if self._viewer.has_string else None
            pasts = list(node.pasts)
            pasts[player] = remember(pasts[player], string, action)
            return child._replace(pasts=tuple(pasts))
        if len(node.deal) == state.move_number():
            chance = node.deal_chance * dict(state.chance_outcomes())[action]
            return child._replace(deal=(*node.deal, action), deal_chance=chance)
        return child

    def _inspect(self, node: Node) -> None:
        state, rng = node.state, self._rng
        history, acting = tuple(state.history()), state.current_player()
        self._rules.inspect(state, history)
        # OpenSpiel's own games often define views for the acting player alone.
        players = {acting} if acting >= 0 else set()
        if self._is_ours:
            seats = range(self._game.num_players())
            players.update(seats if self._whole_tree else [rng.choice(seats)])
        resamples = acting >= 0 and rng.random() * len(history) <= ALWAYS_RESAMPLED_DEPTH
        for player in players:
            view = self._viewer.view(state, player)
            self._views.inspect(state, history, player, view, node.pasts[player])
            if resamples:
                self._resampling.inspect(state, history, player, view, node.pasts[player])
            if self._whole_tree and player == acting and view.string is not None:
                self._resampling.note_deal(view.string, history, node.deal, node.deal_chance)
        if not history or rng.random() * self._budget < ROUND_TRIPS:
            round_trips.inspect_state(self._game, state, self._findings)
            if self._is_ours:
                round_trips.try_illegal_actions(self._game, state, self._findings)
