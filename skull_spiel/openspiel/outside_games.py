"""Games from a user's own module: finding it, registering it, and finding it again in a worker.

Stored pickles name `restore_parameters`: it may not move or change its arguments.
"""

import importlib
import os
import pickle
import sys
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import cloudpickle

from skull_spiel.games.core import registry
from skull_spiel.games.jit.cache import digest
from skull_spiel.openspiel import registration


class Origin(NamedTuple):
    """How another process gets a game's module."""

    module: str
    # Of its sources, as they were registered.
    stamp: str
    # Its file, where the module is not part of a package.
    path: str | None = None
    # A script or a notebook cannot be imported, so its `LISTINGS` and `define` go whole.
    contents: bytes | None = None


# The stamp of each module's sources when it was last registered.
_stamps: dict[str, str] = {}
# The names that a pickle registered. A later pickle may replace those, but not the user's own.
_unpickled: dict[str, str] = {}


def import_module(name: str | os.PathLike[str]) -> ModuleType:
    """A module by its name, from the current folder too, or by the path of its `.py` file."""
    name = os.fspath(name)
    importlib.invalidate_caches()
    if not name.endswith(".py") and os.sep not in name:
        _search_also(Path.cwd())
        return importlib.import_module(name)
    path = Path(name).expanduser().resolve(strict=True)
    path = path.parent if path.name == "__init__.py" else path
    if "." in path.stem:
        raise ValueError(f"Python cannot import {path}, as its name holds a dot: rename it")
    _search_also(path.parent)
    module = importlib.import_module(path.stem)
    if _place_of(module) != path:
        raise ValueError(f"{path} has the name of another module, {module!r}: rename it")
    return module


def _search_also(folder: Path) -> None:
    """Spawned workers inherit `sys.path`."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _place_of(module: ModuleType) -> Path | None:
    """The module's file, or a package's folder."""
    file = getattr(module, "__file__", None)
    path = Path(file).resolve() if file else None
    return path.parent if path and path.name == "__init__.py" else path


def is_game(module: ModuleType) -> bool:
    return hasattr(module, "LISTINGS")


def register(module: ModuleType) -> list[str]:
    """Returns the names. A module whose files changed since the last time is read again."""
    name, place = module.__name__, _place_of(module)
    is_importable = sys.modules.get(name) is module and name not in ("__main__", "__mp_main__")
    if not is_importable or place is None or not place.exists():
        contents = _contents_of(module)
        sent = cloudpickle.dumps(contents)
        return _register(*contents, Origin(name, digest(sent), contents=sent))
    files = sorted(place.rglob("*.py")) if place.is_dir() else [place]
    stamp = digest(*(file.read_bytes() for file in files))
    earlier, _stamps[name] = _stamps.get(name, stamp), stamp
    if earlier != stamp:
        try:
            _reload(module)
        except BaseException:
            _stamps[name] = earlier
            raise
    return _register(
        *_contents_of(module), Origin(name, stamp, None if "." in name else str(place))
    )


def _reload(module: ModuleType) -> None:
    inner = [name for name in sys.modules if name.startswith(f"{module.__name__}.")]
    for stale in (module, *map(sys.modules.pop, inner)):
        # Python trusts its bytecode after an edit of the same size within the same second.
        with suppress(OSError):
            os.remove(getattr(stale, "__cached__", None) or "")
    for name in inner:
        vars(module).pop(name.removeprefix(f"{module.__name__}."), None)
    importlib.reload(module)


def _contents_of(module: ModuleType) -> tuple[Any, Any]:
    listings, define = getattr(module, "LISTINGS", None), getattr(module, "define", None)
    if not (isinstance(listings, list | tuple) and listings and callable(define)):
        raise ValueError(
            f"{module.__name__} is no game: it needs LISTINGS, a list of Listing objects, and a "
            "function define(parameters)"
        )
    for listing in listings:
        registration.require_listable(listing)
    return listings, define


def _register(listings: Any, define: Any, origin: Origin) -> list[str]:
    # New classes of parameters keep all that was made for earlier rules apart from these.
    classes = {
        type(each.defaults): _subclass(each.defaults, each.name, origin) for each in listings
    }
    own = [
        replace(each, defaults=classes[type(each.defaults)](**asdict(each.defaults)))
        for each in listings
    ]
    registration.register(own, define)
    for listing in own:
        _unpickled.pop(listing.name, None)
    return [listing.name for listing in own]


def _subclass(defaults: Any, name: str, origin: Origin) -> type:
    def reduce(parameters: Any) -> Any:
        return restore_parameters, (tuple(origin), name, asdict(parameters))

    return type(type(defaults).__name__, (type(defaults),), {"__reduce__": reduce})


def restore_parameters(fields: tuple[Any, ...], name: str, values: dict[str, Any]) -> Any:
    """Unpickling a game's parameters registers the game, where this process lacks it."""
    origin = Origin(*fields)
    if name not in registry.listings() or _unpickled.get(name, origin.stamp) != origin.stamp:
        if origin.contents is None:
            names = register(_find(origin, name))
        else:
            listings, define = pickle.loads(origin.contents)
            names = _register(listings, define, origin)
        _unpickled.update(dict.fromkeys(names, origin.stamp))
    return registry.read_parameters(name, values)


def _find(origin: Origin, game: str) -> ModuleType:
    try:
        return importlib.import_module(origin.module)
    except ModuleNotFoundError as error:
        if origin.path and os.path.exists(origin.path):
            return import_module(origin.path)
        raise ModuleNotFoundError(
            f"the game {game} needs its module {origin.module}: {error}", name=error.name
        ) from None
