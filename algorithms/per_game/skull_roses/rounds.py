"""Every round of the game, walked from the game's own rules.

Given what an onlooker saw of a round, the two players' secrets are independent. So a round is one
tree of choices for each player, and a map from each tree to the public *outcomes*.
"""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyspiel
from scipy import sparse

from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.runtime.keys import BY_OBSERVATION
from skull_spiel.algorithms.trees.arrays import Found
from skull_spiel.algorithms.trees.compiled_walk import Exits, Walker
from skull_spiel.games.core import registry
from skull_spiel.games.core.contract import GAME_OVER, Array
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.skull_roses.parameters import Parameters
from skull_spiel.games.skull_roses.position import SKULL

PLAYERS = TYPES = 2
MAX_ROSES = 3
# More than any round has, with that many roses.
ROUND_HISTORIES = 150_000
# In place of the next round's number.
OVER = -1


class Score(NamedTuple):
    cards: tuple[int, ...]
    wins: tuple[int, ...]
    starter: int


@dataclass(frozen=True, eq=False)
class Side:
    """One player's choices in a round. Sequences 0 and 1 are their type at its start."""

    # By information state, parents first. `starts` has one more item, which ends the last.
    keys: Array
    parents: Array
    starts: Array
    # An *end* is `outcome * TYPES + the player's type afterwards`. This is the chance of each end
    # after each last sequence, as far as it depends on the player's own cards.
    ends: sparse.csr_array
    # Whether the player can have lost their skull by now.
    has_secret: bool

    @property
    def sequences(self) -> int:
        return int(self.starts[-1])

    @functools.cached_property
    def infostate_of(self) -> Array:
        """By sequence, from sequence 2 on."""
        return np.repeat(np.arange(len(self.keys)), np.diff(self.starts))

    @functools.cached_property
    def type_of(self) -> Array:
        return self.reach(np.ones(self.sequences), 1.0).astype(int)

    def normalised(self, weights: Array) -> Array:
        """Weights by sequence as probabilities; uniform at a infostate where they are all zero."""
        totals = np.bincount(self.infostate_of, weights[TYPES:], len(self.keys))[self.infostate_of]
        even = 1 / np.diff(self.starts)[self.infostate_of]
        return np.append(np.ones(TYPES), np.divide(weights[TYPES:], totals, even, where=totals > 0))

    def reach(self, chances: Array, belief: float | None = None) -> Array:
        """The chance of each sequence: given its type, or given a probability of type 1."""
        reach = chances.copy()
        reach[:TYPES] = 1 if belief is None else (1 - belief, belief)
        _spread(self.parents, self.starts, reach)
        return reach

    def respond(self, values: Array, weights: Array) -> Array:
        """What each type earns by its best choices, given what each sequence earns at once.

        `values` is by sequence, case and part. In each case the choices are those that are best
        for the parts summed with that case's `weights`.
        """
        _maximise(self.parents, self.starts, values, weights)
        return values[:TYPES]


@dataclass(frozen=True, eq=False)
class Round:
    score: Score
    sides: tuple[Side, ...]
    # By outcome: its key (ascending), the next round's number or `OVER`, and player 0's return.
    public_keys: Array
    following: Array
    returns: Array
    # Its first position, for each pair of types.
    openings: tuple[Array, ...]

    def returns_of(self, player: int) -> Array:
        return -self.returns if player else self.returns


def is_covered(game: pyspiel.Game) -> bool:
    found = compiled_game.parameters_if_ours(game)
    if not isinstance(found, Parameters):
        return False
    return (found.players, found.skulls) == (PLAYERS, 1) and found.roses <= MAX_ROSES


def rounds_of(game: pyspiel.Game) -> list[Round]:
    """The first round comes first, and each comes before all that can follow it."""
    if not is_covered(game):
        raise ValueError(
            "solving round by round needs skull_roses with players=2, skulls=1 and at most "
            f"{MAX_ROSES} roses, not {game}"
        )
    return _rounds(compiled_game.parameters_of(game))


@functools.lru_cache(maxsize=2)
def _rounds(parameters: Parameters) -> list[Round]:
    engine = registry.engine_for(parameters)
    start = Snapshot.after(engine).position
    # For each score, a first position for each pair of types. Every round costs a card or gives a
    # win, so finding the scores breadth first also puts them in order.
    openings = {_score(engine, start): {(1, 1): start}}
    numbers, rounds = dict.fromkeys(openings, 0), list[Round]()
    scores = list(openings)
    for score in scores:
        walker = Walker(engine, ROUND_HISTORIES, BY_OBSERVATION, one_chapter=True)
        walker.reserve_sequences(TYPES)
        for types, position in sorted(openings[score].items(), key=lambda pair: pair[0]):
            list(walker.walk(position, types))
        found, exits = walker.result()
        after = exits.positions.view(engine.definition.rules.position)[:, 0]
        types_after = after["owned"][:, :PLAYERS, SKULL].astype(int)
        public_keys, firsts, outcomes = np.unique(exits.public_keys, True, True)
        following = np.full(len(public_keys), OVER)
        # The position after a terminal depends on its score and its types alone.
        goes_on = after["to_act"] != GAME_OVER
        rows = np.ascontiguousarray(exits.positions).view(f"V{exits.positions[0].nbytes}")[:, 0]
        for same in np.unique(rows[goes_on]):
            position = np.frombuffer(same.tobytes(), np.int64).copy()
            later, terminal = _score(engine, position), rows == same
            if later not in numbers:
                numbers[later], openings[later] = len(scores), {}
                scores.append(later)
            openings[later][tuple(types_after[terminal][0].tolist())] = position
            following[outcomes[terminal]] = numbers[later]
        lost = after["owned"][:, :PLAYERS].sum(axis=2) < score.cards
        sides = tuple(
            _side(
                player,
                found,
                exits,
                outcomes * TYPES + types_after[:, player],
                lost[:, player],
                has_secret=score.cards[player] < parameters.cards,
            )
            for player in range(PLAYERS)
        )
        returns = (found.payoffs[0] / found.chances)[firsts]
        positions = tuple(openings[score].values())
        rounds.append(Round(score, sides, public_keys, following, returns, positions))
    return rounds


def _score(engine: Engine, position: Array) -> Score:
    fields = engine.fields(position)
    cards, wins = fields.owned[:PLAYERS].sum(axis=1), fields.wins[:PLAYERS]
    return Score(tuple(cards.tolist()), tuple(wins.tolist()), int(fields.starter))


def _side(
    player: int, found: Found, exits: Exits, ends: Array, lost: Array, has_secret: bool
) -> Side:
    own = found.owners == player
    starts = TYPES + np.append(0, np.cumsum(found.sizes[own], dtype=np.int64))
    sequences = found.terminals[player].astype(np.int64)
    # Each of the player's terminals comes up once for each of the opponent's.
    _, once = np.unique(ends * starts[-1] + sequences, return_index=True)
    # The only chance move is a blind loss, which belongs to the loser's side.
    chances = np.where(lost, found.chances, 1)[once]
    shape = (ends.max() // TYPES + 1) * TYPES, starts[-1]
    matrix = sparse.csr_array((chances, (ends[once], sequences[once])), shape)
    return Side(found.keys[own], found.parents[own].astype(np.int64), starts, matrix, has_secret)


@compiled
def _spread(parents: Array, starts: Array, reach: Array) -> None:
    for infostate in range(len(parents)):
        for sequence in range(starts[infostate], starts[infostate + 1]):
            reach[sequence] *= reach[parents[infostate]]


@compiled
def _maximise(parents: Array, starts: Array, values: Array, weights: Array) -> None:
    cases, parts = weights.shape
    for infostate in range(len(parents) - 1, -1, -1):
        for case in range(cases):
            best, best_worth = 0, -np.inf
            for sequence in range(starts[infostate], starts[infostate + 1]):
                worth = 0.0
                for part in range(parts):
                    worth += weights[case, part] * values[sequence, case, part]
                if worth > best_worth:
                    best, best_worth = sequence, worth
            for part in range(parts):
                values[parents[infostate], case, part] += values[best, case, part]
