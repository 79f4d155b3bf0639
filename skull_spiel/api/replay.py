"""`replay`, and actions by their names."""

from collections.abc import Iterable
from typing import Any

import pyspiel

from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game
from skull_spiel.games.core import registry
from skull_spiel.games.core.contract import GAME_OVER


def find_action(state: pyspiel.State, name: str) -> int:
    """The legal action of this name. Letter case and spacing matter only to break a tie."""
    if state.current_player() == GAME_OVER:
        raise pyspiel.SpielError(f"Illegal action {name!r}: the game is over")
    legal = {state.action_to_string(action): action for action in state.legal_actions()}
    if name in legal:
        return legal[name]
    alike = [action for known, action in legal.items() if _plain(known) == _plain(name)]
    if len(alike) != 1:
        raise pyspiel.SpielError(
            f"Illegal action {name!r}; the legal actions are {', '.join(legal)}"
        )
    return alike[0]


def _legal(state: pyspiel.State, action: int) -> int:
    """OpenSpiel's own games would not say what is legal."""
    if state.is_terminal():
        raise pyspiel.SpielError(f"Illegal action {action}: the game is over")
    if action not in (legal := state.legal_actions()):
        listed = ", ".join(f"{each} ({state.action_to_string(each)})" for each in legal)
        raise pyspiel.SpielError(f"Illegal action {action}; the legal actions are {listed}")
    return action


def _plain(name: str) -> str:
    return "".join(name.casefold().split())


def replay(game: GameLike, actions: Iterable[str | int]) -> pyspiel.State:
    """Plays a list of actions from the start of a game.

    Args:
        game: A game, or a game string.
        actions: Each is a name, whatever its spacing and case, or an id. Chance outcomes count as
            actions. Where a game deals each hand card by card, the cards may come in any order.

    Returns:
        The state after the last action.
    """
    if isinstance(actions, str):
        raise TypeError("actions must be a list of names or ids, not one string")
    state, steps = as_game(game).new_initial_state(), list(enumerate(actions, start=1))
    for step, action in steps:
        if not (isinstance(action, str) or hasattr(action, "__index__")):
            raise TypeError(f"Step {step}: an action is a name or a whole number, not {action!r}")
    while steps:
        size = _cards_to_deal(state)
        hand, steps = steps[:size], steps[size:]
        for step, action in _in_dealing_order(state, hand) if len(hand) > 1 else hand:
            try:
                chosen = find_action(state, action) if isinstance(action, str) else action
                state.apply_action(_legal(state, chosen))
            except pyspiel.SpielError as error:
                raise pyspiel.SpielError(f"Step {step}: {error}") from None
    return state


def _cards_to_deal(state: pyspiel.State) -> int:
    """How many of the next actions make up one hand. Any other action stands alone."""
    if (
        not state.is_chance_node()
        or state.get_game().get_type().short_name not in registry.listings()
    ):
        return 1
    # Imported late, as it brings Numba, which other games do not need.
    from skull_spiel.algorithms.game_access import compiled_game

    definition = compiled_game.engine_of(state.get_game()).definition
    if definition.cards_to_deal is None:
        return 1
    position = compiled_game.snapshot_of(state).fields
    return max(1, definition.cards_to_deal(position, definition.tables))


def _in_dealing_order(state: pyspiel.State, hand: list[tuple[int, Any]]) -> list[tuple[int, Any]]:
    """By ascending id. A name that is no card comes first, and is the one to be refused."""
    outcomes = range(state.get_game().max_chance_outcomes())
    ids = {_plain(state.action_to_string(outcome)): outcome for outcome in outcomes}

    def card(step: tuple[int, Any]) -> int:
        return ids.get(_plain(step[1]), -1) if isinstance(step[1], str) else step[1]

    return sorted(hand, key=card)
