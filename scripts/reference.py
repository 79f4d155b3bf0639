"""Writes docs/reference.md from the public names' docstrings: python -m scripts.reference"""

import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docstring_parser import Docstring, DocstringParam, DocstringStyle, parse

import skull_spiel
from skull_spiel.games.core import Definition, Listing, Rules, guide

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
INTRODUCTION = """# Reference

Every public name, as `skull_spiel.NAME`, and then the classes for
[a game of your own](adding_a_game.md), from `skull_spiel.games.core` and its `guide`. The
[glossary](glossary.md) defines the words. `python -m scripts.reference` writes this page from the
docstrings.

The results of `solve`, `match`, `tournament`, `experiment`, `analyse`, `review` and `profile`
share three methods. `to_dict()` gives their fields, with a game as its string and a table as
records. `to_json(path)` writes that, and `to_csv(path)` the table.
"""
FOR_GAMES = Listing, Rules, Definition, guide.Guide, guide.Step, guide.Move, guide.Result


def public_things() -> Iterator[tuple[str, Any]]:
    """Each call and class, and after a class its own methods and properties."""
    for name in sorted(skull_spiel.__all__, key=str.lower):
        yield name, (thing := getattr(skull_spiel, name))
        # A policy inherits its table.
        members = {"table": thing.table} if name == "TensorPolicy" else {}
        for member, value in (
            (members | dict(vars(thing))).items() if inspect.isclass(thing) else ()
        ):
            value = getattr(value, "fget", None) or getattr(value, "func", value)
            if member[0] != "_" and inspect.isfunction(value) and value.__doc__:
                yield f"{name}.{member}", value
    yield from ((kind.__name__, kind) for kind in FOR_GAMES)


def docstring_of(thing: Any) -> Docstring:
    return parse(inspect.getdoc(thing) or "", DocstringStyle.GOOGLE)


def described(thing: Any, section: str) -> list[DocstringParam]:
    """`section` is "param" or "attribute"."""
    return [entry for entry in docstring_of(thing).params if entry.args[0] == section]


def parameters_of(thing: Any) -> list[inspect.Parameter]:
    parameters = inspect.signature(thing).parameters.values()
    return [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]


def page() -> str:
    links = (f"[`{name}`](#{name.lower()})" for name, _ in public_things() if "." not in name)
    sections = (_section(name, thing) for name, thing in public_things())
    return "\n".join([INTRODUCTION, ", ".join(links) + "\n", *sections])


def _section(name: str, thing: Any) -> str:
    docstring, arguments = docstring_of(thing), described(thing, "param")
    blocks = [f"{'###' if '.' in name else '##'} {name}"]
    if arguments:
        blocks.append(f"`{name}{inspect.Signature(parameters_of(thing))}`")
    blocks.append((docstring.description or "").strip())
    for heading, entries in ("Argument", arguments), ("Attribute", described(thing, "attribute")):
        rows = [f"| `{each.arg_name}` | {_cell(each.description)} |" for each in entries]
        blocks.append("\n".join([f"| {heading} | |", "|---|---|", *rows]) if rows else "")
    if docstring.returns:
        # The parser takes whatever stands before a colon for a type.
        text = inspect.cleandoc(thing.__doc__).partition("Returns:")[2].strip().partition("\n\n")[0]
        blocks.append(f"**Returns** {_cell(text)}")
    return "\n\n".join(filter(None, blocks)) + "\n"


def _cell(text: str | None) -> str:
    return " ".join((text or "").split()).replace("|", "\\|")


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
