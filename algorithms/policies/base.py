"""The base of all our policies. Anyone else's is wrapped as one, by `foreign.as_policy`."""

import itertools
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Protocol, Self

import numpy as np
import pyspiel
from open_spiel.python.policy import Policy, TabularPolicy

from skull_spiel.algorithms.game_access import compiled_game, limits
from skull_spiel.algorithms.game_access.game_identity import require_made_for
from skull_spiel.algorithms.game_access.parts import ENTER, OPT_OUT, nesting
from skull_spiel.algorithms.policies import listing
from skull_spiel.algorithms.policies.openspiel_table import LeanTabularPolicy
from skull_spiel.algorithms.policies.rows import TOLERANCE, Rows
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.reporting.tables import Table
from skull_spiel.algorithms.runtime.batches import INFORMATION_STATE, AnyBatch, PolicyFunction
from skull_spiel.algorithms.runtime.keys import BY_INFORMATION_STATE, Key
from skull_spiel.algorithms.runtime.state_batch import batch_of
from skull_spiel.algorithms.storage.files import Saved
from skull_spiel.algorithms.trees import building
from skull_spiel.algorithms.trees.arrays import Found, Tree
from skull_spiel.algorithms.trees.compiled_walk import Visitor, Walker
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.games.core.contract import Array
from skull_spiel.system import memory
from skull_spiel.system.atomic import PathLike

STATES_A_CALL = 4096
# How far two answers for one state may be apart. This allows for float32's rounding.
ROUNDING = 2e-5
# Of so many states at once, a slow policy, or one in a large game, is asked again about this many.
ASKED_AGAIN = 64
# The most probabilities that a search remembers for such a policy.
MAX_REMEMBERED = 20_000_000


class AnyPolicy(Protocol):
    """What users pass: an OpenSpiel policy, from Python or C++, or one of ours."""

    def action_probabilities(self, state: pyspiel.State, /) -> Mapping[int, float]: ...


class BatchedPolicy(Policy):
    """An OpenSpiel policy that also answers a batch of games, and lists itself.

    A subclass needs only `at_state`. If it can answer many states at once, it also gives `in_batch`
    and sets `is_quick`. A policy is never asked where only one action is legal. One that forgets
    all but the observation may say so in `key`.
    """

    # What the rows of `tabulate` are keyed by.
    key: Key = BY_INFORMATION_STATE
    # Whether `in_batch` takes no step in Python for each game.
    is_quick = False
    # Whether each answer is only a sample, as that of a bot that searches at random is.
    is_sampled = False
    # The `Saved.stamp` of the file that it was read from.
    stamp: dict[str, str] | None = None

    def __init__(self, game: pyspiel.Game) -> None:
        super().__init__(game, list(range(game.num_players())))

    @property
    def is_overridden(self) -> bool:
        """Whether it answers otherwise than the class it extends, whose quick ways then fail."""
        answers = [kind for kind in type(self).__mro__ if "at_state" in vars(kind)]
        method = getattr(self.action_probabilities, "__func__", None)
        return len(answers) > 2 or method is not BatchedPolicy.action_probabilities

    def as_it_plays(self) -> "BatchedPolicy":
        return ForeignPolicy(self.game, self) if self.is_overridden else self

    @property
    def is_uniform(self) -> bool:
        return False

    @property
    def is_compiled(self) -> bool:
        """Whether its games, too, take no step in Python."""
        return self.is_quick and compiled_game.is_ours(self.game)

    @property
    def gains_from_batches(self) -> bool:
        """Whether a batch takes it far less time than its states one by one."""
        return self.is_quick

    def at_state(self, state: pyspiel.State) -> Sequence[float]:
        """The probability of each legal action, in their order."""
        raise NotImplementedError

    def checked_at(self, state: pyspiel.State) -> Sequence[float]:
        chances, legal = self.at_state(state), state.legal_actions()
        fits = len(chances) == len(legal) and not isinstance(chances, dict)
        if not (fits and abs(sum(chances) - 1) < TOLERANCE and min(chances) >= 0):
            raise ValueError(
                f"the policy's probabilities for the legal actions {legal} must sum to 1, with "
                f"none negative, but after {state.history()} it gave {chances}. For a network that "
                "leaves some on illegal actions, as Deep CFR's does, see docs/measuring.md"
            )
        return chances

    def at_states(self, states: Sequence[pyspiel.State]) -> Array:
        """The probabilities by state and action id."""
        chances = np.zeros((len(states), self.game.num_distinct_actions()))
        for row, state in zip(chances, states, strict=True):
            row[state.legal_actions()] = self.checked_at(state)
        return chances

    def in_batch(self, batch: AnyBatch, rows: Array) -> Array:
        """The same in these games of a batch."""
        return self.at_states([batch.state(self.game, row) for row in rows])

    def lacks(self, batch: AnyBatch, rows: Array) -> Array | None:
        """For a table, whether it has no row for each of these games."""
        return None

    def action_probabilities(
        self, state: pyspiel.State, player_id: int | None = None
    ) -> dict[int, float]:
        actions = state.legal_actions() if player_id is None else state.legal_actions(player_id)
        if len(actions) < 2 or state.is_chance_node():
            return {action: 1 / len(actions) for action in actions}
        if nesting(game := state.get_game()) > nesting(self.game):
            return (
                {ENTER: 1.0, OPT_OUT: 0.0}
                if state.is_offer
                else self.action_probabilities(state.inner)
            )
        # Another game's states may have the same strings, and would get plausible answers.
        return dict(zip(actions, self.for_game(game).checked_at(state), strict=True))

    def probabilities(self, batch: AnyBatch, rows: Array) -> Array:
        """Like `in_batch`, for games that need not offer a choice."""
        legal = batch.legal[rows]
        chances = legal.astype(np.float32)
        if len(choices := np.flatnonzero(legal.sum(axis=1) > 1)):
            chances[choices] = self.in_batch(batch, rows[choices])
        return chances

    def play(self, batch: AnyBatch, rows: Array) -> Array:
        """An action for each game."""
        return batch.draw(rows, self.probabilities(batch, rows))

    def for_search(self) -> PolicyFunction:
        """`in_batch`, as quick as can be. Python is asked only once about an information state."""
        has_keys = self.game.get_type().provides_information_state_string
        forgets = self.is_quick or self.is_sampled or not has_keys
        return self.in_batch if forgets else remembering(self.in_batch)

    def for_game(self, game: pyspiel.Game) -> "BatchedPolicy":
        """The policy as it plays this game, or else a refusal."""
        require_made_for(self.game, game)
        return self

    def stamped(self, stamp: dict[str, str] | None) -> Self:
        self.stamp = stamp
        return self

    def on_kept_tree(self, players: Collection[int] | None) -> tuple[Tree, Array] | None:
        """The game's tree and its strategy there, where it has a quicker way than `tabulate`."""
        return None

    def tabulate(self, players: Collection[int] | None = None) -> Rows:
        """Its answers in a game that can be walked, for at least these players."""
        if kept := self.on_kept_tree(players):
            return Rows.sorted(kept[0].keys, kept[0].starts[:-1], kept[1])
        if self.is_compiled:
            limit = building.most_histories(self.game, memory.budget())
            if histories := histories_within(self.game, limit):
                return self.rows_by_walk(histories, self.key, players=players)
        answers: dict[int, Array] = {}
        waiting = listing.choices(self.game, players)
        while states := list(itertools.islice(waiting, STATES_A_CALL)):
            chances = self.asked_twice(
                lambda places: self.at_states([states[place] for place in places]),
                len(states),
                lambda place: repr(states[place].information_state_string()),
            )
            for row, state in zip(chances, states, strict=True):
                answer = row[state.legal_actions()]
                known = answers.setdefault(self.key.of(state), answer)
                if known is not answer and abs(known - answer).max() > ROUNDING:
                    raise ValueError(
                        f"the policy is keyed by {self.key.name}, but gave two answers at "
                        f"{self.key.string(state)!r}"
                    )
        return Rows.joined(list(answers), list(map(len, answers.values())), answers.values())

    def rows_by_walk(
        self,
        histories: int,
        key: Key,
        openings: Iterable[Array] | None = None,
        players: Collection[int] | None = None,
    ) -> Rows:
        """For the whole game, or for one chapter from each of these positions."""

        def walk(visit: Visitor) -> Found:
            engine = compiled_game.engine_of(self.game)
            walker = Walker(engine, histories, key, openings is not None, visit)
            for position in [None] if openings is None else openings:
                list(walker.walk(position))
            return walker.result()[0]

        return self.rows_by_visit(walk, players)

    def rows_by_visit(
        self, walk: Callable[[Visitor], Found], players: Collection[int] | None
    ) -> Rows:
        answers: list[Array] = []

        def visit(batch: AnyBatch, rows: Array) -> None:
            legal, chances = batch.legal[rows], batch.uniform(rows)
            asked = np.isin(batch.to_act[rows], list(players or self.player_ids))
            if asked.any():
                chances[asked] = self.checked_in_batch(batch, rows[asked])
            answers.append(chances[legal])

        found = walk(visit)
        return Rows.joined(found.keys, found.sizes, answers)

    def checked_in_batch(self, batch: AnyBatch, rows: Array) -> Array:
        return self.asked_twice(
            lambda places: self.in_batch(batch, rows[places]),
            len(rows),
            lambda place: repr(batch.text(rows[place], INFORMATION_STATE)),
        )

    def asked_twice(
        self,
        ask: Callable[[Array], Array],
        count: int,
        name_of: Callable[[int], str],
        samples: bool = False,
    ) -> Array:
        """An exact figure is that of a table, so each of these states must have only one answer."""
        chances, order = ask(np.arange(count)), np.random.default_rng(0).permutation(count)
        order = order if self.is_quick and not samples else order[:ASKED_AGAIN]
        for part in filter(len, (*np.split(order, [len(order) // 3]), order[:1])):
            gaps = abs(ask(part) - chances[part]).max(axis=1)
            if gaps.max() > ROUNDING:
                raise ValueError(
                    f"the policy gave the state {name_of(part[gaps.argmax()])} two answers, "
                    f"{gaps.max():.2g} apart. It must give the same each time, whatever else is in "
                    "the batch: turn off dropout and batch statistics, as PyTorch's eval() does"
                )
        return chances

    def table(
        self, *, reach: bool = False, values: bool = False, depth: int | None = None
    ) -> Table:
        """Lists the policy, in a game or an opening of up to 5 million histories.

        Args:
            reach: Add the column `reach`, the probability that play leads to the state if everyone
                follows the policy, and put the likeliest states first.
            values: Add a column `value of ACTION` for each action: the player's exact expected
                return after it, if everyone then follows the policy. It is NaN in a state that
                chance and the other players never lead to. The whole game must be small enough.
            depth: Only the states in the players' first so many moves. Chance's are not counted.

        Returns:
            A row for each state with a choice, and a column for each action; illegal ones are NaN.
        """
        policy = self.as_it_plays()
        numbers_at: listing.NumbersAt = policy.checked_at
        if policy.is_quick and histories_within(self.game, limits.LISTED):
            numbers_at = listing.reader_of(policy.tabulate(), policy.key)
        return listing.table(self.game, policy.key, numbers_at, "probability", reach, values, depth)

    def to_tabular(self, states: Mapping[str, pyspiel.State] | None = None) -> TabularPolicy:
        if states or not self.game.get_type().provides_information_state_string:
            return super().to_tabular(states)
        table = LeanTabularPolicy(self.game, listing.decisions(self.game))
        for row, state in zip(table.action_probability_array, table.states, strict=True):
            row[state.legal_actions()] = by_legal_action(self.action_probabilities(state), state)
        return table

    def save(self, path: PathLike) -> None:
        """Writes it for `load_policy`."""
        self.as_it_plays().write(path)

    def write(self, path: PathLike) -> None:
        """As a table, unless it has a format of its own."""
        self.tabulate().save(path, self.game, self.key)


class QuickPolicy(BatchedPolicy):
    """One that gives `in_batch`, and answers a state as a batch of one."""

    is_quick = True

    def at_state(self, state: pyspiel.State) -> list[float]:
        return self.at_states([state])[0, state.legal_actions()].tolist()

    def at_states(self, states: Sequence[pyspiel.State]) -> Array:
        return self.in_batch(batch := batch_of(self.game, states), batch.rows)


@pickled_by_name
class ForeignPolicy(BatchedPolicy):
    def __init__(self, game: pyspiel.Game, policy: AnyPolicy, owner: object = None) -> None:
        super().__init__(game)
        self.wrapped, self._owner = policy, owner

    def __setstate__(self, state: dict[str, object]) -> None:
        """Stored pickles may have the policy as `_average`."""
        vars(self).update({"wrapped": state.get("_average"), **state})

    def at_state(self, state: pyspiel.State) -> list[float]:
        return by_legal_action(self.wrapped.action_probabilities(state), state)


def by_legal_action(answer: Mapping[int, float], state: pyspiel.State) -> list[float]:
    """The probability of each legal action, in their order."""
    legal = state.legal_actions()
    for action in answer.keys() - legal:
        if answer[action] != 0:
            raise ValueError(
                f"the policy gives {answer[action]} to the action {action!r}, which is illegal "
                f"in the state after {state.history()}; the legal actions are {legal}"
            )
    return [float(answer.get(action, 0)) for action in legal]


class StoredKind(Protocol):
    """A class of policy with a file format of its own."""

    FORMAT: str
    VERSION: int

    def read(self, saved: Saved) -> BatchedPolicy: ...


def remembering(ask: PolicyFunction) -> PolicyFunction:
    answers: dict[int, Array] = {}

    def ask_once(batch: AnyBatch, rows: Array) -> Array:
        if len(answers) * batch.legal.shape[1] > MAX_REMEMBERED:
            answers.clear()
        keys = batch.keys(rows).tolist()
        new = {key: row for key, row in zip(keys, rows, strict=True) if key not in answers}
        if new:
            answers.update(zip(new, ask(batch, np.array(list(new.values()))), strict=True))
        return np.array([answers[key] for key in keys])

    return ask_once
