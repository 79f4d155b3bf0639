"""Runs the rows whose names hold all the given words. Exits with 1 if one is below its floor."""

import argparse
import csv
import importlib
import os
import pkgutil
import platform
import sys
from pathlib import Path

import pyspiel

import skull_spiel
from scripts import benchmarks
from scripts.benchmarks.harness import Row

TARGET_VERDICTS = {None: "", True: "met", False: "short"}


def usual_figures() -> dict[str, float | None]:
    """By row, if it was measured. After a change that makes one better, write its new figure."""
    with Path(__file__).with_name("usual.csv").open(encoding="utf-8") as file:
        return {
            line["row"]: float(line["figure"]) if line["figure"] else None
            for line in csv.DictReader(file)
        }


def all_rows() -> list[Row]:
    names = [found.name for found in pkgutil.iter_modules(benchmarks.__path__)]
    modules = [name for name in names if name not in ("__main__", "harness", "rule_bots")]
    return [
        row
        for name in modules
        for row in importlib.import_module(f"{benchmarks.__name__}.{name}").rows()
    ]


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--list", action="store_true", help="show the rows' names only")
    arguments = parser.parse_args()
    rows = [row for row in all_rows() if all(word in row.name for word in arguments.words)]
    if not rows:
        parser.error("no row has those words; --list shows the rows")
    if arguments.list:
        print(*(row.name for row in rows), sep="\n")
        return 0
    print(
        f"{skull_spiel.backend()} backend, OpenSpiel {pyspiel.__version__}, Python "
        f"{platform.python_version()}, {platform.system()} {platform.machine()}, "
        f"{os.cpu_count()} cores"
    )
    failed, usual = False, usual_figures()
    for row in rows:
        outcome = row.measure()
        floor = None if (figure := usual[row.name]) is None else outcome.floor(figure)
        is_below = floor is not None and outcome.is_below(floor)
        verdict = "FAILED" if is_below else TARGET_VERDICTS[outcome.is_met]
        limit = "no floor yet" if floor is None else f"floor {floor:.3g}"
        print(f"{verdict:<6} {row.name}: {outcome.figures}; {limit}", flush=True)
        failed |= is_below
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
