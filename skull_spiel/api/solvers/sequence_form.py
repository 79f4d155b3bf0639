"""`sequence_form`: a game as arrays, on which an algorithm is a few lines of NumPy."""

import functools
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyspiel
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from skull_spiel.algorithms.arguments.checks import as_seat, require_positive
from skull_spiel.algorithms.evaluation import best_response as exact
from skull_spiel.algorithms.game_access import requirements
from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game, short_name
from skull_spiel.algorithms.policies import listing
from skull_spiel.algorithms.policies.base import AnyPolicy
from skull_spiel.algorithms.policies.foreign import as_policy
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.runtime.keys import BY_INFORMATION_STATE
from skull_spiel.algorithms.solvers.tree_solver import solver_tree
from skull_spiel.algorithms.trees import matrices
from skull_spiel.algorithms.trees.arrays import (
    TOLERANCE,
    Tree,
    find_values,
    normalise,
    spread_if_sound,
)
from skull_spiel.games.core.contract import Array
from skull_spiel.system.stopping import keyboard_interrupts

# The `parent` of a pair that no earlier choice of its player's leads to.
NO_PARENT = -1


@keyboard_interrupts()
def sequence_form(game: GameLike, *, memory_mb: float | None = None) -> "SequenceForm":
    """Walks a game into arrays, for writing your own algorithm in NumPy.

    Args:
        game: A game or a game string, ours or OpenSpiel's, with any number of players. It must be
            sequential, have perfect recall, and fit in memory.
        memory_mb: The most that it may take; by default, three quarters of what is free.

    Returns:
        The game's sequence form.
    """
    game = as_game(game)
    requirements.require_solvable(game)
    if memory_mb is not None:
        require_positive("memory_mb", memory_mb)
    return SequenceForm(game, solver_tree(game, "the sequence form", memory_mb))


class SequenceForm:
    """A game as arrays over each player's *pairs* of an information state and an action.

    A *strategy* is an array over one player's pairs, with each action's probability in its state.
    `strategies` is a list with one for each player. A state's pairs are next to each other, in the
    order of its legal actions, and after those of the states that lead to it. States with one
    action are left out. No method changes its arguments, and each returns new arrays.

    Attributes:
        game: The game.
        sizes: Each player's number of pairs.
    """

    def __init__(self, game: pyspiel.Game, tree: Tree) -> None:
        self.game, self._tree, self._length = game, tree, tree.sequences
        self._spans = [tree.sequences_by(player) for player in range(tree.players)]
        self.sizes = tuple(own.stop - own.start for own in self._spans)

    def strategy(self, player: int, weights: Array) -> Array:
        """Turns weights into a strategy. On regrets, this is regret matching.

        Args:
            player: The seat, from 0.
            weights: A finite number for each of the player's pairs.

        Returns:
            The positive weights, scaled to sum to 1 in each state; uniform where there are none.
        """
        player, joint = self._seat(player), np.empty(self._length)
        strategy = joint[self._spans[player]]
        weights = self._as_array(player, weights, "weights")
        np.maximum(weights, 0, out=strategy)
        if not normalise(self._tree, player, joint):
            self._require_finite(player, weights, "weights")
            raise ValueError(f"player {player}'s weights are too large to add up")
        return strategy

    def reach(self, player: int, strategy: Array) -> Array:
        """Gives a strategy's realisation plan.

        Args:
            player: The seat, from 0.
            strategy: That player's strategy.

        Returns:
            For each pair, the product of the player's own probabilities up to and with it.
        """
        player, joint, reach = self._seat(player), np.empty(self._length), np.empty(self._length)
        joint[self._spans[player]] = self._as_array(player, strategy, "strategy")
        if not spread_if_sound(self._tree, player, joint, reach):
            raise self._unsound(player, joint)
        return reach[self._spans[player]]

    def action_values(self, player: int, strategies: Sequence[Array]) -> Array:
        """Gives counterfactual values.

        Args:
            player: The seat, from 0.
            strategies: Each player's strategy.

        Returns:
            For each pair, the player's expected return after it, times `others_reach`.
        """
        return self._values(self._tree, player, strategies, as_regrets=False)

    def regrets(self, player: int, strategies: Sequence[Array]) -> Array:
        """Gives one iteration's counterfactual regrets.

        Args:
            player: The seat, from 0.
            strategies: Each player's strategy.

        Returns:
            `action_values`, each less its state's mean under the player's strategy.
        """
        return self._values(self._tree, player, strategies, as_regrets=True)

    def infostates(self, player: int) -> Array:
        """Groups the pairs, for `np.bincount` and for indexing.

        Args:
            player: The seat, from 0.

        Returns:
            For each pair, the number of its information state, from 0.
        """
        actions = self._tree.actions(self._seat(player))
        return np.repeat(np.arange(len(actions)), actions)

    def others_reach(self, player: int, strategies: Sequence[Array]) -> Array:
        """Gives counterfactual reach probabilities.

        Args:
            player: The seat, from 0.
            strategies: Each player's strategy.

        Returns:
            For each information state, the probability that chance and the others lead there.
        """
        player = self._seat(player)
        values = self._values(self._paying_one, player, strategies, as_regrets=False)
        firsts = self._tree.starts[self._tree.infostates_by(player)]
        return values[firsts - self._spans[player].start]

    def best_response(self, player: int, strategies: Sequence[Array]) -> Array:
        """Finds a player's best answer to the others.

        Args:
            player: The seat, from 0.
            strategies: Each player's strategy.

        Returns:
            A pure strategy. Of equal actions it takes the first.
        """
        player = self._seat(player)
        return exact.respond(self._tree, self._checked(strategies), player)[0][self._spans[player]]

    def returns(self, strategies: Sequence[Array]) -> Array:
        """Gives what the strategies earn.

        Args:
            strategies: Each player's strategy.

        Returns:
            Each player's exact expected return.
        """
        return np.array(exact.measure(self._tree, self._checked(strategies)).value)

    def exploitability(self, strategies: Sequence[Array]) -> float:
        """Gives the distance from an equilibrium.

        Args:
            strategies: Each player's strategy.

        Returns:
            The exact NashConv over the number of players, as in OpenSpiel.
        """
        return exact.measure(self._tree, self._checked(strategies)).exploitability

    def policy(self, strategies: Sequence[Array]) -> KeyedPolicy:
        """Makes a policy, which can be saved, listed and played.

        Args:
            strategies: Each player's strategy.

        Returns:
            An OpenSpiel `Policy`, like those of `solve`.
        """
        rows = exact.rows_of(self._tree, self._checked(strategies))
        return KeyedPolicy(self.game, rows)

    def strategies(self, policy: AnyPolicy) -> list[Array]:
        """Reads a policy into arrays.

        Args:
            policy: Any OpenSpiel `Policy` for this game, from Python or C++.

        Returns:
            Each player's strategy.
        """
        read = as_policy(self.game, policy)
        # A tree with another key has the same pairs.
        tree = (
            self._tree
            if read.key == BY_INFORMATION_STATE
            else exact.exact_tree(self.game, read.key)
        )
        joint = exact.strategy_of(tree, read.tabulate())
        return [joint[own] for own in self._spans]

    def table(self, player: int) -> pd.DataFrame:
        """Names the pairs. It walks the game in Python, up to 5 million histories.

        Args:
            player: The seat, from 0.

        Returns:
            A row for each pair: its `information_state`, its `action`'s name, and its `parent`,
            which is the player's previous pair, or -1.
        """
        player, tree = self._seat(player), self._tree
        own = tree.infostates_by(player)
        pairs = [pair for key in tree.keys[own].tolist() for pair in self._names[key]]
        parents = matrices.own_numbers(tree, player, tree.parents[own]) + NO_PARENT
        table = pd.DataFrame(pairs, columns=["information_state", "action"])
        return table.assign(parent=parents[self.infostates(player)]).rename_axis("pair")

    def payoff_matrix(self, player: int = 0) -> csr_array:
        """Gives a two-player game's payoff matrix A. With plans x and y, the return is `x @ A @ y`.

        Args:
            player: Whose payoffs.

        Returns:
            A row for each of player 0's sequences, and a column for each of player 1's. The empty
            sequence is first, so a plan here is `np.append(1, form.reach(player, strategy))`.
        """
        if len(self.sizes) != 2:
            raise ValueError(
                f"a payoff matrix needs two players; {self.game} has {len(self.sizes)}"
            )
        return matrices.payoff_matrix(self._tree, self._seat(player))

    def constraints(self, player: int) -> csr_array:
        """Gives the matrix E for which the realisation plans are the x >= 0 with Ex = (1, 0, ...).

        Args:
            player: The seat, from 0.

        Returns:
            A column for the empty sequence and then for each pair. A row for the empty sequence,
            and then for each information state.
        """
        return matrices.constraints(self._tree, self._seat(player))

    def __repr__(self) -> str:
        game = short_name(self.game)
        return f"<sequence form of {game}: {' + '.join(f'{n:,}' for n in self.sizes)} pairs>"

    @functools.cached_property
    def _paying_one(self) -> Tree:
        chances = (self._tree if len(self._tree.chances) else exact.exact_tree(self.game)).chances
        return self._tree._replace(payoffs=np.tile(chances, (len(self.sizes), 1)))

    @functools.cached_property
    def _names(self) -> dict[int, list[tuple[str, str]]]:
        names = {}
        for state in listing.choices(self.game):
            string, actions = state.information_state_string(), state.legal_actions()
            pairs = [(string, state.action_to_string(action)) for action in actions]
            names[BY_INFORMATION_STATE.of(state)] = pairs
        return names

    def _values(
        self, tree: Tree, player: int, strategies: Sequence[Array], as_regrets: bool
    ) -> Array:
        player, joint = self._seat(player), self._joined(strategies)
        values = np.zeros(self._length)
        if not find_values(tree, player, joint, np.empty(self._length), values, as_regrets):
            self._checked(strategies)
        return values[self._spans[player]]

    def _seat(self, player: int) -> int:
        is_plain = type(player) is int and 0 <= player < len(self.sizes)
        return player if is_plain else as_seat(player, len(self.sizes))

    def _as_array(self, player: int, numbers: ArrayLike, name: str) -> Array:
        array = np.asarray(numbers)
        if array.dtype.kind not in "fiub":
            raise TypeError(f"player {player}'s {name} must be real numbers, not {array.dtype}")
        if array.shape != (self.sizes[player],):
            raise ValueError(
                f"player {player}'s {name} must have length {self.sizes[player]}, a number for "
                f"each pair, not the shape {array.shape}"
            )
        return array

    def _joined(self, strategies: Sequence[Array]) -> Array:
        given = len(strategies) if hasattr(strategies, "__len__") else type(strategies).__name__
        if given != len(self.sizes):
            raise ValueError(
                f"strategies must be a list of {len(self.sizes)} arrays, one for each player, not "
                f"{given}. For a policy, use form.strategies(policy)"
            )
        joint = np.empty(self._length)
        joint[0] = 1
        for player, own in enumerate(self._spans):
            joint[own] = self._as_array(player, strategies[player], "strategy")
        return joint

    def _checked(self, strategies: Sequence[Array]) -> Array:
        joint, reach = self._joined(strategies), np.empty(self._length)
        for player in range(len(self.sizes)):
            if not spread_if_sound(self._tree, player, joint, reach):
                raise self._unsound(player, joint)
        return joint

    def _unsound(self, player: int, joint: Array) -> ValueError:
        strategy, states = joint[self._spans[player]], self.infostates(player)
        self._require_finite(player, strategy, "strategy")
        is_wrong = (strategy < 0) | (abs(np.bincount(states, strategy) - 1) > TOLERANCE)[states]
        state = states[is_wrong.argmax()]
        return ValueError(
            f"player {player}'s strategy must be probabilities that sum to 1 in each information "
            f"state, and in state {state} it is {strategy[states == state].tolist()}. "
            "form.strategy(player, weights) scales them"
        )

    def _require_finite(self, player: int, numbers: Array, name: str) -> None:
        for pair in np.flatnonzero(~np.isfinite(numbers))[:1]:
            kind = "NaN" if np.isnan(numbers[pair]) else "infinite"
            raise ValueError(f"player {player}'s {name} must be finite, and pair {pair} is {kind}")
