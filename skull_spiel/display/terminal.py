"""A game in a terminal."""

import contextlib
import textwrap

import pyspiel

from skull_spiel.algorithms.support.compiled_game import is_ours
from skull_spiel.algorithms.support.specs import did_you_mean
from skull_spiel.api.loading import find_action
from skull_spiel.display.interactive_game import InteractiveGame

_HELP = "Type a move's name or its [number], or undo, log or quit."
_WIDTH = 96
_UNBREAKABLE = "\N{NO-BREAK SPACE}"


def play_in_terminal(playing: InteractiveGame) -> None:
    seats = ", ".join(f"{seat}: {name}" for seat, name in enumerate(playing.names))
    print(f"Seats {seats}; seed {playing.seed}.\n{_HELP}")
    try:
        _play(playing)
    except EOFError:
        print()
    history = f"replay({str(playing.game)!r}, {playing.state.history()})"
    print(playing.result() if playing.state.is_terminal() else f"Stopped at {history}")


def _play(playing: InteractiveGame) -> None:
    shown = 0
    while True:
        if news := "; ".join(playing.log(shown)):
            print(f"\n{textwrap.fill(news, _WIDTH, break_on_hyphens=False)}")
        print(f"\n{playing.picture()}")
        shown = len(playing.states) - 1
        if playing.state.is_terminal():
            return
        print(_menu(playing.state))
        if not _take_turn(playing):
            return
        shown = min(shown, len(playing.states) - 1)


def _menu(state: pyspiel.State) -> str:
    moves = enumerate(map(state.action_to_string, state.legal_actions()), start=1)
    items = "  ".join(f"[{number}] {name}".replace(" ", _UNBREAKABLE) for number, name in moves)
    return textwrap.fill(items, _WIDTH, break_on_hyphens=False).replace(_UNBREAKABLE, " ")


def _take_turn(playing: InteractiveGame) -> bool:
    """Asks until the state changes. False to stop."""
    while True:
        typed = input(f"player {playing.viewer}> ").strip().strip("\ufeff")
        command = typed.lower()
        action = read_move(playing.state, typed)
        if action is not None:
            playing.move(action)
            return True
        if command in ("quit", "exit"):
            return False
        if command == "undo" and playing.undo():
            return True
        if command == "undo":
            print("There is nothing to undo.")
        elif command == "log":
            print(*playing.log(), sep="\n")
        elif command in ("", "help", "?"):
            print(_HELP)
        else:
            names = map(playing.state.action_to_string, playing.state.legal_actions())
            print(f"{typed!r} is not a legal move.{did_you_mean(command, names)}\n{_HELP}")


def read_move(state: pyspiel.State, typed: str) -> int | None:
    """In Mini-Tichu `7` names a seven, legal or not, so there only `[7]` is the seventh move."""
    with contextlib.suppress(pyspiel.SpielError):
        return find_action(state, typed)
    game, actions, number = state.get_game(), state.legal_actions(), typed.strip("[]#. ")
    ids = range(game.num_distinct_actions()) if is_ours(game) else ()
    if any(typed == state.action_to_string(action) for action in ids):
        return None
    is_listed = number.isdecimal() and len(number) < 5 and 1 <= int(number) <= len(actions)
    return actions[int(number) - 1] if is_listed else None
