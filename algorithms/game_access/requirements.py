"""What a call needs of a game. Other people's games may lack what ours always have."""

import functools
import itertools

import pyspiel

from skull_spiel.algorithms.game_access import limits
from skull_spiel.algorithms.game_access.compiled_game import ByName, engine_if_ours
from skull_spiel.algorithms.game_access.game_identity import rebuild
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.game_access.traversal import walk

_KINDS = pyspiel.GameType


def require_sequential(game: pyspiel.Game) -> None:
    dynamics = game.get_type().dynamics
    if dynamics == _KINDS.Dynamics.SEQUENTIAL:
        return
    hint = ""
    if dynamics == _KINDS.Dynamics.SIMULTANEOUS:
        inner = short_name(game) if "(" in short_name(game) else f"{short_name(game)}()"
        wrapped = f"turn_based_simultaneous_game(game={inner})"
        cure = wrapped if rebuild(wrapped) else "pyspiel.convert_to_turn_based(game)"
        hint = f". For simultaneous moves, use {cure}"
    raise ValueError(f"{short_name(game)} is not a sequential game{hint}")


def require_explicit_chance(game: pyspiel.Game) -> None:
    if game.get_type().chance_mode == _KINDS.ChanceMode.SAMPLED_STOCHASTIC:
        raise ValueError(
            f"{short_name(game)} samples its own chance moves, so it has no fixed tree, and no "
            "seed of ours would repeat its games"
        )


def require_playable(game: pyspiel.Game) -> None:
    require_sequential(game)
    require_explicit_chance(game)
    if "efg_game(" in str(game):
        _require_distinct_moves(ByName(game))


def require_solvable(game: pyspiel.Game) -> None:
    require_playable(game)
    if not game.get_type().provides_information_state_string:
        raise ValueError(f"{game} has no information-state strings, which solvers need")


@functools.lru_cache(maxsize=8)
def _require_distinct_moves(named: ByName) -> None:
    for state in itertools.islice(walk(named.game.new_initial_state()), limits.FOREIGN_WALK):
        if len(set(actions := state.legal_actions())) < len(actions):
            mover = "chance" if state.is_chance_node() else f"player {state.current_player()}"
            raise ValueError(
                f"in the state after {state.history()}, {mover} has moves with one label: "
                f"{list(map(state.action_to_string, actions))}. OpenSpiel takes those for one "
                "move, so give each a label of its own"
            )


def require_replayable(state: pyspiel.State) -> None:
    """One of OpenSpiel's states may have begun from a position, which its history does not hold."""
    if engine_if_ours(game := state.get_game()):
        return
    replayed = game.new_initial_state()
    for action in state.history():
        if action not in replayed.legal_actions():
            break
        replayed.apply_action(action)
    if (replayed.history(), str(replayed)) != (state.history(), str(state)):
        raise ValueError(
            "this state's moves do not lead to it from the start of its game, as it began from a "
            "position. Make it with replay(game, actions)"
        )
