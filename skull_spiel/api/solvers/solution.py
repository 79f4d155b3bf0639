"""What `solve` returns."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyspiel
from open_spiel.python.policy import Policy

from skull_spiel.algorithms.per_game.skull_roses.rounds import is_covered
from skull_spiel.algorithms.support import files
from skull_spiel.algorithms.support.compiled_game import is_ours
from skull_spiel.algorithms.support.estimates import Estimate
from skull_spiel.algorithms.support.results import Printable


@dataclass(frozen=True, repr=False, eq=False)
class Solution(Printable):
    game: pyspiel.Game
    algorithm: str
    key: str
    policy: Policy
    # Each player's return when all follow the policy.
    value: tuple[float, ...]
    # NashConv over the number of players, as in OpenSpiel. None where the tree cannot be walked.
    exploitability: float | None
    iterations: int
    seconds: float
    setup_seconds: float
    # "iterations", "seconds", "target", "memory", "interrupt" or "finished".
    stopped_by: str
    # Columns: iterations, seconds, exploitability.
    curve: pd.DataFrame
    # Where `value` is sampled, the same with intervals.
    sampled_value: tuple[Estimate, ...] | None = None
    # The share of the policy's own choices that are uniform, as the solver never saw the state.
    unvisited: Estimate | None = None
    # True where the run stopped inside an iteration, so that no count repeats it.
    ends_mid_iteration: bool = False
    # Proven bounds on the game's value for player 0, from a solver that has them.
    bounds: tuple[float, float] | None = None

    def save(self, path: files.PathLike) -> None:
        """Writes the policy, for `load_policy`."""
        self.policy.save(path)

    def plot(self) -> Any:
        """Exploitability by iteration, as Matplotlib axes."""
        from skull_spiel.api.solvers.convergence import plot_convergence

        return plot_convergence([self], scaled=False)

    def to_dict(self) -> dict[str, Any]:
        facts = {**vars(self), "game": str(self.game), "curve": self.curve.to_dict("records")}
        del facts["policy"]
        return facts

    def __str__(self) -> str:
        partial = " and part of another" if self.ends_mid_iteration else ""
        ending = "finished" if self.stopped_by == "finished" else f"stopped by {self.stopped_by}"
        lines = {
            "algorithm": self.algorithm,
            "iterations": f"{self.iterations}{partial} in {self.seconds:.2f} s, "
            f"after {self.setup_seconds:.2f} s of set-up; {ending}",
        }
        if self.key == "observation":
            lines["algorithm"] += ", keyed by observation (no convergence guarantee)"
        if self.sampled_value:
            lines["value (sampled)"] = ", ".join(map(str, self.sampled_value))
        else:
            lines["value"] = ", ".join(f"{value:z.6f}" for value in self.value)
        if self.bounds:
            lines["game value"] = "from {:z.7f} to {:z.7f} for player 0".format(*self.bounds)
        lines["exploitability"] = (
            "not measured: the tree is too large"
            if self.exploitability is None
            else f"{'at most ' * bool(self.bounds)}{self.exploitability:.6g}"
        )
        if self.unvisited:
            lines["unvisited"] = f"{self.unvisited:.1%} of choices in self-play, played uniformly"
        if self.exploitability is None and is_covered(self.game):
            lines["note"] = "this may be far from an equilibrium; the algorithm belief finds one"
        elif self.exploitability is None and is_ours(self.game):
            lines["note"] = "this may be far from an equilibrium; evaluate it for a lower bound"
        return "\n".join([str(self.game), *(f"  {name:<16}{text}" for name, text in lines.items())])
