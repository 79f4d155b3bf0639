"""`lookahead`."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyspiel
from numpy.typing import ArrayLike

from skull_spiel.algorithms.arguments.checks import as_count, as_floats
from skull_spiel.algorithms.game_access.compiled_game import engine_if_ours
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.lookahead.following import NO_DEPTH, Horizon
from skull_spiel.algorithms.lookahead.leaves import NO_HAND
from skull_spiel.algorithms.lookahead.policy import FromRootPolicy
from skull_spiel.algorithms.lookahead.roots import roots_at
from skull_spiel.algorithms.lookahead.solving import LeafValues, Ready
from skull_spiel.algorithms.lookahead.tree import Walked
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.policies.rows import Rows
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.reporting.progress import LongCall
from skull_spiel.algorithms.solvers.cfr import SOLVERS
from skull_spiel.algorithms.solvers.regret_matching import Rule
from skull_spiel.api import shipped
from skull_spiel.api.subgames import require_subgame_at
from skull_spiel.games.core.contract import Array
from skull_spiel.system.stopping import keyboard_interrupts


@dataclass(frozen=True, eq=False)
class Leaf:
    """A public state at which a lookahead ends before the game does."""

    _walked: Walked = field(repr=False)
    number: int

    @property
    def state(self) -> pyspiel.State:
        """One of its histories."""
        walked = self._walked
        return walked.roots.state(walked.leaf_roots[self.number], walked.leaf_moves[self.number])

    @property
    def hands(self) -> list[list[str]]:
        """For each player, as in `lookahead(leaf.state).hands`."""
        by_player = self._walked.leaves.hands[:, self.number].tolist()
        return [[self._walked.names[hand] for hand in own if hand != NO_HAND] for own in by_player]


@dataclass(frozen=True, eq=False, repr=False)
class LookaheadResult:
    """What `Lookahead.solve` returns. All is that of the average strategy.

    Attributes:
        values: For each player, an array of each hand's expected return. A hand with a range of 0
            gets that of its best response. One that the others' ranges rule out gets 0.
        value: Each player's expected return over all their hands.
        leaf_ranges: The ranges at the leaves, as `leaf_values` gets them.
        iterations: How many are complete.
        stopped_by: `"interrupt"` if Ctrl-C cut it short.
    """

    values: list[Array]
    value: tuple[float, ...]
    leaf_ranges: Array
    iterations: int
    stopped_by: str | None
    _make_policy: Callable[[], BatchedPolicy]

    @functools.cached_property
    def policy(self) -> BatchedPolicy:
        """An OpenSpiel `Policy` of the whole game. Outside the lookahead it is uniform.

        That of a round, hand or trick plays it from these hands, whatever went before.
        """
        return self._make_policy()

    def __repr__(self) -> str:
        value = ", ".join(f"{each:z.6f}" for each in self.value)
        return f"<a lookahead's solution after {self.iterations:,} iterations, worth {value}>"


class Lookahead:
    """What `lookahead` returns. It can be solved again and again.

    Attributes:
        hands: For each player, the names of their private states, in order: observation strings in
            our games, and information-state strings in others.
        leaves: The public states at which it ends before the game does. Each has `.state`, one of
            its histories, and `.hands`, which equals `lookahead(leaf.state).hands`.
    """

    def __init__(self, walked: Walked) -> None:
        self._walked, self._ready = walked, Ready(walked)
        self.hands = list(walked.hands)

    @functools.cached_property
    def leaves(self) -> list[Leaf]:
        return [Leaf(self._walked, number) for number in range(len(self._walked.leaf_roots))]

    def solve(
        self,
        ranges: Sequence[ArrayLike] | None = None,
        leaf_values: LeafValues | None = None,
        algorithm: str = "dcfr",
        iterations: int = 200,
    ) -> LookaheadResult:
        """Runs CFR from these ranges. Ctrl-C returns the iterations so far.

        Args:
            ranges: For each player, how likely they are to have come here with each hand, on any
                scale. By default, and where all are zero, they are ones.
            leaf_values: Takes the ranges at all the leaves, as an array of players × leaves × most
                hands, and gives each hand's expected return in the same shape. Padding is 0 going
                in, and ignored coming out. It is called before each player's update.
            algorithm: A spec of the CFR family, such as `"pcfr_plus"` or `"dcfr(alpha=2)"`.
            iterations: How many to run.

        Returns:
            Each hand's value, and the strategy.
        """
        if leaf_values is None and (count := len(self._walked.leaf_roots)):
            raise ValueError(f"this lookahead has {count:,} leaves, so it needs leaf_values")
        if not (leaf_values is None or callable(leaf_values)):
            raise TypeError(f"leaf_values must be a function of the ranges, not {leaf_values!r}")
        given, how = self._checked(ranges), _read_rule(algorithm)
        with LongCall("lookahead", as_count("iterations", iterations), "iterations") as call:
            strategy, *found = self._ready.solve(given, leaf_values or np.zeros_like, *how, call)
            policy = functools.partial(self._policy, strategy)
            return LookaheadResult(*found, call.done, call.stopped_by, policy)  # type: ignore[arg-type, call-arg]
        raise KeyboardInterrupt  # again, while the leaves were valued for the last time

    def _checked(self, ranges: Sequence[ArrayLike] | None) -> list[Array]:
        sizes = list(map(len, self.hands))
        try:
            arrays = list(map(as_floats, map(np.ones, sizes) if ranges is None else ranges))
        except (TypeError, ValueError):
            raise ValueError(
                f"ranges must be {len(sizes)} arrays of numbers, not {ranges!r}"
            ) from None
        if (shapes := [each.shape for each in arrays]) != [(size,) for size in sizes]:
            raise ValueError(
                f"ranges must have a number for each of the players' {sizes} hands, "
                f"not the shapes {shapes}"
            )
        for player, own in enumerate(arrays):
            for hand in np.flatnonzero(~(np.isfinite(own) & (own >= 0)))[:1]:
                raise ValueError(
                    f"ranges must be finite and not negative, "
                    f"and ranges[{player}][{hand}] is {own[hand]}"
                )
        return [each if each.any() else each + 1 for each in arrays]

    def _policy(self, strategy: Array) -> BatchedPolicy:
        tree, roots = self._walked.tree, self._walked.roots
        # The made-up infostates at the top are left out.
        real = np.setdiff1d(np.arange(len(tree.keys)), tree.first_infostate.astype(int))
        sizes = np.diff(tree.starts).astype(int)
        is_real = np.append(False, np.isin(np.arange(len(sizes)), real).repeat(sizes))
        rows = Rows.joined(tree.keys[real], sizes[real], [strategy[is_real]])
        if engine_if_ours(roots.game):
            return FromRootPolicy(
                roots.game, rows, roots.state(0), self._walked.horizon.one_chapter
            )
        return KeyedPolicy(roots.game, rows)

    def __repr__(self) -> str:
        game = short_name(self._walked.roots.game)
        hands = " and ".join(f"{len(each):,}" for each in self.hands)
        return f"<a lookahead in {game}: {hands} hands, {len(self._walked.leaf_roots):,} leaves>"


@functools.lru_cache(maxsize=32)
def _read_rule(spec: str) -> tuple[Rule, bool]:
    (name, given), family = shipped.SOLVERS.read(spec), {each.name: each for each in SOLVERS}
    if name not in family:
        raise ValueError(f"a lookahead takes {', '.join(family)}; not {name}")
    alternating = given.pop("alternating", True)
    for option in given.keys() - family[name].options:
        raise ValueError(f"in a lookahead, {name} takes no option {option}")
    return family[name].rule_with(**given), alternating


@keyboard_interrupts()
def lookahead(state: pyspiel.State, depth: int | None = None) -> Lookahead:
    """Walks ahead from a public state, once, for depth-limited solving with ranges.

    Args:
        state: An unfinished state of any game that `subgame` takes. Only what an onlooker has seen
            of it counts.
        depth: It ends after so many decisions that an onlooker hears of, and at the latest with a
            hand of Truco or Koi-Koi. By default it ends with the round, hand or trick; in other
            games than ours, at the first chance move that follows a decision.

    Returns:
        The players' hands, the leaves, and a method `solve`.
    """
    require_subgame_at(state, "lookahead")
    engine = engine_if_ours(state.get_game())
    is_fresh = bool(engine and not engine.definition.secrets_outlive_chapters)
    horizon = (
        Horizon(NO_DEPTH, True) if depth is None else Horizon(as_count("depth", depth), is_fresh)
    )
    return Lookahead(Walked(roots_at(state), horizon))
