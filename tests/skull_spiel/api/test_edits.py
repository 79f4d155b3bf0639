"""What was stored for a user's game or solver is never taken for that of an edited one."""

import importlib
import shutil
import sys
from pathlib import Path

import pyspiel
import pytest

import skull_spiel
from skull_spiel.api.shipped import SOLVERS
from skull_spiel.games.jit.fingerprints import fingerprint
from tests.skull_spiel.api.test_games import forget_the_copy, write  # noqa: F401
from tests.support import ROOT

SOLVER = """
import dataclasses, functools, pathlib, numpy as np, skull_spiel, helper
{top}
class Rule:
    is_deterministic = True
    {member}
    def __init__(self, game, seed):
        self.form, self.t = skull_spiel.sequence_form(game), 0
        self.regrets, self.totals = ([np.zeros(n) for n in self.form.sizes] for _ in range(2))
    def match(self, weights):
        return [self.form.strategy(p, each) for p, each in enumerate(weights)]
    def evaluate_and_update_policy(self):
        self.t += 1
        for p in range(2):
            now = self.match(self.regrets)
            self.totals[p] += self.t ** {use} * self.form.reach(p, now[p])
            self.regrets[p] = np.maximum(self.regrets[p] + self.form.regrets(p, now), 0)
    def average_policy(self):
        return self.form.policy(self.match(self.totals))
    def arrays(self):
        return {{"t": np.array([self.t])}}
    def restore(self, saved):
        self.t = int(saved["t"][0])
"""
# In each, X goes from 0 to 2. The power starts late, so that a run's first points do not show it.
EDITS = [
    ("SETTINGS = {'power': X}", "", "SETTINGS['power']"),
    ("powers = np.array([X.0])", "", "powers[0]"),
    ("@dataclasses.dataclass\nclass C:\n    power: int\nconfig = C(X)", "", "config.power"),
    ("def power(*, p=X): return p", "", "power()"),
    ("", "@classmethod\n    def power(cls): return X", "self.power()"),
    ("", "@functools.cached_property\n    def power(self): return X", "self.power"),
    ("", "_power = X", "self._power"),
    ("", "", "helper.power()"),
]


@pytest.fixture
def register(monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setitem(SOLVERS, "mine", None)

    def register(power, top, member, use):
        text = SOLVER.format(top=top, member=member, use=use)
        Path("rule.py").write_text(text.replace("X", power))
        Path("helper.py").write_text(f"def power(): return {power}")
        importlib.invalidate_caches()
        skull_spiel.register_solver("mine", importlib.import_module("rule").Rule)

    def afresh(*arguments):
        forget()
        register(*arguments)

    def forget():
        for name in ("rule", "helper"):
            sys.modules.pop(name, None)

    yield afresh
    forget()


def swept(game, algorithm, folder):
    result = skull_spiel.experiment(game, algorithm, iterations=30, folder=folder, workers=1)
    return result.summary.exploitability[0]


@pytest.mark.parametrize(("top", "member", "use"), EDITS)
def test_an_edited_solver_gets_its_new_curve_and_no_old_checkpoint(register, top, member, use):
    edit = top, member, f"({use} * (self.t > 15))"
    register("0", *edit)
    old = swept("kuhn_poker", "mine", "runs")
    skull_spiel.solve("kuhn_poker", "mine", iterations=2, checkpoint="run.npz")
    register("2", *edit)
    assert swept("kuhn_poker", "mine", "runs") == swept("kuhn_poker", "mine", None) != old
    with pytest.raises(ValueError, match="with other code"):
        skull_spiel.solve("kuhn_poker", "mine", iterations=3, checkpoint="run.npz")


def test_a_solver_whose_data_changed_runs_again(register):
    register("0", "", "", "int(pathlib.Path('power.txt').read_text())")
    Path("power.txt").write_text("0")
    old = swept("kuhn_poker", "mine", "runs")
    Path("power.txt").write_text("2")
    assert swept("kuhn_poker", "mine", "runs") == swept("kuhn_poker", "mine", None) != old


def kuhn(*edit):
    skull_spiel.register_game(write(*edit))
    return pyspiel.load_game("example_kuhn")


@pytest.mark.parametrize("edit", [("ANTE = 1", "ANTE = 3"), ('"J", "Q"', '"Jack", "Queen"')])
@pytest.mark.slow
def test_an_edited_game_refuses_its_old_files_and_a_comment_changes_nothing(edit):
    old = skull_spiel.solve(game := kuhn(), iterations=20, checkpoint="run.npz")
    old.save("policy.npz")
    swept(game, "cfr", "runs")
    game = kuhn("PLAYERS = 2", "# A comment.\nPLAYERS = 2")
    assert skull_spiel.solve(game, iterations=30, checkpoint="run.npz").iterations == 30
    measured = skull_spiel.exploitability(game, skull_spiel.load_policy("policy.npz"))
    assert measured == old.exploitability
    swept(game, "cfr", "runs")
    assert len(list(Path("runs").iterdir())) == 1
    game = kuhn(*edit)
    with pytest.raises(ValueError, match="whose rules are not those"):
        skull_spiel.solve(game, iterations=40, checkpoint="run.npz")
    with pytest.raises(ValueError, match="whose rules are not those"):
        skull_spiel.load_policy("policy.npz")
    with pytest.raises(ValueError, match="was made for"):
        skull_spiel.exploitability(game, old.policy)
    assert swept(game, "cfr", "runs") == swept(game, "cfr", None)
    assert len(list(Path("runs").iterdir())) == 2


def test_files_from_before_the_fingerprint_still_open():
    efg = pyspiel.load_efg_game(pyspiel.get_kuhn_poker_efg_data())
    for name, game in ("outside", kuhn()), ("efg", efg):
        path = shutil.copy(ROOT / f"tests/fixtures/policy_{name}_v1.npz", ".")
        assert skull_spiel.exploitability(game, skull_spiel.load_policy(path, game)) < 0.1


def test_a_fingerprint_leaves_an_open_file_as_it_is():
    with open("log.txt", "w") as log:
        found = fingerprint(lambda: log.write("hello"))
        assert log.write("still open") == 10
    assert not found.is_whole
