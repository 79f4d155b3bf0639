"""Makes IPython show our states as pictures. Native states have no methods of ours to do it."""

import sys

import pyspiel

from skull_spiel.games.core import registry


def install() -> None:
    shell = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    if not shell:
        return
    formatter = shell.display_formatter.formatters["image/svg+xml"]
    previous = formatter.type_printers.get(pyspiel.State)

    def picture(state: pyspiel.State) -> str | None:
        if state.get_game().get_type().short_name in registry.listings():
            from skull_spiel.api.render import render

            return render(state).svg
        if previous is not None:
            return previous(state)
        return state._repr_svg_() if hasattr(state, "_repr_svg_") else None

    formatter.for_type(pyspiel.State, picture)
