"""Makes the suite's table or its curves again: `python -m scripts.suite table FOLDER`.

The folder keeps each finished row or run, so a rebuild that was stopped goes on.
"""

import argparse
import json
import math
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyspiel

import skull_spiel
from skull_spiel.algorithms.game_access import limits
from skull_spiel.algorithms.game_access.compiled_game import has_teams
from skull_spiel.algorithms.profiles.figures import exact_histories, proven_value, value_proven_by
from skull_spiel.algorithms.solvers.cfr import SOLVERS
from skull_spiel.algorithms.storage.files import Facts
from skull_spiel.algorithms.trees import building
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.api.shipped import solvable
from skull_spiel.api.suite.suite import CURVES, TABLE
from skull_spiel.system.atomic import atomic_writer

WALKED = (
    *("tiny_skull_roses", "small_skull_roses", "medium_skull_roses", "three_player_skull_roses"),
    *("tiny_truco", "small_truco", "medium_truco", "team_truco"),
    *("tiny_truco_paulista", "medium_truco_paulista"),
    *("tiny_mini_tichu", "small_mini_tichu", "medium_mini_tichu", "team_mini_tichu"),
    *("tiny_hanafuda", "small_hanafuda", "tiny_koi_koi", "tiny_piskvorky"),
)
NAMES = (*WALKED, "large_truco", "skull_roses")
# Each value is proven to this share of the payoff range, or better.
SHARE = 1e-4
LP_SEQUENCES, TEAM_SECONDS = 60_000, 300
DECIMALS, ROUNDING = 9, 1e-9
SEEDS = 3
# Of a curve's points, those are kept that are so many times further than the one before.
THINNING = 1.9


def row(name: str) -> Facts:
    game, nan = pyspiel.load_game(name), math.nan
    with building.keeping_trees({}):
        uniform = skull_spiel.exploitability(game, pyspiel.UniformPolicy())
        infostates, difficulty, method = nan, nan, "certificate"
        if name in WALKED:
            infostates = len(building.whole_tree(game, "the suite").keys)
            difficulty = (
                skull_spiel.solve(game, "dcfr", iterations=100).exploitability or 0
            ) / uniform
            method = "team_" * has_teams(game) + "exploitability"
        low, high = _value(game)
    if high - low > SHARE * (game.max_utility() - game.min_utility()):
        raise RuntimeError(f"the value of {name} is only known to be from {low} to {high}")
    return {
        "players": game.num_players(),
        "infostates": infostates,
        "histories": float(exact_histories(game) or nan),
        "value_low": low,
        "value_high": high,
        "uniform": uniform,
        "difficulty": difficulty,
        "method": method,
    }


def _value(game: pyspiel.Game) -> tuple[float, float]:
    solved = solvable(game)
    if has_teams(game):
        value = skull_spiel.team_value(game, TEAM_SECONDS)
    elif game.num_players() > 2:
        return math.nan, math.nan
    elif solved and solved.value:
        value = solved.value()
    elif histories_within(game, limits.SMALL) and _sequences(game) < LP_SEQUENCES:
        value = value_proven_by(skull_spiel.solve(game, "lp").policy)
    elif solved:
        target = SHARE / 4 * (game.max_utility() - game.min_utility())
        return skull_spiel.solve(game, solved.solver, target=target).bounds or (-math.inf, math.inf)
    else:
        value = proven_value(game)
    return value.low, value.high


def _sequences(game: pyspiel.Game) -> int:
    return building.whole_tree(game, "the suite").sequences


def table(folder: Path) -> pd.DataFrame:
    for name in NAMES:
        if not (path := folder / f"{name}.json").exists():
            text = json.dumps(row(name))
            with atomic_writer(path) as file:
                file.write(text.encode())
    rows = {name: json.loads((folder / f"{name}.json").read_text()) for name in NAMES}
    found = pd.DataFrame.from_dict(rows, "index").rename_axis("name").reset_index()
    # Outwards, which also covers the proofs' own rounding errors.
    low = (found.value_low - ROUNDING).round(DECIMALS)
    high = (found.value_high + ROUNDING).round(DECIMALS)
    return found.assign(value_low=low, value_high=high)


def sweeps() -> Iterator[tuple[tuple[str, ...], list[str], int, int]]:
    """Games, algorithms, iterations and seeds."""
    yield WALKED, [each.name for each in SOLVERS], 1000, 1
    yield ("large_truco",), ["public_cfr"], 300, 1
    yield WALKED, ["external_mccfr"], 10_000, SEEDS
    yield WALKED, ["outcome_mccfr"], 1_000_000, SEEDS
    yield (*WALKED, "skull_roses"), ["ppo"], 50, SEEDS


def curves(folder: Path) -> pd.DataFrame:
    parts = []
    for games, algorithms, iterations, seeds in sweeps():
        result = skull_spiel.experiment(
            games, algorithms, seeds=seeds, iterations=iterations, folder=folder, workers=1
        )
        if result.stopped_by or result.table.error.notna().any():
            raise RuntimeError(f"not every run ended well:\n{result}")
        parts += [
            _thinned(run)
            for _, run in result.table.groupby(["game", "algorithm", "seed"], sort=False)
        ]
    return pd.concat(parts)


def _thinned(run: pd.DataFrame) -> pd.DataFrame:
    kept, counts = [], run.iterations.tolist()
    for count in reversed(counts):
        if not kept or count * THINNING <= kept[-1]:
            kept.append(count)
    return run[run.iterations.isin(kept)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("table", "curves"))
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    make, path, digits = (
        (table, TABLE, None) if arguments.part == "table" else (curves, CURVES, "%.3g")
    )
    text = make(arguments.folder).to_csv(index=False, float_format=digits)
    with atomic_writer(path) as file:
        file.write(text.encode())


if __name__ == "__main__":
    main()
