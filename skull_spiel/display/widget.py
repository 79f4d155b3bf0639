"""The notebook widget behind `play`. `widget.js` draws what `screen.py` tells it to."""

from pathlib import Path

import pyspiel

from skull_spiel.display.interactive_game import InteractiveGame
from skull_spiel.display.screen import Request, Screen

try:
    import anywidget
    import traitlets
except ImportError as error:
    raise ImportError("play needs anywidget: install skull_spiel's extra `notebook`") from error


class Table(anywidget.AnyWidget):
    """The widget. `.state` is the game's present state."""

    # As text: given a path, anywidget would watch the file for edits.
    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    _css = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    view = traitlets.Dict().tag(sync=True)

    def __init__(self, playing: InteractiveGame, move: int | None = None) -> None:
        self._screen, self._answers = Screen(playing, move), 0
        super().__init__(view=self._screen.view())
        self.on_msg(self._answer)

    @property
    def state(self) -> pyspiel.State:
        return self._screen.playing.state.clone()

    def __repr__(self) -> str:
        return str(self._screen.playing.picture())

    def _answer(self, widget: "Table", request: Request, buffers: list[bytes]) -> None:
        self.send("heard")  # silence tells the browser that the kernel is gone
        self._screen.handle(request, lambda view: setattr(self, "view", view))
        # The browser waits for an answer, and is not sent a view that equals the last.
        self._answers += 1
        self.view = {**self._screen.view(), "answer": self._answers}
