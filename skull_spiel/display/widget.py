"""The notebook widget behind `play`."""

import html
from collections.abc import Callable
from functools import partial
from typing import Any

import pyspiel

from skull_spiel.api.loading import find_action
from skull_spiel.display.interactive_game import InteractiveGame

try:
    import ipywidgets as widgets
except ImportError as error:
    raise ImportError("play needs ipywidgets: install skull_spiel's extra `notebook`") from error

# More moves than this are offered in a box to type in.
MAX_BUTTONS = 90


class Table(widgets.VBox):
    """The widget. `.state` is the game's present state."""

    def __init__(self, playing: InteractiveGame) -> None:
        self._playing = playing
        self._picture, self._status, self._log = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self._moves = widgets.HBox(layout={"flex_flow": "row wrap", "max_width": "840px"})
        self._undo = _button("Undo", partial(self._act, playing.undo))
        self._step = widgets.IntSlider(description="Step", max=0)
        self._step.observe(lambda _: self._show_step(), "value")
        back, on = (
            _button(name, partial(self._shift, by)) for name, by in (("Back", -1), ("Next", 1))
        )
        self._review = widgets.HBox([self._step, back, on])
        controls = widgets.HBox([self._undo, self._review])
        super().__init__([self._picture, self._status, self._moves, controls, self._log])
        self._refresh()

    @property
    def state(self) -> pyspiel.State:
        return self._playing.state.clone()

    def __repr__(self) -> str:
        return str(self._playing.picture())

    def _act(self, deed: Callable[[], object]) -> None:
        self._offer([])
        self._status.value = "Thinking…"
        try:
            deed()
        except Exception as error:  # a widget's errors would otherwise go unseen
            self._refresh(f"{type(error).__name__}: {error}")
        except KeyboardInterrupt:
            self._refresh("Interrupted.")
        else:
            self._refresh()

    def _refresh(self, problem: str = "") -> None:
        playing, state = self._playing, self._playing.state
        seats = ", ".join(f"{seat}: {name}" for seat, name in enumerate(playing.names))
        turn = f"Your move, player {playing.viewer}. Seats {seats}; seed {playing.seed}."
        self._status.value = html.escape(
            problem or (playing.result() if state.is_terminal() else turn)
        )
        self._offer(self._controls(state))
        self._undo.disabled = playing.last_human_step() is None
        self._review.layout.display = None if state.is_terminal() else "none"
        # In this order: a browser told of the value first would cap it at the old maximum.
        self._step.max = len(playing.states) - 1
        self._step.value = self._step.max
        self._show_step()

    def _controls(self, state: pyspiel.State) -> list[Any]:
        names = {state.action_to_string(action): action for action in state.legal_actions()}
        if len(names) <= MAX_BUTTONS:
            return [_button(name, partial(self._choose, action)) for name, action in names.items()]
        typed = widgets.Combobox(options=list(names), placeholder=f"such as {next(iter(names))}")
        move = partial(self._act, lambda: self._playing.move(find_action(state, typed.value)))
        return [typed, _button("Play", move)]

    def _choose(self, action: int) -> None:
        self._act(partial(self._playing.move, action))

    def _offer(self, controls: list[Any]) -> None:
        old, self._moves.children = self._moves.children, controls
        for control in old:
            # Closing also drops a second click that is already on its way.
            for part in (control.layout, control.style, control):
                part.close()

    def _shift(self, steps: int) -> None:
        self._step.value += steps

    def _show_step(self) -> None:
        step = min(self._step.value, len(self._playing.states) - 1)
        self._picture.value = (
            f'<div style="overflow-x:auto">{self._playing.picture(step).svg}</div>'
        )
        lines = html.escape("\n".join(reversed(self._playing.log(last=step))))
        style = "max-height:10em;overflow-y:auto;line-height:1.3;margin:0;color:inherit"
        self._log.value = f'<b>Log, latest first</b><pre style="{style}">{lines}</pre>'


def _button(name: str, deed: Callable[[], None]) -> Any:
    button = widgets.Button(description=name, layout={"width": "auto", "min_width": "3.5em"})
    button.on_click(lambda _: deed())
    return button
