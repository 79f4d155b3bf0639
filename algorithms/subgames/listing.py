"""Lists the histories that an onlooker cannot tell from one state.

It goes down the tree a level at a time, and keeps the children that would have looked the same. It
stops at the first moment that does, so a play that takes several secret steps starts again.
"""

from collections.abc import Iterator

import numpy as np
import pyspiel

from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.reporting.progress import progress_bar
from skull_spiel.algorithms.subgames.compiled_steps import compiled_steps
from skull_spiel.algorithms.subgames.foreign_steps import foreign_steps
from skull_spiel.algorithms.subgames.nodes import CHUNK, Nodes, Step, joined
from skull_spiel.algorithms.trees.building import TooLargeError
from skull_spiel.algorithms.trees.size_estimate import roughly

MAX_ROOTS = 2_000_000
# The most histories on the way to them: in our games, and in others.
MAX_TRIED = {True: 300_000_000, False: 10_000_000}
# An estimate may be this far too high.
ESTIMATE_SLACK = 1.5


def list_roots(state: pyspiel.State) -> tuple[list[int], Nodes]:
    """Their common prefix, and the roots."""
    is_ours = compiled_game.is_ours(state.get_game())
    prefix, first, step = (compiled_steps if is_ours else foreign_steps)(state)
    start = Nodes(first, np.zeros(1, np.int64), np.ones(1), np.empty((1, 0), np.int16))
    estimate, tried = _estimate(start, step)
    limit = MAX_TRIED[is_ours]

    def refusal(is_roots: bool, count: float) -> TooLargeError:
        what, most = (
            ("roots", MAX_ROOTS) if is_roots else ("histories on the way to its roots", limit)
        )
        return TooLargeError(
            f"this subgame of {short_name(state.get_game())} has an estimated "
            f"{roughly(round(max(count, most + 1)))} {what}, and the limit is {most:,}. "
            "Take a later state, or use analyse(state)"
        )

    if estimate > ESTIMATE_SLACK * MAX_ROOTS or tried > ESTIMATE_SLACK * limit:
        raise refusal(True, estimate) if estimate > MAX_ROOTS else refusal(False, tried)
    found, count, done, waiting = list[Nodes](), 0, 0, [start]
    with progress_bar("listing roots", unit=" histories") as bar:
        while waiting:
            roots, children = step(nodes := waiting.pop())
            found += [roots] * bool(len(roots.heard))
            waiting += reversed(list(_chunks(children)))
            count, done = count + len(roots.heard), done + len(nodes.heard)
            if count > MAX_ROOTS or done > limit:
                raise refusal(True, estimate) if count > MAX_ROOTS else refusal(False, tried)
            bar.update(len(nodes.heard))
    return prefix, joined(found)


def _estimate(nodes: Nodes, step: Step) -> tuple[float, float]:
    """The roots, and the histories on the way, by stochastic enumeration (Rubinstein, 2013)."""
    rng, weight, roots, tried = np.random.default_rng(0), 1.0, 0.0, 0.0
    while count := len(nodes.heard):
        weight *= max(count / CHUNK, 1)
        found, children = step(nodes.take(rng.permutation(count)[:CHUNK]))
        roots, tried = roots + weight * len(found.heard), tried + weight * min(count, CHUNK)
        nodes = children
    return roots, tried


def _chunks(nodes: Nodes) -> Iterator[Nodes]:
    return (nodes.take(slice(first, first + CHUNK)) for first in range(0, len(nodes.heard), CHUNK))
