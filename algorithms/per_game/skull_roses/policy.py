"""A strategy of plans, as an OpenSpiel policy.

A player who follows plans picks each next one at random. The policy keeps no such secret: it
weighs each plan by its chance given the player's own moves, which plays the same (Kuhn, 1953).
After a move that no plan makes, `Recovery` plays until a round begins that has a good plan.
"""

import functools
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pyspiel
from scipy import sparse

from skull_spiel.algorithms.evaluation.best_response import look_up
from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.per_game.skull_roses import plans as planning
from skull_spiel.algorithms.per_game.skull_roses.certificate import Certificate, certify
from skull_spiel.algorithms.per_game.skull_roses.guarantees import best_blend, floors_of
from skull_spiel.algorithms.per_game.skull_roses.plans import Plan
from skull_spiel.algorithms.per_game.skull_roses.recovery import BELIEFS, Recovery, Situation
from skull_spiel.algorithms.per_game.skull_roses.rounds import (
    PLAYERS,
    ROUND_HISTORIES,
    TYPES,
    Round,
    rounds_of,
)
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.policies.listed import ListedPolicy
from skull_spiel.algorithms.policies.rows import Rows
from skull_spiel.algorithms.policies.tensor import TensorPolicy
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.runtime.keys import BY_OBSERVATION
from skull_spiel.algorithms.runtime.position_stack import (
    PositionStack,
    begin,
    key_at,
    new_stack,
    play,
    public_key,
)
from skull_spiel.algorithms.storage import files
from skull_spiel.games.core import dispatch, views
from skull_spiel.games.core.contract import Array, Record
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.words import NEWS
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import scratch
from skull_spiel.games.skull_roses.words import OWN_SKULLS
from skull_spiel.system.atomic import PathLike

STORED_AS = np.float32
# A player who has strayed takes up plans again if they promise at most this much below the value.
SHORTFALL = 0.03
# What a player remembers of a round: their last choice's state and action, and the outcome.
STATE_KEY, ACTION_INDEX, PUBLIC_KEY, TYPE_AFTER = range(4)

Memory = tuple[tuple[int, ...], ...]


@pickled_by_name
class BeliefPolicy(BatchedPolicy):
    FORMAT, VERSION = "round-by-round strategy", 1

    def __init__(self, game: pyspiel.Game, strategies: Sequence[Sequence[Plan]]) -> None:
        super().__init__(game)
        # Rounded now, so that what is played and certified is exactly what is saved.
        self.strategies = [list(map(_as_stored, plans)) for plans in strategies]
        self._rounds, self._engine = rounds_of(game), compiled_game.engine_of(game)
        self._weights = functools.lru_cache(maxsize=1 << 14)(self._weigh_plans)
        self._reach = functools.lru_cache(maxsize=1 << 12)(self._reach_of)
        self._states = functools.cache(self._states_by_key)
        self._floors = functools.cache(self._floors_of)

    @functools.cached_property
    def certificate(self) -> Certificate:
        return certify(self._rounds, self.strategies)

    @functools.cached_property
    def _recovery(self) -> Recovery:
        return Recovery(self._rounds)

    def at_state(self, state: pyspiel.State) -> list[float]:
        player, history = state.current_player(), np.array(state.history(), np.int64)
        memory, actions = np.zeros((len(history) + 1, 4), np.int64), len(state.legal_actions())
        stack, weights = new_stack(self._engine), np.zeros(actions)
        played, key = _remember(self._engine.record, stack, history, player, memory)
        round, plans = self._weights(player, tuple(map(tuple, memory[:played].tolist())))
        first = self._states(round, player)[key]
        sequences = slice(first, first + actions)
        for number, weight in plans.items():
            weights += weight * self._reach(player, number)[sequences]
        if not weights.any():
            situation = self._recovery.situation(memory[:played, PUBLIC_KEY])
            weights = self._recovery.weights(player, situation, sequences)
        return (weights / weights.sum()).tolist()

    def _weigh_plans(self, player: int, memory: Memory) -> tuple[int, dict[int, float]]:
        """The round after these, and the weight of each of its plans."""
        if not memory:
            return 0, {0: 1.0}
        number, before = self._weights(player, memory[:-1])
        round, last = self._rounds[number], memory[-1]
        outcome = int(np.searchsorted(round.public_keys, last[PUBLIC_KEY]))
        if last[STATE_KEY]:
            sequence = self._states(number, player)[last[STATE_KEY]] + last[ACTION_INDEX]
        else:  # every move was forced
            sequence = memory[-2][TYPE_AFTER] if len(memory) > 1 else 1
        after: dict[int, float] = defaultdict(float)
        for each, weight in before.items():
            plan, chance = self.strategies[player][each], self._reach(player, each)[sequence]
            here = plan.ends == outcome * TYPES + last[TYPE_AFTER]
            shares = plan.shares[here] / plan.shares[here].sum() if chance and here.any() else ()
            for successor, share in zip(plan.successors[here].tolist(), shares, strict=False):
                after[successor] += weight * chance * share
        if not after:
            situation = self._recovery.situation(each[PUBLIC_KEY] for each in memory)
            after = self._rejoin(player, situation, last[TYPE_AFTER])
        return int(round.following[outcome]), after

    def _rejoin(self, player: int, situation: Situation, own_type: int) -> dict[int, float]:
        """The weights of the plans that suit these beliefs. Unlike `Recovery`, they are safe."""
        plans, beliefs = self.strategies[player], BELIEFS[[*situation.case]]
        numbers = [number for number, plan in enumerate(plans) if plan.round == situation.round]
        own, floors = np.array([plans[each].belief for each in numbers]), self._floors(player)
        floor, shares = best_blend(own, floors[numbers], beliefs[player], beliefs[1 - player])
        if floor < self._recovery.value(player, situation) - SHORTFALL:
            return {}
        return {each: share for each, share in zip(numbers, shares[own_type], strict=True) if share}

    def _floors_of(self, player: int) -> Array:
        return floors_of(self._rounds, player, self.strategies[player])

    def _reach_of(self, player: int, number: int) -> Array:
        plan = self.strategies[player][number]
        side = self._rounds[plan.round].sides[player]
        return side.reach(plan.behaviour(side))

    def _states_by_key(self, round: int, player: int) -> dict[int, int]:
        """Each state's first sequence."""
        side = self._rounds[round].sides[player]
        return dict(zip(side.keys.tolist(), side.starts.tolist(), strict=False))

    def value(self) -> float:
        """Player 0's exact return when both follow the policy."""
        counts = [len(plans) for plans in self.strategies]
        # By the two players' (plan, type). Only plans of one round ever meet.
        values = np.zeros((counts[0] * TYPES, counts[1] * TYPES))
        for number, round in reversed(list(enumerate(self._rounds))):
            own = [
                [n for n, plan in enumerate(plans) if plan.round == number]
                for plans in self.strategies
            ]
            if all(own):
                rows, columns = (
                    (np.array(each)[:, None] * TYPES + np.arange(TYPES)).ravel() for each in own
                )
                values[np.ix_(rows, columns)] = self._round_values(round, own, values)
        return float(values[1, 1])

    def _round_values(self, round: Round, own: list[list[int]], later: Array) -> Array:
        ending, onward = [], []
        for plans, numbers, side in zip(self.strategies, own, round.sides, strict=True):
            arrivals = np.hstack([plans[number].arrivals(side) for number in numbers])
            ending.append(arrivals.reshape(len(round.returns), TYPES, -1).sum(axis=1))
            rows = [planning.onward(plans[number], side, len(plans)) for number in numbers]
            onward.append(sparse.coo_array(sparse.vstack(rows)))
        # Each way on for one player meets each of the other's that has the same outcome.
        (first, second), sizes = onward, later.shape
        by_outcome = [
            sparse.csr_array(
                (ways.data, (np.arange(ways.nnz), ways.col // size)), (ways.nnz, len(round.returns))
            )
            for ways, size in zip(onward, sizes, strict=True)
        ]
        pairs = sparse.coo_array(by_outcome[0] @ by_outcome[1].T)
        values = (ending[0].T * round.returns) @ ending[1]
        worth = later[first.col[pairs.row] % sizes[0], second.col[pairs.col] % sizes[1]]
        np.add.at(values, (first.row[pairs.row], second.row[pairs.col]), pairs.data * worth)
        return values

    def write(self, path: PathLike) -> None:
        arrays: dict[str, Array] = {}
        for player, plans in enumerate(self.strategies):
            arrays |= planning.plan_arrays(plans, f"player{player}_", STORED_AS)
        files.save(path, self.FORMAT, self.VERSION, self.game, arrays, compress=True)

    @staticmethod
    def read(saved: files.Saved) -> "BeliefPolicy":
        rounds = rounds_of(saved.game)
        strategies = [
            planning.read_plans(saved, f"player{player}_", STORED_AS, rounds, player)
            for player in range(PLAYERS)
        ]
        for plans in strategies:
            order = [plan.round for plan in plans]
            saved.require(order[0] == 0 and order == sorted(order), "its plans are out of order")
        return BeliefPolicy(saved.game, strategies)

    def __reduce__(self) -> tuple[object, ...]:
        return BeliefPolicy, (self.game, self.strategies)

    def __repr__(self) -> str:
        return (
            f"<round-by-round strategy for {self.game}: {sum(map(len, self.strategies)):,} plans>"
        )


def _as_stored(plan: Plan) -> Plan:
    chances, shares = (each.astype(STORED_AS).astype(float) for each in (plan.chances, plan.shares))
    return plan._replace(chances=chances, shares=shares)


def certify_short_memory(policy: BatchedPolicy) -> Certificate:
    """A round's words and its score fix the observation, so such a policy is a plan a round."""
    rounds, strategies = rounds_of(policy.game), tuple(list[Plan]() for _ in range(PLAYERS))
    for number, round in enumerate(rounds):
        if isinstance(policy, TensorPolicy | ListedPolicy):
            rows = policy.rows_by_walk(ROUND_HISTORIES, BY_OBSERVATION, round.openings)
        else:
            rows = policy.tabulate()
        for player, plans in enumerate(strategies):
            plans.append(_plan_of(rows, round, number, player))
    return certify(rounds, strategies)


def _plan_of(rows: Rows, round: Round, number: int, player: int) -> Plan:
    side = round.sides[player]
    chances = np.empty(side.sequences)
    look_up(side.keys, side.starts, rows, chances)
    sequences, ends = TYPES + np.flatnonzero(chances[TYPES:]), planning.continuing_ends(round, side)
    return Plan(
        number,
        0.5,
        sequences,
        chances[sequences],
        ends,
        round.following[ends // TYPES],
        np.ones(len(ends)),
    )


@compiled
def _remember(
    engine: Record, stack: PositionStack, history: Array, player: int, memory: Array
) -> tuple[int, int]:
    """Writes a row for each finished round. Returns how many, and the present state's key.

    It replays the true history, but keeps only the player's own keys and the public ones.
    """
    options, position, now = scratch(OPTIONS), stack.positions[0], stack.memories[0]
    begin(engine, stack)
    round_start = now.log_end
    for action in history:
        row = memory[now.chapter]
        dispatch.list_options(engine, position, options)
        if dispatch.to_act(position) == player and options.count > 1:
            row[STATE_KEY] = key_at(engine, stack, 0, BY_OBSERVATION, options.count)
            for index in range(options.count):
                if options.actions[index] == action:
                    row[ACTION_INDEX] = index
        chapter = now.chapter
        play(engine, stack, 0, action)
        if now.chapter != chapter:
            row[PUBLIC_KEY], round_start = public_key(stack, 0, round_start), now.log_end
            summary = scratch(NEWS)
            views.summarise(engine, position, player, summary)
            row[TYPE_AFTER] = 0
            for word in summary.entries[: summary.count]:
                row[TYPE_AFTER] += word == OWN_SKULLS + 1
    dispatch.list_options(engine, position, options)
    return now.chapter, key_at(engine, stack, 0, BY_OBSERVATION, options.count)
