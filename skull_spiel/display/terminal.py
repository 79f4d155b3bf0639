"""A game in a terminal."""

import contextlib
import textwrap

import pyspiel

from skull_spiel.algorithms.compiled_game import is_ours
from skull_spiel.algorithms.results import did_you_mean
from skull_spiel.display.sitting import Sitting
from skull_spiel.loading import find_action

_HELP = "Type a move's name or its [number], or undo, log or quit."
_WIDTH = 96
_UNBREAKABLE = "\N{NO-BREAK SPACE}"


def play_in_terminal(sitting: Sitting) -> None:
    seats = ", ".join(f"{seat}: {name}" for seat, name in enumerate(sitting.names))
    print(f"Seats {seats}; seed {sitting.seed}.\n{_HELP}")
    try:
        _play(sitting)
    except EOFError:
        print()
    history = f"replay({str(sitting.game)!r}, {sitting.state.history()})"
    print(sitting.result() if sitting.state.is_terminal() else f"Stopped at {history}")


def _play(sitting: Sitting) -> None:
    shown = 0
    while True:
        if news := "; ".join(sitting.log(shown)):
            print(f"\n{textwrap.fill(news, _WIDTH, break_on_hyphens=False)}")
        print(f"\n{sitting.picture()}")
        shown = len(sitting.states) - 1
        if sitting.state.is_terminal():
            return
        print(_menu(sitting.state))
        if not _take_turn(sitting):
            return
        shown = min(shown, len(sitting.states) - 1)


def _menu(state: pyspiel.State) -> str:
    moves = enumerate(map(state.action_to_string, state.legal_actions()), start=1)
    items = "  ".join(f"[{number}] {name}".replace(" ", _UNBREAKABLE) for number, name in moves)
    return textwrap.fill(items, _WIDTH, break_on_hyphens=False).replace(_UNBREAKABLE, " ")


def _take_turn(sitting: Sitting) -> bool:
    """Asks until the state changes. False to stop."""
    while True:
        typed = input(f"player {sitting.viewer}> ").strip().strip("\ufeff")
        command = typed.lower()
        action = read_move(sitting.state, typed)
        if action is not None:
            sitting.move(action)
            return True
        if command in ("quit", "exit"):
            return False
        if command == "undo" and sitting.undo():
            return True
        if command == "undo":
            print("There is nothing to undo.")
        elif command == "log":
            print(*sitting.log(), sep="\n")
        elif command in ("", "help", "?"):
            print(_HELP)
        else:
            names = map(sitting.state.action_to_string, sitting.state.legal_actions())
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
