"""`render`."""

from dataclasses import dataclass
from xml.sax.saxutils import escape

import pyspiel

from skull_spiel.algorithms.support import compiled_game, files
from skull_spiel.algorithms.support.results import Printable, as_seat
from skull_spiel.games.core import registry
from skull_spiel.games.jit.cache import atomic_writer


@dataclass(frozen=True, repr=False)
class Picture(Printable):
    """A state as self-contained SVG. Printed, it is the same view in words."""

    svg: str
    text: str

    def __str__(self) -> str:
        return self.text

    def _repr_svg_(self) -> str:
        return self.svg

    def save(self, path: files.PathLike) -> None:
        place = files.require_writable(path)
        if place.suffix.lower() != ".svg":
            raise ValueError(f"a picture is SVG, so its file must end in .svg, unlike {place.name}")
        with atomic_writer(place) as file:
            file.write(self.svg.encode())


def render(state: pyspiel.State, player: int | None = None) -> Picture:
    """Draws a state of one of our games: all of it, or only what this player knows."""
    if not isinstance(state, pyspiel.State):
        raise TypeError(f"render takes a state, not a {type(state).__name__}")
    parameters = compiled_game.parameters_of(state.get_game())
    if player is not None:
        player = as_seat(player, state.num_players())
    now = compiled_game.snapshot_of(state)
    drawing = registry.part(parameters, "drawing")
    return Picture(*drawing.draw(parameters, now.fields, now.engine.definition.tables, player))


def view_of(state: pyspiel.State, player: int | None) -> Picture:
    """Like `render`, but other games get their own text, in HTML."""
    game = state.get_game()
    if compiled_game.is_ours(game):
        return render(state, player)
    kind = game.get_type()
    if player is None or kind.information == pyspiel.GameType.Information.PERFECT_INFORMATION:
        text = str(state)
    elif kind.provides_information_state_string:
        text = state.information_state_string(player)
    else:
        text = state.observation_string(player)
    return Picture(f"<pre>{escape(text)}</pre>", text)
