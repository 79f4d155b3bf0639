"""The commands `solve`, `evaluate` and `experiment`."""

import argparse
import warnings
from collections.abc import Callable
from typing import Any

import skull_spiel
from skull_spiel.algorithms.support.specs import whole_number
from skull_spiel.algorithms.support.stopping import INTERRUPT, warn_stopped
from skull_spiel.cli.output import (
    FAILED,
    add_command,
    add_seed,
    check_outputs,
    cluster,
    complain,
    load,
    report,
    save_plot,
)
from skull_spiel.openspiel.quiet import quiet_openspiel


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "solve", solve)
    parser.add_argument("game", metavar="GAME")
    parser.add_argument(
        "--algorithm", help="a spec, such as dcfr(alpha=2); see `list`. Default: one that fits"
    )
    parser.add_argument(
        "--iterations", type=whole_number, help="stop after this many, resumed ones included"
    )
    parser.add_argument("--seconds", type=float, help="stop after this long")
    parser.add_argument("--target", type=float, help="stop at this exploitability")
    parser.add_argument("--key", help="information_state, or observation for sampling solvers")
    parser.add_argument("--memory-mb", type=float, help="default: three quarters of what is free")
    add_seed(parser)
    parser.add_argument("--checkpoint", metavar="FILE", help="keep progress here, and resume it")
    parser.add_argument("--output", metavar="FILE", help="save the policy")
    parser.add_argument("--plot", metavar="FILE", help="save the convergence plot (png, svg, pdf)")

    parser = add_command(commands, "evaluate", evaluate)
    parser.add_argument("policy", metavar="POLICY", help="a file from `solve --output`")
    parser.add_argument("--game", help="needed only where the file cannot rebuild its game")
    parser.add_argument("--iterations", type=whole_number, help="for the lower bound")
    parser.add_argument("--seconds", type=float, help="for the lower bound; default: 10")
    parser.add_argument("--response", help="for the lower bound: tabular or ppo")
    add_seed(parser)

    parser = add_command(commands, "experiment", experiment)
    parser.add_argument("games", metavar="GAME", nargs="+")
    parser.add_argument(
        "--algorithms",
        metavar="SPEC",
        nargs="+",
        action="extend",
        help="such as cfr_plus 'dcfr(alpha=2)'; default: every solver",
    )
    parser.add_argument(
        "--seeds",
        type=whole_number,
        nargs="+",
        default=[1],
        help="how many, counting from 0, or two or more seeds; default: 1",
    )
    parser.add_argument("--iterations", type=whole_number, help="stop each run after this many")
    parser.add_argument("--seconds", type=float, help="stop each run after this long")
    parser.add_argument("--folder", help="keep each finished run here, and resume from them")
    parser.add_argument(
        "--workers", type=whole_number, help="default: all cores, if the work is long"
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    parser.add_argument("--output", metavar="FILE", help="write the curves as .csv or .json")
    parser.add_argument("--plot", metavar="FILE", help="save the plot (png, svg, pdf)")
    parser.add_argument(
        "--by", choices=("iterations", "seconds"), default="iterations", help="the plot's axis"
    )


def solve(arguments: argparse.Namespace) -> int:
    """Compute an equilibrium policy, its value and its exploitability."""
    from skull_spiel.api.solvers.run import MEMORY, Limits
    from skull_spiel.api.solvers.solve import Request

    game = load(arguments.game)
    check_outputs(arguments.output, arguments.checkpoint, plot=arguments.plot)
    limits = Limits(arguments.iterations, arguments.seconds, arguments.target)
    options = {
        name: getattr(arguments, name) for name in ("key", "seed", "checkpoint", "memory_mb")
    }
    must_save = arguments.output is not None
    solution = Request(game, arguments.algorithm, limits, **options, must_save=must_save).solve()
    was_interrupted = solution.stopped_by == INTERRUPT
    if was_interrupted and not (solution.iterations or solution.ends_mid_iteration):
        raise KeyboardInterrupt  # the uniform policy must not replace an earlier run's file
    failures = _write(arguments.output, solution.save)
    if not solution.curve.empty:
        failures += _write(arguments.plot, lambda path: save_plot(solution.plot().figure, path))

    backend = skull_spiel.backend()
    text = f"{solution}\n  {'backend':<16}{backend}"
    for failure in failures:
        complain(failure)
    if arguments.plot and solution.curve.empty:
        complain("no plot was saved: exploitability was not measured, so there is no curve")
    if solution.stopped_by in (INTERRUPT, MEMORY):
        warn_stopped("solve", solution.stopped_by, f"{solution.iterations:,} iterations")
    report(arguments, text, {**solution.to_dict(), "backend": backend})
    if was_interrupted:
        raise KeyboardInterrupt
    return FAILED if failures else 0


def _write(path: str | None, write: Callable[[str], None]) -> list[str]:
    """Returns what went wrong, as one file's failure must not cost the other, or the figures."""
    try:
        if path is not None:
            try:
                write(path)
            except KeyboardInterrupt:  # the work is done, so only a second Ctrl-C gives it up
                write(path)
    except Exception as error:
        return [f"{path} was not saved: {error}"]
    return []


def evaluate(arguments: argparse.Namespace) -> None:
    """Give a saved policy's exploitability: exact if the tree fits, or else a lower bound."""
    from skull_spiel.algorithms.evaluation.certifiers import certifier_for, is_exact
    from skull_spiel.algorithms.solvers.solver import TooLargeError
    from skull_spiel.algorithms.support.game_strings import short_name
    from skull_spiel.api.evaluation.exact import is_certified

    with quiet_openspiel():
        policy = skull_spiel.load_policy(arguments.policy, arguments.game)
    game, title = policy.game, short_name(policy.game)
    if is_certified(game, policy) and not is_exact(certifier_for(game)):
        bounds = skull_spiel.certificate(game, policy)
        facts = {"game": str(game), "exact": False, "exploitability": bounds.high, "proven": bounds}
        proven = f"at most {bounds.high:.8g}, and at least {bounds.low:.8g} (proven round by round)"
        report(arguments, f"{title}\nExploitability: {proven}", facts)
        return
    try:
        exact = skull_spiel.exploitability(game, policy)
    except TooLargeError:
        options = {name: getattr(arguments, name) for name in ("iterations", "seconds", "seed")}
        options["response"] = arguments.response
        bound = skull_spiel.exploitability_lower_bound(game, policy, **options)
        facts = {"game": str(game), "exact": False, "lower_bound": bound}
        report(arguments, f"{title}\n{bound}", facts)
        if bound.stopped_by:
            raise KeyboardInterrupt from None
    else:
        facts = {"game": str(game), "exact": True, "exploitability": exact}
        report(arguments, f"{title}\nExploitability: {exact:.6g} (exact)", facts)


def experiment(arguments: argparse.Namespace) -> int:
    """Run several solvers on several games and seeds, and compare their exploitability."""
    from skull_spiel.algorithms.support.jobs import WorkerError
    from skull_spiel.api.matches.exports import write_json
    from skull_spiel.api.shipped import SOLVERS

    for game in arguments.games:
        load(game)  # here OpenSpiel does not print its error as well
    output, seeds = arguments.output, arguments.seeds
    check_outputs(output, plot=arguments.plot)
    if output and not output.lower().endswith((".csv", ".json")):
        raise ValueError("--output must end in .csv or .json")
    names = "iterations", "seconds", "folder", "workers"
    try:
        with cluster(arguments.scheduler) as client, warnings.catch_warnings():
            # The result says so itself, once it is saved.
            warnings.filterwarnings("ignore", "experiment was stopped by")
            result = skull_spiel.experiment(
                arguments.games,
                arguments.algorithms or list(SOLVERS),
                seeds=seeds if seeds[1:] else seeds[0],
                executor=client,
                **{name: getattr(arguments, name) for name in names},
            )
    except WorkerError as error:
        complain(error)
        return FAILED
    if result.table.empty:
        raise KeyboardInterrupt  # an empty table must not replace an earlier sweep's file
    is_csv = output and output.lower().endswith(".csv")
    failures = _write(
        output, result.to_csv if is_csv else lambda path: write_json(path, result.to_dict())
    )
    failures += _write(arguments.plot, lambda path: save_plot(result.plot(arguments.by), path))
    for failure in failures:
        complain(failure)
    report(arguments, result, result.to_dict())
    if result.stopped_by:
        raise KeyboardInterrupt
    return FAILED if failures or result.table.error.notna().all() else 0
