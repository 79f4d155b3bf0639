"""A folder imports only folders that are listed before it, and never one in its own row.

No two files import each other either, by any way round.
"""

import ast
import graphlib

import pytest

from tests.support import ROOT

GAMES = ["skull_roses", "truco", "mini_tichu", "hanafuda", "koi_koi", "piskvorky"]
LAYERS = [
    ["system"],
    *([f"games.{name}"] for name in ("jit", "core", "cards", "drawing")),
    [f"games.{name}" for name in GAMES],
    *(
        [f"algorithms.{name}"]
        for name in (
            *("arguments", "reporting", "statistics", "game_access", "storage", "parallel"),
            *("runtime", "trees", "gpu", "policies", "search", "bots", "matches"),
            *(
                "evaluation",
                "subgames",
                "solvers",
                "lookahead",
                "learning",
                "responses",
                "profiles",
            ),
        )
    ),
    [f"algorithms.per_game.{name}" for name in GAMES],
    ["algorithms.per_game"],
    ["openspiel"],
    ["api"],
    ["checking", "display", "reproduce"],
    ["cli"],
]
LEVELS = {folder: level for level, row in enumerate(LAYERS) for folder in row}
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removeprefix("skull_spiel."): path
    for top in ("games", "algorithms", "skull_spiel")
    for path in sorted((ROOT / top).rglob("*.py"))
    if path.resolve() == ROOT.resolve() / path.relative_to(ROOT)
}
# These hold no code, or stand above all the folders.
OUTSIDE = {"games.__init__", "algorithms.__init__"}
OUTSIDE |= {"__init__", "__main__", "stored"}


def folder_of(module):
    return next((folder for folder in LEVELS if f"{module}.".startswith(f"{folder}.")), None)


def imports_in(source):
    """Those inside functions too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def forbidden_imports(module, source):
    own = folder_of(module)
    for name in imports_in(source):
        package, _, inner = name.partition(".")
        folder = folder_of(inner)
        if package == "torch":
            is_allowed = own in ("algorithms.learning", "algorithms.gpu")
        elif package in ("pyspiel", "open_spiel"):
            is_allowed = not own.startswith("games.")
        elif package != "skull_spiel" or folder == own:
            is_allowed = True
        elif folder is None:  # the package itself, which holds every public call
            is_allowed = own == "cli"
        elif folder.removeprefix("games.") in GAMES:
            # The games are registered in `openspiel`, and known by name nowhere else.
            is_allowed = own in ("reproduce", "openspiel") or own.startswith("algorithms.per_game")
        elif folder.startswith("algorithms.per_game"):
            # The folder's own `__init__` says what a game declares.
            is_listing = module.endswith(".shipped") or module == "api.per_game"
            is_declaring = folder == "algorithms.per_game" and is_listing
            is_allowed = is_declaring or own == "reproduce" or module == "api.by_strength"
        else:
            is_allowed = LEVELS[folder] < LEVELS[own]
        if not is_allowed:
            yield f"{module} imports {name}"


def test_every_module_is_in_a_listed_folder():
    assert {module for module in SOURCES if not folder_of(module)} == OUTSIDE


def test_imports_point_one_way():
    modules = SOURCES.keys() - OUTSIDE
    texts = {module: SOURCES[module].read_text(encoding="utf-8") for module in modules}
    assert [line for each in sorted(modules) for line in forbidden_imports(each, texts[each])] == []


def circle_among(texts):
    def files_in(source):
        for name in (each.removeprefix("skull_spiel.") for each in imports_in(source)):
            homes = name, f"{name}.__init__", name.rpartition(".")[0]
            homes += (f"{homes[-1]}.__init__",)
            yield from [home for home in homes if home in texts][:1]

    try:
        graphlib.TopologicalSorter({m: set(files_in(t)) - {m} for m, t in texts.items()}).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def test_no_files_import_each_other_even_late():
    assert (
        circle_among({m: path.read_text(encoding="utf-8") for m, path in SOURCES.items()}) is None
    )


def test_a_circle_through_a_late_import_is_found():
    late = "def late():\n    from skull_spiel.api.first import name"
    texts = {"api.first": "from skull_spiel.api import second", "api.second": late}
    assert set(circle_among(texts)) == set(texts)


@pytest.mark.parametrize(
    ("module", "source"),
    [
        ("algorithms.trees.size", "def late():\n    from skull_spiel.algorithms import solvers"),
        ("games.truco.rules", "import skull_spiel.games.hanafuda.rules"),
        ("games.core.engine", "import pyspiel"),
        ("api.bots", "import skull_spiel"),
        ("api.bots", "from skull_spiel.algorithms.per_game.truco import markov"),
        ("algorithms.solvers.cfr", "import torch"),
    ],
)
def test_a_wrong_import_is_found(module, source):
    assert len(list(forbidden_imports(module, source))) == 1
