"""Visits a game's histories, all of them or a sample, and puts each through every check."""

import itertools
import random
from collections.abc import Iterator
from typing import NamedTuple

import pyspiel

from skull_spiel.algorithms.arguments.checks import as_count
from skull_spiel.algorithms.bots.entrants import SEED_BITS
from skull_spiel.algorithms.game_access import compiled_game, limits, requirements
from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game
from skull_spiel.algorithms.reporting.progress import LongCall, Progress
from skull_spiel.algorithms.trees.size import count_histories
from skull_spiel.checking import round_trips
from skull_spiel.checking.report import CheckReport, Findings
from skull_spiel.checking.resampling import Deal, ResamplingCheck
from skull_spiel.checking.rules import (
    RulesCheck,
    WrongSizeError,
    inspect_random_moves,
    require_declared_sizes,
)
from skull_spiel.checking.views import PublicCheck, Viewer, ViewsCheck, remember
from skull_spiel.games.core import registry
from skull_spiel.games.jit.failures import CHECKS_USERS, RulesError
from skull_spiel.system import stopping
from skull_spiel.system.quiet import quiet_openspiel

SAMPLED_HISTORIES = 5_000
# A sample is spread over at least this many games, however long they are.
LEAST_GAMES = 2
# Round trips and illegal actions are slow, so about this many histories get them, or this share.
ROUND_TRIPS, ROUND_TRIP_SHARE = 25, 0.1
# A user's rules that draw a random move are tried at about this many.
DRAWN_AT = 200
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

    Args:
        game: A game, or a game string.
        histories: The most histories to look at. By default a tree of up to 200,000 is walked
            whole, and of a larger one 5,000 are sampled.
        seed: The same seed gives the same sample.

    Returns:
        A `CheckReport`. After Ctrl-C it holds what was found so far, and `stopped_by` says so.
    """
    game = as_game(game)
    requirements.require_sequential(game)
    requirements.require_explicit_chance(game)
    if histories is not None:
        histories = as_count("histories", histories)
    checker = _Checker(game, seed)
    with LongCall("check", unit="histories", can_be_empty=True) as call:
        checker.run(histories, call)
    return checker.report(call.stopped_by)


class _Checker:
    def __init__(self, game: pyspiel.Game, seed: int) -> None:
        self._game, self._budget, self._whole_tree = game, 0, False
        self._rng = random.Random(seed)
        self._is_ours = compiled_game.is_ours(game)
        self._is_from_outside = self._is_ours and game.get_type().short_name not in registry.shipped
        self._findings, self._seed = Findings(), seed
        self._visited = 0
        # Where the game was last asked something, in case it raises an error.
        self._state = game.new_initial_state()

    def run(self, histories: int | None, progress: Progress) -> None:
        start = Node(self._state, (0,) * self._game.num_players())
        try:
            with quiet_openspiel(), stopping.keyboard_interrupts():
                self._inspect_all(start, histories, progress)
        except Exception as error:
            told = (
                ""
                if isinstance(error, WrongSizeError)
                else f"the game raised {type(error).__name__}: "
            )
            self._findings.expect(False, 1, f"{told}{error}", self._state)

    def report(self, stopped_by: str | None) -> CheckReport:
        return CheckReport(
            str(self._game),
            self._visited,
            self._whole_tree and self._visited == self._budget,
            tuple(self._findings.faults.values()),
            tuple(self._findings.not_offered),
            stopped_by,
            indexes_unchecked=self._is_from_outside and not CHECKS_USERS,
        )

    def _prepare(self) -> None:
        game, findings, seed = self._game, self._findings, self._seed
        # Making an observer already writes a tensor.
        self._require_sizes(self._state)
        self._viewer = Viewer(game, findings, self._is_ours)
        self._rules = RulesCheck(game, findings)
        self._views = ViewsCheck(findings)
        self._public = PublicCheck(game, findings, self._viewer) if self._is_ours else None
        self._resampling = ResamplingCheck(game, findings, self._viewer, self._public, seed)

    def _require_sizes(self, state: pyspiel.State) -> None:
        if self._is_from_outside:
            require_declared_sizes(state, compiled_game.engine_of(self._game))

    def _inspect_all(self, start: Node, histories: int | None, progress: Progress) -> None:
        self._prepare()
        try:
            size = count_histories(self._game, histories or limits.QUICK)
        except RulesError:
            # The compiled count cannot say where. A walk in order meets the same fault.
            size = histories or limits.QUICK
        self._budget, self._whole_tree = size or histories or SAMPLED_HISTORIES, size is not None
        nodes = self._walk(start) if self._whole_tree else self._sample(start)
        progress.total = self._budget
        for node in itertools.islice(nodes, self._budget):
            self._state = node.state
            self._inspect(node)
            progress.done = self._visited = self._visited + 1
        self._resampling.count_frequencies()
        self._state = start.state
        round_trips.inspect_game(self._game, self._findings)

    def _walk(self, start: Node) -> Iterator[Node]:
        waiting = [start]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += [self._child(node, action) for action in node.state.legal_actions()[::-1]]

    def _sample(self, start: Node) -> Iterator[Node]:
        """Whole games, then openings that differ from one game in a single early move."""
        for_games = self._budget * 4 // 5
        while self._visited < for_games:
            yield from self._some_of_a_game(start, -(-for_games // LEAST_GAMES))
        opening = list(self._play_on(start, OPENING_DECISIONS))
        while True:
            yield from self._play_on(self._rng.choice(opening), OPENING_DECISIONS)

    def _some_of_a_game(self, start: Node, most: int) -> Iterator[Node]:
        """The states of one random game: all if there is room, or else a spread and its end."""
        self._state = state = start.state.clone()
        longest = self._game.max_move_number()
        while (actions := state.legal_actions()) and state.move_number() <= longest:
            state.apply_action(self._rng.choice(actions))
        history, node = state.history(), start
        chosen = set(self._rng.sample(range(len(history)), min(len(history), most - 1)))
        for step, action in enumerate(history):
            if step in chosen:
                yield node
            node = self._child(node, action)
        yield node

    def _play_on(self, node: Node, decisions: int) -> Iterator[Node]:
        yield node
        while decisions and (actions := node.state.legal_actions()):
            decisions -= not node.state.is_chance_node()
            node = self._child(node, self._rng.choice(actions))
            yield node

    def _child(self, node: Node, action: int) -> Node:
        state, player = node.state, node.state.current_player()
        self._state = state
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
        self._require_sizes(state)
        self._rules.inspect(state, history)
        # OpenSpiel's own games often define views for the acting player alone.
        players = {acting} if acting >= 0 else set()
        if self._is_ours:
            seats = range(self._game.num_players())
            players.update(seats if self._whole_tree else [rng.choice(seats)])
        resamples = acting >= 0 and rng.random() * len(history) <= ALWAYS_RESAMPLED_DEPTH
        if self._public:
            self._public.inspect(state, history, players)
        for player in players:
            view = self._viewer.view(state, player)
            self._views.inspect(state, history, player, view, node.pasts[player])
            if resamples:
                self._resampling.inspect(state, history, player, view, node.pasts[player])
            if self._whole_tree and player == acting and view.string is not None:
                self._resampling.note_deal(view.string, history, node.deal, node.deal_chance)
        if self._is_from_outside and (not history or rng.random() * self._budget < DRAWN_AT):
            inspect_random_moves(state, self._findings, rng.getrandbits(SEED_BITS))
        if not history or rng.random() < min(ROUND_TRIPS / self._budget, ROUND_TRIP_SHARE):
            round_trips.inspect_state(self._game, state, self._findings)
            if self._is_ours:
                round_trips.try_illegal_actions(self._game, state, self._findings)
