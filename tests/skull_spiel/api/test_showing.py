"""How results look, at a prompt and in a notebook."""

import io
import pickle
import re

import nbformat
import numpy as np
import pandas as pd
import pyspiel
import pytest
from nbclient import NotebookClient

import skull_spiel
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.reporting.tables import Table
from skull_spiel.api.comparing.compare import MEANINGS
from tests.support import environment


def test_a_policys_table_shows_no_nan_or_exponent_and_keeps_them():
    table = skull_spiel.solve("tiny_skull_roses", iterations=200).policy.table(reach=True)
    assert re.search(r"NaN.*\de-\d", repr(pd.DataFrame(table)), re.DOTALL)
    assert not re.search(r"NaN|\de[-+]\d", repr(table) + table._repr_html_())
    assert table.isna().any(axis=None) and set(table.dtypes) == {np.dtype(float)}
    assert f"{table.reach.iloc[2]:.3f}" in repr(table)
    assert f"{len(table):,} rows" in table._repr_html_()
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(table)), table)


def test_small_numbers_keep_their_digits_and_text_stays_text():
    table = Table({"reach": [1.234e-5, 5e-7], "note": ["<b>", "a"], "n": [1, 2]})
    assert repr(table).split() == [
        "reach",
        "note",
        "n",
        "0",
        "0.0000123",
        "<b>",
        "1",
        "1",
        "0.0000005",
        "a",
        "2",
    ]
    assert "&lt;b&gt;" in table._repr_html_()
    assert "Empty" in repr(table.iloc[:0])
    with pd.option_context("display.float_format", "{:.1e}".format):
        assert "1.2e-05" in repr(table)


@pytest.mark.slow
def test_a_comparison_fits_the_page_and_explains_its_columns():
    table = skull_spiel.compare(["kuhn_poker", "tiny_truco"], random_games=20, search_games=1)
    assert [name for name in table if not name.endswith(("_low", "_high"))] == [*MEANINGS, "par"]
    assert max(map(len, repr(table).splitlines())) <= 100
    for name, meaning in MEANINGS.items():
        assert f"{name}: {meaning}" in repr(table)
    assert "-0.056 [-0.056, -0.056]" in repr(table) and "96,611 " in repr(table)
    assert table._repr_html_().count("<table") > 3 and "nodes in the tree" in table._repr_html_()
    assert "nodes in the tree" not in repr(table[["length"]])
    assert "34,950" in repr(table) and "34950" in repr(table.T)


@pytest.mark.parametrize(
    "name",
    ["truco", "truco(players=4)", "kuhn_poker", "misere(game=tiny_piskvorky(surface=plane))"],
)
def test_a_title_leaves_out_the_defaults(name):
    assert short_name(str(pyspiel.load_game(name))) == name


def test_matches_have_short_titles_and_keep_the_whole_string():
    result = skull_spiel.tournament("tiny_truco", {"a": "random", "b": "random"}, games=2)
    assert str(result).startswith("tiny_truco, with") and "tiny_truco:" in result._repr_html_()
    assert str(result.matches[0]).startswith("a against b in tiny_truco, with")
    assert result.game == result.matches[0].game == str(pyspiel.load_game("tiny_truco"))


@pytest.mark.slow
def test_a_plot_shows_as_one_picture_and_a_bar_leaves_no_text():
    cells = {
        "import skull_spiel\nrun = skull_spiel.solve('kuhn_poker', iterations=9)": None,
        "runs = skull_spiel.experiment(['kuhn_poker'], ['cfr'], iterations=9, workers=1)": None,
        "run.plot()": 1,
        "axes = skull_spiel.plot_convergence([run])": 1,
        "axes": 1,
        "runs.plot()": 1,
        "runs.plot().set_dpi(40)": 1,
        "skull_spiel.solve('kuhn_poker', 'cfr', seconds=2);": 0,
    }
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(notebook, timeout=600).execute(env=environment())
    for cell, pictures in zip(notebook.cells, cells.values(), strict=True):
        # A finished bar is an output with no data: test_browser.py sees that it is gone.
        shown = [each for each in cell.outputs if each.get("data") != {}]
        if pictures is not None:
            assert ["image/png" in each.get("data", ()) for each in shown] == [True] * pictures


def drawn(figure):
    figure.savefig(io.BytesIO(), format="png")
    assert figure.get_figwidth() * figure.dpi <= 848
    return figure


def test_an_exact_solution_and_any_label_are_drawn():
    drawn(skull_spiel.solve("kuhn_poker", "lp").plot().figure)
    drawn(skull_spiel.plot_convergence({"$a^$": [(1, 0.5), (2, 0.3)]}).figure)


def test_every_line_has_its_own_look_and_label():
    runs = [skull_spiel.solve("kuhn_poker", "cfr", iterations=3)] * 12
    lines = skull_spiel.plot_convergence(runs).lines
    assert len({(line.get_color(), line.get_linestyle()) for line in lines}) == 12
    assert len({line.get_label() for line in lines}) == 12


def test_results_fit_a_hundred_characters():
    games, bots = ["kuhn_poker", "leduc_poker", "tiny_truco"], dict.fromkeys("abcdef", "random")
    policy = skull_spiel.solve("tiny_hanafuda", iterations=2).policy
    swept = skull_spiel.experiment(games, ["cfr", "dcfr"], iterations=2, seeds=2, workers=1)
    drawn(swept.plot())
    for shown in (
        skull_spiel.match("kuhn_poker", ["random", "random"], games=20).table,
        skull_spiel.tournament("kuhn_poker", bots, games=20),
        skull_spiel.solve("kuhn_poker", "lp").policy.table(values=True, reach=True),
        swept,
    ):
        assert max(map(len, repr(shown).splitlines())) <= 100 and "..." not in repr(shown)
    assert {*policy.table()._cells()} <= {*policy.table()}
