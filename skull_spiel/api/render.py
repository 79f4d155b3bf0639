"""`render`."""

from dataclasses import dataclass
from xml.sax.saxutils import escape

import pyspiel

from skull_spiel.algorithms.arguments.checks import as_seat
from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.reporting.results import Printable, pickled_by_name
from skull_spiel.games.drawing import svg
from skull_spiel.system.atomic import PathLike, atomic_writer, require_writable


@pickled_by_name
@dataclass(frozen=True, repr=False)
class Picture(Printable):
    """A state as self-contained SVG. Printed, it is the same view in words.

    Attributes:
        svg: The picture.
        text: The words.
    """

    svg: str
    text: str

    def __str__(self) -> str:
        return self.text

    def _repr_svg_(self) -> str:
        return self.svg

    def save(self, path: PathLike) -> None:
        """Writes the picture to a file.

        Args:
            path: It must end in `.svg`.
        """
        place = require_writable(path)
        if place.suffix.lower() != ".svg":
            raise ValueError(f"a picture is SVG, so its file must end in .svg, unlike {place.name}")
        with atomic_writer(place) as file:
            file.write(self.svg.encode())


def render(state: pyspiel.State, player: int | None = None) -> Picture:
    """Draws a state of one of our games, or of one added with `register_game`.

    Args:
        state: The state to draw.
        player: The seat whose view is drawn. With None, hidden cards show too.

    Returns:
        A `Picture`. For a game that has no drawing, it shows the state's text.
    """
    if not isinstance(state, pyspiel.State):
        raise TypeError(f"render takes a state, not a {type(state).__name__}")
    return _draw(state, None if player is None else as_seat(player, state.num_players()))


def _draw(state: pyspiel.State, player: int | None) -> Picture:
    definition = compiled_game.engine_of(state.get_game()).definition
    if definition.draw is None:
        return Picture(*svg.plain_text(_text_of(state, player)))
    position = compiled_game.snapshot_of(state).fields
    return Picture(*definition.draw(position, definition.tables, player))


def view_of(state: pyspiel.State, player: int | None) -> Picture:
    """For `play`. Other games get their own text, and ours may be drawn for the onlooker."""
    if compiled_game.is_ours(state.get_game()):
        return _draw(state, player)
    # Many games cannot say what a player knows until the cards are dealt.
    is_dealing = player is not None and state.is_chance_node()
    return as_text("Chance is to move." if is_dealing else _text_of(state, player))


def as_text(text: str) -> Picture:
    """In HTML, in place of SVG."""
    return Picture(f"<pre>{escape(text)}</pre>", text)


def _text_of(state: pyspiel.State, player: int | None) -> str:
    kind = state.get_game().get_type()
    if player is None or kind.information == pyspiel.GameType.Information.PERFECT_INFORMATION:
        return str(state)
    if kind.provides_information_state_string:
        return state.information_state_string(player)
    return state.observation_string(player)
