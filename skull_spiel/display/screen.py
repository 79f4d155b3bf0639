"""What the widget shows, as plain data, and what each of its controls does."""

import threading
from collections.abc import Callable
from typing import TypeAlias, TypedDict

from skull_spiel.api.narrate import moves_of
from skull_spiel.display import hints
from skull_spiel.display.interactive_game import InteractiveGame
from skull_spiel.display.typed_moves import named_move, refusal
from skull_spiel.games.core.guide import Result, capitalised

# More moves than this have no buttons. They are clicked in the picture, or typed.
MAX_BUTTONS = 90
# How long a frame stays before the next: a glance, and the time to read it.
GLANCE_MS, WORD_MS, MOST_MS = 450, 70, 3000
# If the bots think for longer, the game is shown as it stands, and again this often.
PATIENCE_SECONDS = 0.5

View: TypeAlias = dict[str, object]


class Request(TypedDict):
    do: str
    # A frame, an action or what was typed.
    value: int | str
    position: int


class Screen:
    """Shows one frame of a game at a time: a move, or the end of a round."""

    def __init__(self, playing: InteractiveGame, move: int | None = None) -> None:
        self.playing = playing
        # Counts the positions shown. A click names its own, so that a late one does nothing.
        self._position = 0
        self._problem, self._hint = "", None  # type: str, hints.Hint | None
        self._tell()
        if playing.is_recorded or (playing.people and not playing.was_begun):
            self._frame, self._runs_on = 0, not playing.is_recorded
        if move is not None:
            self._frame, self._runs_on = self._frame_at(move), False

    def handle(self, request: Request, show: Callable[[View], object] = id) -> None:
        """Does what a control asks. An error is shown, as a widget's would otherwise go unseen.

        While bots think, `show` is given the views so far.
        """
        if request.get("position") != self._position:
            return
        self._problem = ""
        try:
            self._do(request["do"], request.get("value", ""), show)
        except Exception as error:
            self._problem = f"{type(error).__name__}: {error}"
        except KeyboardInterrupt:
            self._problem = "Interrupted."

    def view(self) -> View:
        playing, (events, result) = self.playing, self._story
        event, is_now = events[self._frame], self._is_now
        is_over = is_now and result is not None
        moves = moves_of(playing.state) if self._can_move else {}
        is_running = self._runs_on and not is_now and event.ending is None
        words = sum(len(sentence.split()) for sentence in event.sentences)
        told = (each for each in events[: self._frame + 1] if each.sentences)
        return {
            "position": self._position,
            "frame": self._frame,
            "move": self._step,
            "can_hint": self._can_hint,
            "last": len(events) - 1,
            "wait": min(GLANCE_MS + WORD_MS * words, MOST_MS) if is_running else None,
            "picture": playing.picture(event).svg,
            "marks": list(event.marks),
            "log": [[" ".join(each.sentences), each.ending is not None] for each in told],
            "prompt": self._prompt(),
            "next": None if is_running else self._next(),
            "moves": [{"action": action, **move._asdict()} for action, move in moves.items()],
            "has_buttons": len(moves) <= MAX_BUTTONS,
            "can_undo": self._can_undo,
            "tables": _tables(result) if result and is_now else [],
            "hint": self._hint and self._hint._asdict(),
            "problem": self._problem,
            "seats": playing.returns() + playing.origin() if is_over else playing.seats(),
            "rules": list(playing.guide.rules),
        }

    @property
    def _is_now(self) -> bool:
        return self._frame == len(self._story.events) - 1

    @property
    def _can_move(self) -> bool:
        playing = self.playing
        return (
            self._is_now
            and playing.mover is None
            and not (playing.is_covered or playing.state.is_terminal())
        )

    @property
    def _step(self) -> int:
        """The place in the history of the next decision that this frame leads to."""
        events, states = self._story.events[self._frame :], self.playing.states
        steps = range(events[0].moves, events[1].moves if events[1:] else len(states))
        return next((step for step in steps if states[step].is_player_node()), events[0].moves)

    def _frame_at(self, move: int) -> int:
        """The last before this move."""
        return max(0, sum(event.moves <= move for event in self._story.events) - 1)

    @property
    def _can_hint(self) -> bool:
        """Never from the cards of a player that the reader may not see."""
        state, (seat, sees_all) = self.playing.states[self._step], self.playing.reader
        is_shown = self._story.events[self._frame].ending is None and not self.playing.is_covered
        return is_shown and state.is_player_node() and (sees_all or seat == state.current_player())

    @property
    def _can_undo(self) -> bool:
        """Not while looking back, where the move to take back may be out of sight."""
        step, event = self.playing.last_human_step(), self._story.events[self._frame]
        return step is not None and (self._is_now or (self._runs_on and event.moves > step))

    def _do(self, deed: str, value: int | str, show: Callable[[View], object]) -> None:
        playing = self.playing
        if deed in ("show", "run"):
            self._frame = min(max(int(value), 0), len(self._story.events) - 1)
            self._runs_on, self._hint = deed == "run", None
        elif deed == "undo" and self._can_undo and playing.undo():
            self._tell()
        elif deed == "uncover":
            playing.uncover()
            self._tell()
        elif deed == "hint" and self._can_hint:
            self._hint = hints.hint(playing.states[self._step])
        elif deed in ("move", "type") and self._can_move:
            action = named_move(playing, str(value)) if deed == "type" else int(value)
            if action is None:
                self._problem = refusal(playing, str(value).strip())
            else:
                self._move(action, show)

    def _move(self, action: int, show: Callable[[View], object]) -> None:
        known, shown, is_done = len(self.playing.states), list[int](), threading.Event()

        def watch() -> None:
            while not is_done.wait(PATIENCE_SECONDS):
                if len((waiting := self.playing.as_it_stands()).states) > known:
                    shown.append((screen := Screen(waiting))._show_latest(known))
                    show(screen._while_thinking())

        self.playing.so_far = self.playing.states
        (watcher := threading.Thread(target=watch)).start()
        try:
            self.playing.move(action)
        finally:
            is_done.set()
            watcher.join()
        self._tell()
        frames = enumerate(self._story.events)
        self._frame = next(frame for frame, event in frames if event.moves >= known)
        self._frame = min(max([self._frame, *shown]), len(self._story.events) - 1)
        self._runs_on = True

    def _show_latest(self, known: int) -> int:
        """Goes to the frame of the first ending since the person's move, or else to the last."""
        frames = enumerate(self._story.events)
        endings = (
            frame for frame, event in frames if event.moves >= known and event.ending is not None
        )
        self._frame = next(endings, len(self._story.events) - 1)
        return self._frame

    def _while_thinking(self) -> View:
        mover, told = self.playing.state.current_player(), "" if self._is_now else self._prompt()
        prompt = f"{told} Player {mover} is thinking…" if mover >= 0 else told
        return self.view() | {"is_busy": True, "prompt": prompt.strip(), "next": None, "wait": None}

    def _tell(self) -> None:
        """After a change of the game, or of who is looking."""
        self._story, self._hint = self.playing.story(), None
        self._frame, self._runs_on = len(self._story.events) - 1, False
        self._position += 1

    def _prompt(self) -> str:
        playing, (events, result) = self.playing, self._story
        if not self._is_now:
            is_ending = events[self._frame].ending is not None
            return " ".join(events[self._frame].sentences) if is_ending else ""
        if result:
            return capitalised(result.sentence)
        seat = playing.state.current_player()
        if playing.is_covered:
            return f"Pass the screen to player {seat}."
        return "Your move." if len(playing.people) == 1 else f"Your move, player {seat}."

    def _next(self) -> dict[str, object] | None:
        """The one button of a frame without moves."""
        if not self._is_now:
            return {"label": "Continue", "do": "run", "value": self._frame + 1}
        if self.playing.is_covered:
            seat = self.playing.state.current_player()
            return {"label": f"Show player {seat}'s cards", "do": "uncover"}
        return None


def _tables(result: Result) -> list[list[list[str]]]:
    """For each side, its total and then its items."""
    return [
        [
            [capitalised(side), str(sum(points for _, points in items))],
            *([capitalised(name), str(points)] for name, points in items),
        ]
        for side, items in result.points.items()
    ]
