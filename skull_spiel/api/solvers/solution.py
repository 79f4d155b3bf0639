"""What `solve` returns."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd
import pyspiel

from skull_spiel.algorithms.game_access.compiled_game import has_teams, is_ours
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.reporting import plots
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.statistics.estimates import Estimate
from skull_spiel.algorithms.storage.exports import Exportable
from skull_spiel.algorithms.storage.files import Facts
from skull_spiel.api.evaluation.teams import in_words
from skull_spiel.api.shipped import certifier_for, solvable
from skull_spiel.system.atomic import PathLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@pickled_by_name
@dataclass(frozen=True, repr=False, eq=False)
class Solution(Exportable):
    """A solver's policy, and what it is worth. `to_csv` writes the curve.

    Attributes:
        game: The game that was solved.
        algorithm: The solver's spec, with the options that are not at their defaults.
        key: What the policy tells states apart by: `"information_state"`, `"observation"` or an
            abstraction's name.
        policy: An OpenSpiel `Policy`, for all players.
        value: Each player's return when all follow the policy. None if Ctrl-C or a lack of memory
            stopped the measuring.
        exploitability: NashConv over the number of players, as in OpenSpiel. Where `value`
            is sampled, it is `certificate`'s upper bound, or else None.
        iterations: How many are complete, those of a checkpoint included.
        seconds: The time that they took, with the measuring of the curve.
        setup_seconds: The time before the first: compiling, and walking the tree.
        stopped_by: `"iterations"`, `"seconds"`, `"target"`, `"memory"`, `"interrupt"`,
            `"callback"` or `"finished"`.
        curve: A DataFrame with the columns `iterations`, `seconds` and `exploitability`.
        sampled_value: Where the tree cannot be walked, `value` with 95% intervals.
        unvisited: The share of the policy's choices in self-play that are uniform, because a
            sampling solver never met the state.
        ends_mid_iteration: True where the run stopped inside an iteration, so that no count
            repeats it.
        bounds: Proven bounds on the game's value for player 0, from a solver that has them.
        scores: Where `ppo` has no curve, a DataFrame of its sampled mean return against its own
            earlier versions: `iterations`, `against_start`, and `against_half`, the version with
            half as many. They show learning, and say nothing of exploitability.
        note: What else the solver has to say of this result.
        team_exploitability: In a team game, what `team_exploitability` proves in three seconds.
            There `exploitability` is what one seat gains while its partners keep to the policy.
    """

    game: pyspiel.Game
    algorithm: str
    key: str
    policy: BatchedPolicy
    value: tuple[float, ...] | None
    exploitability: float | None
    iterations: int
    seconds: float
    setup_seconds: float
    stopped_by: str
    curve: pd.DataFrame
    sampled_value: tuple[Estimate, ...] | None = None
    unvisited: Estimate | None = None
    ends_mid_iteration: bool = False
    bounds: tuple[float, float] | None = None
    scores: pd.DataFrame | None = None
    note: str | None = None
    team_exploitability: Estimate | None = None
    UNWRITTEN = ("policy",)

    def save(self, path: PathLike) -> None:
        """Writes the policy, for `load_policy`.

        Args:
            path: The file, which is replaced only once the new one is whole.
        """
        self.policy.save(path)

    def plot(self) -> "Axes":
        """Draws exploitability by iteration, or else `scores`.

        Returns:
            The Matplotlib axes.
        """
        title = f"{short_name(self.game)}, {self.algorithm}"
        if self.scores is not None:
            return plots.shown_once(plots.plot_scores(title, self.scores))
        line = {title: [curve_of(self, "iterations")]}
        return plots.shown_once(
            plots.plot_curves(
                {"": line}, "iterations", plots.measure_name(has_teams(self.game))
            ).axes[0]
        )

    def to_dict(self) -> Facts:
        facts = super().to_dict().items()
        return {
            name: fact
            for name, fact in facts
            if fact or name not in ("scores", "note", "team_exploitability")
        }

    def _csv(self) -> pd.DataFrame:
        return self.curve

    def __str__(self) -> str:
        partial = " and part of another" if self.ends_mid_iteration else ""
        ending = "finished" if self.stopped_by == "finished" else f"stopped by {self.stopped_by}"
        lines = {
            "algorithm": self.algorithm,
            "iterations": f"{self.iterations}{partial} in {self.seconds:.2f} s, "
            f"after {self.setup_seconds:.2f} s of set-up; {ending}",
        }
        if self.key != "information_state":
            lines["algorithm"] += f", keyed by {self.key} (no convergence guarantee)"
        if self.sampled_value:
            lines["value (sampled)"] = ", ".join(map(str, self.sampled_value))
        elif self.value is not None:
            lines["value"] = ", ".join(f"{value:z.6f}" for value in self.value)
        if self.bounds:
            lines["game value"] = "from {:z.7f} to {:z.7f} for player 0".format(*self.bounds)
        certifier = certifier_for(self.game) if self.bounds else None
        is_bound = bool(self.bounds or self.sampled_value) and not (
            certifier and certifier.is_exact
        )
        lines["exploitability"] = (
            f"not measured: {'the tree is too large' if self.value else 'the run was stopped'}"
            if self.exploitability is None
            else f"{'at most ' * is_bound}{self.exploitability:.6g}"
        )
        if self.exploitability is not None and has_teams(self.game):
            lines["exploitability"] += " for one seat that deviates alone"
        if self.team_exploitability:
            lines["exploitability"] += f"\n{'':18}{in_words(self.team_exploitability)}"
        if self.unvisited:
            lines["unvisited"] = f"{self.unvisited:.1%} of choices in self-play, played uniformly"
        if self.note:
            lines["note"] = self.note.replace("; ", f"\n{'':18}")
        elif self.sampled_value and is_ours(self.game):
            lines["note"] = f"\n{'':18}".join(self._advice())
        rows = (f"  {name:<16}{text}" for name, text in lines.items())
        return "\n".join([short_name(self.game), *rows])

    def _advice(self) -> Iterator[str]:
        """For a policy of one of our games that could not be walked."""
        if self.exploitability is None:
            yield "this may be far from an equilibrium"
            yield "evaluate it for a lower bound on its exploitability"
        if solved := solvable(self.game):
            yield f"the algorithm {solved.solver} solves this game"
            if solved.bot:
                yield f"the bot {solved.bot} ships with the package, and plays its solution"
        if not self.algorithm.startswith("ppo"):
            yield "the algorithm ppo trains a network, which also plays states that it never met"


def curve_of(solution: Solution, by: str) -> plots.Curve:
    if solution.curve.empty:
        cause = "is too large to measure" if solution.value else "was stopped unmeasured"
        raise ValueError(f"{solution.game} {cause}, so there is no curve")
    return solution.curve[by].to_numpy(float), solution.curve["exploitability"].to_numpy()
