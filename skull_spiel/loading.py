"""From what users type to games and states."""

from collections.abc import Iterable
from typing import TypeAlias

import pyspiel

from skull_spiel.algorithms.results import did_you_mean
from skull_spiel.games.contract import GAME_OVER

GameLike: TypeAlias = pyspiel.Game | str


def as_game(game: GameLike) -> pyspiel.Game:
    """Loads a game string, forgiving spaces between its parts."""
    if isinstance(game, pyspiel.Game):
        return game
    if not isinstance(game, str):
        raise TypeError(f"a game is a pyspiel.Game or a game string, not {type(game).__name__}")
    text = game.strip()
    for sign in "(),=":
        text = sign.join(part.strip() for part in text.split(sign))
    name, bracket, rest = text.partition("(")
    known = pyspiel.registered_names()
    if name.lower() not in known:
        raise pyspiel.SpielError(f"Unknown game {name!r}.{did_you_mean(name.lower(), known)}")
    return pyspiel.load_game(name.lower() + bracket + rest)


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


def _plain(name: str) -> str:
    return "".join(name.casefold().split())


def replay(game: GameLike, actions: Iterable[str | int]) -> pyspiel.State:
    """The state after these actions, given by name or by id. Chance outcomes count as actions."""
    if isinstance(actions, str):
        raise TypeError("actions must be a list of names or ids, not one string")
    state = as_game(game).new_initial_state()
    for step, action in enumerate(actions, start=1):
        if not (isinstance(action, str) or hasattr(action, "__index__")):
            raise TypeError(f"Step {step}: an action is a name or a whole number, not {action!r}")
        try:
            chosen = find_action(state, action) if isinstance(action, str) else action
            state.apply_action_with_legality_check(chosen)
        except pyspiel.SpielError as error:
            raise pyspiel.SpielError(f"Step {step}: {error}") from None
    return state


def short_name(game: pyspiel.Game) -> str:
    """The game string without the parameters that have their default."""
    kind = game.get_type()
    given = pyspiel.game_parameters_from_string(str(game))
    changed = {
        name: value
        for name, value in given.items()
        if kind.parameter_specification.get(name) != value
    }
    return pyspiel.game_parameters_to_string(changed).removesuffix("()")
