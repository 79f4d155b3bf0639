"""Enumerators that also follow what each player knows, as far as a horizon."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyspiel

from skull_spiel.algorithms.runtime.keys import UNSEALED, extend, key_of, word_keys
from skull_spiel.algorithms.subgames.listing import public_string_in
from skull_spiel.algorithms.trees.enumerator import (
    CompiledEnumerator,
    Enumerator,
    Evidence,
    Nodes,
    StateEnumerator,
)
from skull_spiel.games.core import dispatch, views
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array, Record, record_type
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.words import CHAPTER_MARK, NEWS, ONLOOKER, hears, word_of
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import scratch

NO_DEPTH = -1
# Keeps apart two players who have one string.
SEAT_STRIDE = 1 << 32

FACTS = record_type(
    root=np.int64,
    # The key of what an onlooker has heard since the root, and how many decisions that was.
    public=np.int64,
    decisions=np.int64,
    chapters=np.int64,
    # Whether anyone has moved in this chapter.
    has_moved=np.int64,
    # The key of the infostate, if someone has a choice here. Its sequences' keys follow it.
    choice=np.int64,
)
SEAT = record_type(
    # The keys of: the hand at the root and all words since; this chapter's words; the observation.
    knowledge=np.int64,
    recent=np.int64,
    hand=np.int64,
    sequence=np.int64,
    # The product of the chances that belong in this player's range.
    own_chance=np.float64,
)


class Horizon(NamedTuple):
    depth: int = NO_DEPTH
    one_chapter: bool = False


class Choices(NamedTuple):
    """By sequence, with those of one infostate together."""

    keys: Array
    infostates: Array
    players: Array
    parents: Array


def row_type(position: object, players: int) -> np.dtype:
    return np.dtype([("position", position), ("facts", FACTS), ("seats", SEAT, (players,))])


class Following(Enumerator):
    """It seeks the histories that end, or that reach the horizon."""

    # It is told of all the choices on the way.
    on_choices: Callable[[Choices], object] | None = None

    def rows(self, positions: Array) -> Array:
        """As records of `row_type`, in the same memory."""
        raise NotImplementedError

    def movers(self, positions: Array) -> Array:
        raise NotImplementedError

    def finish(self, positions: Array) -> Array:
        """Gives the returns of those that are over, and fills in what the others' players know."""
        raise NotImplementedError

    def _moves(self, nodes: Nodes) -> tuple[Array, Array, Array]:
        parents, actions, _ = moves = super()._moves(nodes)  # type: ignore[safe-super]
        rows, movers = self.rows(nodes.positions), self.movers(nodes.positions)
        chooses = (movers >= 0) & (np.bincount(parents, minlength=len(rows)) > 1)
        acting = rows["seats"][np.arange(len(rows)), movers.clip(min=0)]
        choice = rows["facts"]["choice"] = chooses * (acting["knowledge"] + SEAT_STRIDE * movers)
        if self.on_choices:
            above = parents[chooses[parents]]
            keys = (choice[parents] + actions + 1)[chooses[parents]]
            self.on_choices(Choices(keys, choice[above], movers[above], acting["sequence"][above]))
        return moves

    def _after(
        self, nodes: Nodes, parents: Array, actions: Array, depth: int
    ) -> tuple[Array, Array, Array]:
        kept, children, _ = made = super()._after(nodes, parents, actions, depth)  # type: ignore[safe-super]
        rows, movers = self.rows(children), self.movers(nodes.positions)[parents[kept]]
        chose = np.flatnonzero(rows["facts"]["choice"])
        sequences = rows["facts"]["choice"][chose] + actions[kept[chose]] + 1
        rows["seats"]["sequence"][chose, movers[chose]] = sequences
        self._tell(nodes.positions, parents[kept], actions[kept], children)
        return made

    def _tell(self, positions: Array, parents: Array, actions: Array, children: Array) -> None:
        raise NotImplementedError


class CompiledFollowing(Following, CompiledEnumerator):
    """A row holds a position, and then what is known. With evidence, it seeks what fits that."""

    def __init__(
        self, engine: Engine, rows: Array, horizon: Horizon, evidence: Evidence | None = None
    ) -> None:
        self._type, self._horizon, self._has_evidence = rows.dtype, horizon, evidence is not None
        super().__init__(engine, rows.copy().view(np.int64).reshape(len(rows), -1), evidence)

    def rows(self, positions: Array) -> Array:
        return positions.view(self._type)[:, 0]

    def movers(self, positions: Array) -> Array:
        return positions[:, 0]

    def _are_sought(self, nodes: Nodes) -> Array:
        if self._has_evidence:
            return super()._are_sought(nodes)
        facts, (depth, one_chapter) = self.rows(nodes.positions)["facts"], self._horizon
        is_far = (facts["decisions"] == depth) | (one_chapter & (facts["chapters"] > 0))
        return is_far | (self.movers(nodes.positions) == GAME_OVER)

    def _tell(self, positions: Array, parents: Array, actions: Array, children: Array) -> None:
        rows, engine = self.rows(children), self._engine
        facts, seats = rows["facts"].copy(), rows["seats"].copy()
        _tell(engine.record, word_keys(engine), positions[parents], actions, facts, seats)
        rows["facts"], rows["seats"] = facts, seats

    def finish(self, positions: Array) -> Array:
        seats = self.rows(positions)["seats"].copy()
        _finish(self._engine.record, positions, seats, returns := np.zeros(seats.shape))
        self.rows(positions)["seats"] = seats
        return returns


class _States(StateEnumerator):
    """Over rows whose positions are states."""

    def _moves(self, nodes: Nodes) -> tuple[Array, Array, Array]:
        return super()._moves(nodes._replace(positions=nodes.positions["position"]))

    def _after(
        self, nodes: Nodes, parents: Array, actions: Array, depth: int
    ) -> tuple[Array, Array, Array]:
        bare = nodes._replace(positions=nodes.positions["position"])
        kept, states, heard = super()._after(bare, parents, actions, depth)
        children = nodes.positions[parents[kept]]
        children["position"] = states
        return kept, children, heard


class StateFollowing(Following, _States):
    """For anyone's game. A hand is an information state, and a chapter ends where chance moves."""

    def __init__(self, rows: Array, horizon: Horizon) -> None:
        first = rows["position"][0]
        super().__init__(first)
        self._horizon, self._in_public = horizon, public_string_in(first.get_game())
        self._start = Nodes.at(rows.copy())

    def rows(self, positions: Array) -> Array:
        return positions

    def movers(self, positions: Array) -> Array:
        return np.fromiter(map(pyspiel.State.current_player, positions["position"]), np.int64)

    def _are_sought(self, nodes: Nodes) -> Array:
        decisions, movers = nodes.positions["facts"]["decisions"], self.movers(nodes.positions)
        is_far = self._horizon.one_chapter & (decisions > 0) & (movers == CHANCE)
        return is_far | (decisions == self._horizon.depth) | (movers == GAME_OVER)

    def _tell(self, positions: Array, parents: Array, actions: Array, children: Array) -> None:
        children["facts"]["decisions"] += self.movers(positions)[parents] >= 0
        for state, seats in zip(children["position"], children["seats"], strict=True):
            if state.is_player_node():
                seats["knowledge"][state.current_player()] = key_of(
                    state.information_state_string(), UNSEALED
                )

    def finish(self, positions: Array) -> Array:
        returns = np.zeros(positions["seats"].shape)
        for number, state in enumerate(positions["position"]):
            if state.is_terminal():
                returns[number] = state.returns()
                continue
            keys = keys_of(list(map(state.information_state_string, range(state.num_players()))))
            positions["seats"]["knowledge"][number] = positions["seats"]["hand"][number] = keys
            positions["facts"]["public"][number] = key_of(self._in_public(state), UNSEALED)
        return returns


def keys_of(strings: Sequence[str]) -> Array:
    return np.array([key_of(each, UNSEALED) for each in strings], np.int64)


@compiled
def _tell(
    engine: Record, by_word: Array, positions: Array, actions: Array, facts: Array, seats: Array
) -> None:
    """Makes each move again, on a copy of the position before it, to hear its words."""
    news, options = scratch(NEWS), scratch(OPTIONS)
    for row in range(len(positions)):
        known, is_chance = facts[row], dispatch.to_act(positions[row]) == CHANCE
        options.count, in_public, in_secret = 0, False, 0
        if is_chance and known.has_moved:
            dispatch.list_options(engine, positions[row], options)
        known.has_moved |= not is_chance
        dispatch.apply(engine, positions[row], actions[row], news)
        for entry in news.entries[: news.count]:
            if entry == CHAPTER_MARK:
                known.chapters, known.has_moved = known.chapters + 1, False
            elif hears(ONLOOKER, entry):
                known.public, in_public = extend(known.public, by_word[word_of(entry)]), True
            for player in range(engine.players):
                seat = seats[row, player]
                seat.recent *= entry != CHAPTER_MARK
                if hears(player, entry):
                    seat.knowledge = extend(seat.knowledge, by_word[word_of(entry)])
                    seat.recent = extend(seat.recent, by_word[word_of(entry)])
                    in_secret |= (not hears(ONLOOKER, entry)) << player
        known.decisions += in_public and not is_chance
        for index in range(options.count):
            for player in range(engine.players):
                if options.actions[index] == actions[row] and in_secret == 1 << player:
                    seats[row, player].own_chance *= options.chances[index]


@compiled
def _finish(engine: Record, positions: Array, seats: Array, returns: Array) -> None:
    summary = scratch(NEWS)
    for row in range(len(positions)):
        if dispatch.to_act(positions[row]) == GAME_OVER:
            dispatch.returns(engine, positions[row], returns[row])
            continue
        for player in range(engine.players):
            seat = seats[row, player]
            views.summarise(engine, positions[row], player, summary)
            seat.hand = extend(seat.recent * (engine.recent.rows > 0), player + 1)
            for word in summary.entries[: summary.count]:
                seat.hand = extend(seat.hand, word + 1)
