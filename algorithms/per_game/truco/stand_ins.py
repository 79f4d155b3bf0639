"""A network that is shown fixed stand-ins for the cards, so that it cannot tell suits apart."""

import numpy as np
import pyspiel

from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.per_game.truco.public.infostates import NO_MOVE, Infostates
from skull_spiel.algorithms.per_game.truco.public.tree import PLAYERS, PublicTree
from skull_spiel.algorithms.per_game.truco.public_states import public_tree
from skull_spiel.algorithms.per_game.truco.strength_policy import StrengthPolicy
from skull_spiel.algorithms.per_game.truco.variants import ONE_HAND, unmet_hand_needs
from skull_spiel.algorithms.policies.base import STATES_A_CALL
from skull_spiel.algorithms.policies.foreign import as_policy
from skull_spiel.algorithms.policies.tensor import TensorPolicy
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.runtime.batch_kernels import Games, copy_from_stack
from skull_spiel.algorithms.runtime.batches import GameBatch
from skull_spiel.algorithms.runtime.position_stack import PositionStack, begin, new_stack, play
from skull_spiel.games.cards.sets import card_set
from skull_spiel.games.core import dispatch
from skull_spiel.games.core.contract import GAME_OVER, Array, Record
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.jit.compiling import compiled, inlined
from skull_spiel.games.jit.intrinsics import count_bits, lowest_bit, scratch
from skull_spiel.games.truco.parameters import MAX_CARDS

DEAL = PLAYERS * MAX_CARDS
# So many openings show whether the network always gives a state the same answer.
TRIAL_STATES = 64


@pickled_by_name
class StandInPolicy(StrengthPolicy):
    def __init__(self, game: pyspiel.Game, network: TensorPolicy) -> None:
        if needs := unmet_hand_needs(game):
            raise ValueError(
                f"by_strength needs {', '.join(needs)}. It takes one hand, {ONE_HAND}, with any "
                f"deck, top_value and fold; this is {game}"
            )
        parameters = compiled_game.parameters_of(game)
        super().__init__(game, public_tree(parameters))
        self.network, self._deck = network, card_set(parameters.card_ids)
        self._asked = as_policy(game, network)
        # By move: the set of actions that make it.
        self._actions = np.array([card_set(np.flatnonzero(own).tolist()) for own in self._makes.T])

    def weigh(self, states: Infostates) -> Array:
        count, stack = len(states.held), new_stack(self._engine)
        batch, answers = GameBatch(self._engine, min(count, STATES_A_CALL)), []
        for first in range(0, count, STATES_A_CALL):
            part = states.take(slice(first, first + STATES_A_CALL))
            _write_histories(self.tree, self._actions, self._deck, *part, batch.games)
            _replay(self._engine.record, stack, batch.games, len(part.held))
            chances = self._asked.probabilities(batch, batch.rows[: len(part.held)])
            answers.append(chances @ self._makes[:, :-1])
        return np.concatenate(answers)

    def weights(self) -> Array:
        batch = GameBatch(self._engine, TRIAL_STATES)
        batch.seed(0)
        batch.start(batch.rows)
        self.checked_in_batch(batch, batch.rows)
        return super().weights()

    def __reduce__(self) -> tuple[object, ...]:
        return StandInPolicy, (self.game, self.network)

    def __repr__(self) -> str:
        return f"<by strength: {self.network!r}>"


@compiled
def _write_histories(
    tree: PublicTree, actions: Array, deck: int, held: Array, histories: Array, games: Games
) -> None:
    """For each information state, a whole history in stand-ins, deal and all.

    Each card is the first of its strength that is free. Those that the player has shown choose
    first, then those that they hold, and then the opponent's.
    """
    strengths = len(tree.deck)
    for row in range(len(held)):
        history, own, other = games.histories[row], 0, 0
        last = tree.nodes[_node_after(tree, histories[row])]
        player = last.follower if last.player == GAME_OVER else last.player
        for is_own in (True, False):
            number, length = len(tree.nodes) - 1, DEAL
            for move in histories[row]:
                if move == NO_MOVE:
                    continue
                if move >= strengths:
                    history[length] = lowest_bit(actions[move])
                elif (tree.nodes[number].player == player) == is_own:
                    history[length] = card = lowest_bit(actions[move] & ~own & ~other)
                    own, other = (own | 1 << card, other) if is_own else (own, other | 1 << card)
                number, length = tree.edges[tree.edge_of[number, move]].child, length + 1
            for strength in range(strengths if is_own else 0):
                for _ in range(held[row, strength]):
                    own |= 1 << lowest_bit(actions[strength] & ~own)
        # No tensor shows the opponent's hidden cards, so any will do.
        while count_bits(other) < MAX_CARDS:
            other |= 1 << lowest_bit(deck & ~own & ~other)
        _write_deal(own, history[player * MAX_CARDS :])
        _write_deal(other, history[(1 - player) * MAX_CARDS :])
        games.statuses[row].moves = length


@inlined
def _node_after(tree: PublicTree, history: Array) -> int:
    number = len(tree.nodes) - 1
    for move in history:
        if move != NO_MOVE:
            number = tree.edges[tree.edge_of[number, move]].child
    return number


@inlined
def _write_deal(hand: int, outcomes: Array) -> None:
    for place in range(MAX_CARDS):
        outcomes[place] = lowest_bit(hand)
        hand &= hand - 1


@compiled
def _replay(engine: Record, stack: PositionStack, games: Games, count: int) -> None:
    options = scratch(OPTIONS)
    for row in range(count):
        begin(engine, stack)
        for action in games.histories[row, : games.statuses[row].moves]:
            play(engine, stack, 0, action)
        dispatch.list_options(engine, stack.positions[0], options)
        copy_from_stack(stack, 0, options, games, row)
