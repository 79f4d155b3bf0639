"""What a check found."""

from dataclasses import dataclass

import pyspiel

from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.reporting.results import Printable, pickled_by_name

PROMISES = {
    1: "sound rules",
    2: "information states",
    3: "information-state tensor",
    4: "observation",
    5: "resampling",
    6: "round trips and errors",
    7: "public view",
}


@pickled_by_name
@dataclass(frozen=True)
class Fault:
    """A broken promise. `replay(game, fault.history)` gives the state that shows it.

    Attributes:
        promise: Its number in the manual's list of what every game promises.
        message: What is wrong.
        history: The actions that lead to the state.
        other_history: Where the fault is a disagreement between two states, the other one.
    """

    promise: int
    message: str
    history: tuple[int, ...]
    other_history: tuple[int, ...] | None = None

    def __str__(self) -> str:
        other = "" if self.other_history is None else f" (compared with {list(self.other_history)})"
        return f"{PROMISES[self.promise]}: {self.message}, after {list(self.history)}{other}"


@pickled_by_name
@dataclass(frozen=True, repr=False)
class CheckReport(Printable):
    """What `check` found. `ok` is true if it found no fault.

    Attributes:
        game: The game string.
        histories: How many histories were looked at.
        whole_tree: Whether that was all of them, and not a seeded sample.
        faults: The first example of each kind of fault.
        not_offered: The features that the game lacks, which were not checked.
        stopped_by: `"interrupt"` if Ctrl-C cut the check short, and otherwise None.
        indexes_unchecked: True for a game of your own under `SKULL_SPIEL_DEBUG=0`, where a rule
            that reads past the end of an array can pass.
    """

    game: str
    histories: int
    whole_tree: bool
    faults: tuple[Fault, ...]
    not_offered: tuple[str, ...]
    stopped_by: str | None = None
    indexes_unchecked: bool = False

    @property
    def ok(self) -> bool:
        return not self.faults

    def __str__(self) -> str:
        extent = "all {:,} histories" if self.whole_tree else "{:,} sampled histories"
        verdict = "ok" if self.ok else "FAILED"
        if self.stopped_by:
            verdict, extent = "no fault so far" if self.ok else verdict, "{:,} histories"
            extent += f" (stopped by {self.stopped_by})"
        return "\n".join(
            [
                f"{short_name(self.game)}: {verdict} on {extent.format(self.histories)}",
                *(f"  fault in {fault}" for fault in self.faults),
                *(f"  {feature}: not offered" for feature in self.not_offered),
                *["  array indexes: not checked, as SKULL_SPIEL_DEBUG=0"] * self.indexes_unchecked,
            ]
        )


class Findings:
    """Keeps the first example of each kind of fault."""

    def __init__(self) -> None:
        self.faults: dict[str, Fault] = {}
        self.not_offered: list[str] = []

    def expect(
        self,
        holds: object,
        promise: int,
        fault: str,
        state: pyspiel.State,
        other_history: tuple[int, ...] | None = None,
    ) -> bool:
        if not holds and fault not in self.faults:
            self.faults[fault] = Fault(promise, fault, tuple(state.history()), other_history)
        return bool(holds)

    def offers(self, feature: str, is_offered: bool) -> bool:
        if not is_offered and feature not in self.not_offered:
            self.not_offered.append(feature)
        return is_offered


class Agreement:
    """The rule that states with the same key have the same value."""

    def __init__(self, findings: Findings, promise: int, fault: str) -> None:
        self._findings, self._promise, self._fault = findings, promise, fault
        self._seen: dict[int, tuple[int, tuple[int, ...]]] = {}

    def add(
        self, key: object, value: object, state: pyspiel.State, history: tuple[int, ...]
    ) -> None:
        # Hashes go through `repr`, as Python gives some small integers the same hash.
        fingerprint = hash(value if isinstance(value, str) else repr(value))
        first, where = self._seen.setdefault(hash(key), (fingerprint, history))
        self._findings.expect(first == fingerprint, self._promise, self._fault, state, where)
