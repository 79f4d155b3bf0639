"""What the widget shows, as plain data, and what each of its controls does."""

from typing import TypedDict

from skull_spiel.api.narrate import moves_of
from skull_spiel.display import hints
from skull_spiel.display.interactive_game import InteractiveGame
from skull_spiel.display.typed_moves import named_move, refusal
from skull_spiel.games.core.guide import Result, capitalised

# More moves than this have no buttons. They are clicked in the picture, or typed.
MAX_BUTTONS = 90
# How long a frame stays before the next: a glance, and the time to read it.
GLANCE_MS, WORD_MS, MOST_MS = 450, 70, 3000


class Request(TypedDict):
    do: str
    # A frame, an action or what was typed.
    value: int | str
    position: int


class Screen:
    """Shows one frame of a game at a time: a move, or the end of a round."""

    def __init__(self, playing: InteractiveGame) -> None:
        self.playing = playing
        # Counts the positions shown. A click names its own, so that a late one does nothing.
        self._position = 0
        self._problem, self._hint = "", None  # type: str, hints.Hint | None
        self._tell()
        if playing.is_recorded or (playing.people and not playing.was_begun):
            self._frame, self._runs_on = 0, not playing.is_recorded

    def handle(self, request: Request) -> None:
        """Does what a control asks. An error is shown, as a widget's would otherwise go unseen."""
        if request.get("position") != self._position:
            return
        self._problem = ""
        try:
            self._do(request["do"], request.get("value", ""))
        except Exception as error:
            self._problem = f"{type(error).__name__}: {error}"
        except KeyboardInterrupt:
            self._problem = "Interrupted."

    def view(self) -> dict[str, object]:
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
            "hint": self._hint and is_now and self._hint._asdict(),
            "problem": self._problem,
            "seats": playing.returns() + playing.origin() if is_over else playing.seats(),
            "rules": list(playing.guide.rules),
        }

    @property
    def _is_now(self) -> bool:
        return self._frame == len(self._story.events) - 1

    @property
    def _can_move(self) -> bool:
        return self._is_now and not (self.playing.is_covered or self.playing.state.is_terminal())

    @property
    def _can_undo(self) -> bool:
        """Not while looking back, where the move to take back may be out of sight."""
        step, event = self.playing.last_human_step(), self._story.events[self._frame]
        return step is not None and (self._is_now or (self._runs_on and event.moves > step))

    def _do(self, deed: str, value: int | str) -> None:
        playing = self.playing
        if deed in ("show", "run"):
            self._frame = min(max(int(value), 0), len(self._story.events) - 1)
            self._runs_on = deed == "run"
        elif deed == "undo" and self._can_undo and playing.undo():
            self._tell()
        elif deed == "uncover":
            playing.uncover()
            self._tell()
        elif deed == "hint" and self._can_move:
            self._hint = hints.hint(playing.state)
        elif deed in ("move", "type") and self._can_move:
            action = named_move(playing, str(value)) if deed == "type" else int(value)
            if action is None:
                self._problem = refusal(playing, str(value).strip())
            else:
                self._move(action)

    def _move(self, action: int) -> None:
        known = len(self.playing.states)
        self.playing.move(action)
        self._tell()
        frames = enumerate(self._story.events)
        self._frame = next(frame for frame, event in frames if event.moves >= known)
        self._runs_on = True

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
