"""A game in a terminal."""

import sys
import textwrap
from collections.abc import Iterable

from skull_spiel.api.narrate import in_sentences, moves_of
from skull_spiel.display import hints
from skull_spiel.display.interactive_game import InteractiveGame
from skull_spiel.display.typed_moves import read_move, refusal

_HELP = "Type a move or its [number]; or rules, hint, undo, log or quit."
_WIDTH = 96
_UNBREAKABLE = "\N{NO-BREAK SPACE}"
# Clears the screen and the lines that have scrolled off it.
_CLEAR = "\033[H\033[2J\033[3J"


def play_in_terminal(playing: InteractiveGame) -> None:
    print(playing.seats() if playing.is_recorded else f"{playing.seats()}\n{_HELP}")
    try:
        _play(playing)
    except EOFError:
        print()
    history = f"replay({str(playing.game)!r}, {playing.state.history()})"
    print(playing.returns() if playing.state.is_terminal() else f"Stopped at {history}")


def _play(playing: InteractiveGame) -> None:
    while True:
        typed = _hand_over(playing) if playing.is_covered else ""
        _show_news(playing)
        if playing.state.is_terminal():
            return
        print(_menu(playing))
        if not _take_turn(playing, typed):
            return


def _hand_over(playing: InteractiveGame) -> str:
    """Whatever is typed here is taken for the move, so a script needs no blank lines."""
    print(_CLEAR if sys.stdout.isatty() and playing.last_human_step() is not None else "")
    typed = input(f"Player {playing.state.current_player()}, press Enter to see your cards. ")
    playing.uncover()
    return typed


def _show_news(playing: InteractiveGame) -> None:
    """All that happened since the reader's last move, with a picture of each ending."""
    (events, result), last = playing.story(), playing.last_human_step(playing.reader.seat)
    sentences: list[str] = []
    for event in events:
        if last is None or event.moves > last:
            sentences += event.sentences
            if event.ending is not None or event is events[-1]:
                _say(["", *sentences] if sentences else [])
                print(f"\n{playing.picture(event)}")
                sentences = []
    if result:
        _say(["", *in_sentences(result)])


def _say(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        print(textwrap.fill(sentence, _WIDTH, subsequent_indent="  ", break_on_hyphens=False))


def _menu(playing: InteractiveGame) -> str:
    moves = enumerate(moves_of(playing.state).values(), start=1)
    items = "  ".join(f"[{n}] {move.label}".replace(" ", _UNBREAKABLE) for n, move in moves)
    return textwrap.fill(items, _WIDTH, break_on_hyphens=False).replace(_UNBREAKABLE, " ")


def _take_turn(playing: InteractiveGame, typed_ahead: str) -> bool:
    """Asks until the state changes. False to stop."""
    while True:
        typed = typed_ahead.strip() or input(f"player {playing.state.current_player()}> ")
        typed, typed_ahead = typed.strip().strip("\ufeff"), ""
        command, action = typed.lower(), read_move(playing, typed)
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
            _say(sentence for event in playing.story().events for sentence in event.sentences)
        elif command == "rules":
            _say(playing.guide.rules or ["This game gives no account of its rules."])
        elif command == "hint":
            _show_hint(playing)
        elif command in ("", "help", "?"):
            print(_HELP)
        else:
            print(f"{refusal(playing, typed)}\n{_HELP}")


def _show_hint(playing: InteractiveGame) -> None:
    try:
        rows, _, notes = hints.hint(playing.state)
    except ValueError as error:
        _say([f"There is no hint: {error}"])
        return
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    _say(notes)
