"""The way down to a public state in any other game, by OpenSpiel's public observer."""

from collections.abc import Callable, Sequence

import numpy as np
import pyspiel
from open_spiel.python.observation import make_observation

from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.subgames.nodes import Nodes, Step
from skull_spiel.games.core.contract import Array


def foreign_steps(state: pyspiel.State) -> tuple[list[int], Array, Step]:
    game, none = state.get_game(), np.zeros(0, np.int64)
    if compiled_game.hides_nothing(game):
        return state.history(), _objects([state.clone()]), lambda nodes: (nodes, nodes.take(none))
    in_public, line = _public_view(game), game.new_initial_state()
    passed = {in_public(line)}
    for action in state.history():
        line.apply_action(action)
        passed.add(in_public(line))
    last = in_public(state)

    def step(nodes: Nodes) -> tuple[Nodes, Nodes]:
        is_root = np.array(
            [
                in_public(each) == last and (state.is_chance_node() or each.is_player_node())
                for each in nodes.positions
            ]
        )
        fitting = []
        for row in np.flatnonzero(~is_root):
            parent = nodes.positions[row]
            is_chance = parent.is_chance_node()
            moves = (
                parent.chance_outcomes()
                if is_chance
                else [(each, 1) for each in parent.legal_actions()]
            )
            for action, chance in moves:
                if not (child := parent.child(action)).is_terminal() and in_public(child) in passed:
                    fitting.append((row, action, chance, child))
        rows, actions, chances, states = zip(*fitting, strict=True) if fitting else [()] * 4
        parents = nodes.take(np.array(rows, int))
        moves = np.column_stack([parents.moves, np.array(actions, np.int64)])
        return nodes.take(is_root), Nodes(
            _objects(states), parents.heard, parents.chances * chances, moves
        )

    return [], _objects([game.new_initial_state()]), step


def _objects(states: Sequence[pyspiel.State]) -> Array:
    return np.fromiter(states, object, len(states))


def _public_view(game: pyspiel.Game) -> Callable[[pyspiel.State], str]:
    kind = pyspiel.IIGObservationType(
        perfect_recall=True, private_info=pyspiel.PrivateInfoType.NONE
    )
    try:
        observer = make_observation(game, kind)
    except pyspiel.SpielError:
        observer = None
    if observer is None:
        raise ValueError(f"{short_name(game)} has no public observer, which a subgame needs")
    return lambda state: observer.string_from(state, 0)
