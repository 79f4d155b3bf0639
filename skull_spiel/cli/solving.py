"""The commands `solve`, `evaluate` and `experiment`."""

import argparse
import re

import skull_spiel
from skull_spiel.algorithms.arguments.specs import split_specs, whole_number
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.cli import output
from skull_spiel.cli.output import Commands, add_command, add_seed, given, report, save, save_plot
from skull_spiel.system.quiet import quiet_openspiel
from skull_spiel.system.stopping import INTERRUPT


def add_commands(commands: Commands) -> None:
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
    parser.add_argument(
        "--key", help="for sampling solvers: information_state, observation or an abstraction"
    )
    parser.add_argument("--memory-mb", type=float, help="default: three quarters of what is free")
    add_seed(parser)
    parser.add_argument("--checkpoint", metavar="FILE", help="keep progress here, and resume it")
    parser.add_argument("--output", metavar="FILE", help="save the policy")
    parser.add_argument("--plot", metavar="FILE", help="save the convergence plot (png, svg, pdf)")

    parser = add_command(commands, "evaluate", evaluate)
    parser.add_argument("policy", metavar="POLICY", help="a file from `solve --output`")
    parser.add_argument("--game", help="needed only where the file cannot rebuild its game")
    parser.add_argument("--iterations", type=whole_number, help="for the lower bound")
    parser.add_argument(
        "--seconds",
        type=float,
        help="for the lower bound, in place of a count; or for a team's figure",
    )
    parser.add_argument(
        "--one-seat", action="store_true", help="for the lower bound: partners do not respond"
    )
    parser.add_argument("--response", help="for the lower bound: tabular, search or ppo")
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
        nargs="+",
        default=["1"],
        help="how many, counting from 0, or two or more seeds; default: 1",
    )
    parser.add_argument("--iterations", type=whole_number, help="stop each run after this many")
    parser.add_argument("--seconds", type=float, help="stop each run after this long")
    parser.add_argument("--folder", help="keep each finished run here, and resume from them")
    output.add_workers(parser)
    parser.add_argument("--output", metavar="FILE", help="write the curves as .csv or .json")
    parser.add_argument("--plot", metavar="FILE", help="save the plot (png, svg, pdf)")
    parser.add_argument("--baselines", action="store_true", help="draw the suite's curves behind")
    parser.add_argument(
        "--by", type=output.word, choices=("iterations", "seconds"), default="iterations"
    )


def solve(arguments: argparse.Namespace) -> int:
    """Compute an equilibrium policy, its value and its exploitability."""
    from skull_spiel.algorithms.solvers.foreign import ForeignSolver
    from skull_spiel.algorithms.solvers.run import Limits, Run
    from skull_spiel.api.solvers.solve import run_solver

    game = output.load(arguments.game)
    output.check_outputs(arguments.output, arguments.checkpoint, plot=arguments.plot)
    limits = Limits(arguments.iterations, arguments.seconds, arguments.target)
    options = given(arguments, "key", "seed", "checkpoint", "memory_mb")

    def require_savable(run: Run) -> None:
        if arguments.output and isinstance(run.solver, ForeignSolver) and not run.solver.can_save():
            raise ValueError(
                f"{run.algorithm.name} cannot list its states in a game as large as {game}, so "
                "its policy cannot be saved. In one of our games, that of outcome_mccfr can."
            )

    solution = run_solver(game, arguments.algorithm, limits, require_savable, **options)
    if solution.stopped_by == INTERRUPT and not (
        solution.iterations or solution.ends_mid_iteration
    ):
        raise KeyboardInterrupt  # the uniform policy must not replace an earlier run's file
    is_saved = save(arguments.output, solution.save)
    if not solution.curve.empty or solution.scores is not None:
        is_saved &= save(arguments.plot, lambda path: save_plot(solution.plot().figure, path))
    elif arguments.plot:
        output.complain("no plot was saved: exploitability was not measured, so there is no curve")
    backend = skull_spiel.backend()
    text = f"{solution}\n  {'backend':<16}{backend}"
    report(arguments, text, {**solution.to_dict(), "backend": backend})
    return output.status(solution.stopped_by, is_saved)


def evaluate(arguments: argparse.Namespace) -> int:
    """Give a saved policy's exploitability: exact if the tree fits, or else a lower bound."""
    from skull_spiel.algorithms.game_access.compiled_game import has_teams
    from skull_spiel.algorithms.trees.building import TooLargeError
    from skull_spiel.api.evaluation.exact import certifier_in_use
    from skull_spiel.api.evaluation.teams import QUICK_SECONDS, in_words

    with quiet_openspiel():
        policy = skull_spiel.load_policy(arguments.policy, arguments.game)
    game, title = policy.game, short_name(policy.game)
    if (certifier := certifier_in_use(policy)) and not certifier.is_exact:
        bounds = certifier.bounds(policy)
        facts = {"game": str(game), "exact": False, "exploitability": bounds.high, "proven": bounds}
        proven = f"at most {bounds.high:.8g}, and at least {bounds.low:.8g} (proven)"
        report(arguments, f"{title}\nExploitability: {proven}", facts)
        return 0
    try:
        exact = skull_spiel.exploitability(game, policy)
    except TooLargeError:
        options = given(arguments, "iterations", "seconds", "seed", "response")
        bound = skull_spiel.exploitability_lower_bound(
            game, policy, teams=not arguments.one_seat, **options
        )
        facts = {"game": str(game), "exact": False, "lower_bound": bound}
        report(arguments, f"{title}\n{bound}", facts)
        return output.status(bound.stopped_by)
    facts = {"game": str(game), "exact": True, "exploitability": exact}
    text = f"{title}\nExploitability: {exact:.6g} (exact)"
    if has_teams(game):
        seconds = arguments.seconds or QUICK_SECONDS
        facts["team_exploitability"] = team = skull_spiel.team_exploitability(game, policy, seconds)
        text += f" for one seat that deviates alone\n{'':16}{in_words(team)}"
    report(arguments, text, facts)
    return 0


def experiment(arguments: argparse.Namespace) -> int:
    """Run several solvers on several games and seeds, and compare their exploitability."""
    from skull_spiel.api.shipped import SOLVERS

    games, seeds = split_specs(",".join(arguments.games)), _read_seeds(arguments.seeds)
    for game in games:
        output.load(game)  # here OpenSpiel does not print its error as well
    algorithms = split_specs(",".join(arguments.algorithms or SOLVERS))
    output.check_outputs(arguments.output, plot=arguments.plot)
    is_csv = output.is_csv(arguments.output)
    options = given(arguments, "iterations", "seconds", "folder", "workers")
    with output.cluster(arguments.scheduler) as client:
        result = skull_spiel.experiment(games, algorithms, seeds=seeds, executor=client, **options)
    if result.table.empty:
        raise KeyboardInterrupt  # an empty table must not replace an earlier sweep's file
    is_saved = save(arguments.output, result.to_csv if is_csv else result.to_json)
    is_saved &= save(
        arguments.plot, lambda path: save_plot(result.plot(arguments.by, arguments.baselines), path)
    )
    report(arguments, result)
    return output.status(result.stopped_by, is_saved and result.table.error.isna().any())


def _read_seeds(words: list[str]) -> int | list[int]:
    """One number is how many. Several are the seeds themselves."""
    for word in words:
        if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", word):
            one, several = word.replace(",", ""), word.replace(",", " ")
            raise ValueError(
                f"--seeds {word} may be one number or several: write {one} or {several}"
            )
    seeds = list(map(whole_number, " ".join(words).replace(",", " ").split()))
    return seeds[0] if len(seeds) == 1 else seeds
