"""The manual is true: its code runs, its links lead somewhere and its tables match the code."""

import importlib.util
import re
import shlex
import tomllib
from dataclasses import asdict

import nbformat
import pytest
from nbclient import NotebookClient

from scripts.benchmarks.__main__ import all_rows
from skull_spiel import cli
from skull_spiel.algorithms.game_access.game_strings import as_game
from skull_spiel.api.bots import BOTS
from skull_spiel.api.shipped import SOLVERS
from skull_spiel.games.core import registry
from tests.games.every_game import FULL_SIZE
from tests.support import NO_TORCH, ROOT, environment

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def read(page):
    return page.read_text(encoding="utf-8")


def table_rows(text):
    lines = [line for line in text.splitlines() if line.startswith("|")]
    return [[cell.strip(" `") for cell in line.strip("|").split("|")] for line in lines]


def code_of(page):
    return "\n".join(re.findall(r"```python\n(.*?)```", read(page), re.DOTALL))


@pytest.mark.parametrize("page", [str(page.relative_to(ROOT)) for page in PAGES if code_of(page)])
def test_code_blocks_run(page):
    if '"ppo' in code_of(ROOT / page):
        pytest.importorskip("torch", reason=NO_TORCH)
    exec(compile(code_of(ROOT / page), page, "exec"), {"__name__": "example"})


def commands_of(page):
    blocks = "".join(re.findall(r"```sh\n(.*?)```", read(page), re.DOTALL)).replace("\\\n", "")
    return [words for line in blocks.splitlines() if (words := shlex.split(line, comments=True))]


@pytest.mark.parametrize(
    "words", [each for page in PAGES for each in commands_of(page)], ids=" ".join
)
def test_shell_blocks_parse(words, monkeypatch):
    program, *arguments = words
    if program == "pip":
        extras = tomllib.loads(read(ROOT / "pyproject.toml"))["project"]["optional-dependencies"]
        assert arguments[0] == "install"
        assert set(re.findall(r"\[(\w+)\]", arguments[1])) <= extras.keys()
    elif program == "scripts/benchmark":
        assert any(all(word in row.name for word in arguments) for row in all_rows())
    elif program == "scripts/test":
        assert (ROOT / program).exists() and set(arguments) <= {"--full", "--gpu"}
    elif arguments[0] == "run":
        assert importlib.util.find_spec(arguments[1])
    else:
        assert program in ("skull-spiel", "scripts/run")
        monkeypatch.setattr(cli, "_import", lambda name: None)
        given = vars(cli._parse(words))
        games = [given["game"]] if given.get("game") else given.get("games")
        for game in games if isinstance(games, list) and "modules" not in given else ():
            assert game.endswith(".jsonl") or as_game(game)


@every_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read(page)):
        place = page.parent / target if target else page
        assert place.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(place), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings
            ]


def test_the_readme_lists_every_page():
    for page in [*PAGES[1:], *DOCS.glob("*.ipynb")]:
        assert f"({page.relative_to(ROOT).as_posix()})" in read(PAGES[0])


@pytest.mark.parametrize("name", FULL_SIZE)
def test_a_games_page_has_the_same_headings_and_the_true_defaults(name):
    text, model = (read(DOCS / "games" / f"{each}.md") for each in (name, "skull_roses"))
    assert re.findall("^## .*", text, re.MULTILINE) == re.findall("^## .*", model, re.MULTILINE)
    header, _, *rows = table_rows(text.partition("## Parameters")[2].partition("\n## ")[0])
    for column, listed in (("Default", name), ("Tiny", f"tiny_{name}")):
        if listed in registry.listings():
            defaults = asdict(registry.listings()[listed].defaults)
            stated = {row[0]: row[header.index(column)] for row in rows[: len(defaults)]}
            stated = {
                key: "" if value in ('""', "empty") else value for key, value in stated.items()
            }
            assert stated == {key: str(value).lower() for key, value in defaults.items()}


def shipped(names):
    """Other tests register their own."""
    return [
        name for name in names if getattr(names[name], "__module__", "").startswith("skull_spiel.")
    ]


def test_every_bot_option_and_solver_is_described():
    pages = "".join(map(read, [DOCS / "matches.md", *(DOCS / "agents").glob("*.md")]))
    for name in shipped(BOTS):
        for word in (name, *BOTS.options(name)):
            assert re.search(rf"[`(,]{word}\b", pages), f"{name}: {word}"
    assert all(f"`{name}`" in read(DOCS / "solving.md") for name in shipped(SOLVERS))


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(path.name for path in DOCS.glob("*.ipynb")))
def test_notebooks_run_on_a_small_budget(name):
    notebook = nbformat.read(DOCS / name, as_version=4)
    assert (DOCS / name).stat().st_size < 200_000
    (first,) = [cell for cell in notebook.cells if "BUDGET = 1.0" in cell.source]
    first.source = first.source.replace("BUDGET = 1.0", "BUDGET = 0.01")
    NotebookClient(notebook, timeout=600).execute(env=environment())
