"""A team's best joint response as a mixed-integer program, for HiGHS.

There is a variable for each joint sequence, and they flow down each partner's choices as in von
Stengel and Forges (2008). Once all but one partner's plans are binary, each is the product of its
parts.
"""

import time

import numpy as np
from scipy.sparse import coo_array

from skull_spiel.algorithms.trees.arrays import Tree
from skull_spiel.games.core.contract import Array
from skull_spiel.system.stopping import in_thread

# HiGHS's tolerances are absolute, so the earnings are scaled to add up to this.
SCALE = 1e5
# HiGHS looks at its clock only now and then. After so much longer it is left behind.
GRACE_SECONDS = 1.0


class TeamProgram:
    def __init__(self, tree: Tree, joint: Array) -> None:
        """`joint` has, by partner, the sequences of the joint ones that earn something."""
        self._tree, self._shape = tree, (tree.sequences,) * len(joint)
        sizes = np.diff(tree.starts).astype(np.int64)
        self._sizes, self._infostates = sizes, np.repeat(np.arange(-1, len(sizes)), [1, *sizes])
        earning = np.ravel_multi_index(tuple(joint), self._shape)
        codes = new = np.union1d(earning, [0])
        while len(new):
            needed = [self._flows(new, partner)[1] for partner in range(len(joint))]
            new = np.setdiff1d(np.concatenate(needed), codes)
            codes = np.union1d(codes, new)
        self._earning, self._parts = codes.searchsorted(earning), self._parts_of(codes)
        # The first row sets the empty joint sequence to 1.
        entries, count = [(np.zeros(1, np.int64), np.zeros(1, np.int64), np.ones(1))], 1
        for partner in range(len(joint)):
            rows, members, signs = self._flows(codes, partner)
            entries.append((count + rows, codes.searchsorted(members), signs))
            count += rows.max(initial=-1) + 1
        rows, columns, signs = map(np.concatenate, zip(*entries, strict=True))
        self._flow = coo_array((signs, (rows, columns))).tocsc()

    def _parts_of(self, codes: Array) -> Array:
        return np.array(np.unravel_index(codes, self._shape))

    def _flows(self, codes: Array, partner: int) -> tuple[Array, Array, Array]:
        """Rows, codes and signs, which say that the partner's choices add up to their parent."""
        tree, own = self._tree, self._parts_of(codes)[partner]
        stride = tree.sequences ** (len(self._shape) - 1 - partner)
        codes, own = codes[own > 0], own[own > 0]
        firsts = np.unique(codes + (tree.starts[self._infostates[own]] - own) * stride)
        own = self._parts_of(firsts)[partner]
        sizes, rows = self._sizes[self._infostates[own]], np.arange(len(firsts))
        parents = firsts + (tree.parents[self._infostates[own]] - own) * stride
        places = np.arange(sizes.sum()) - np.repeat(sizes.cumsum() - sizes, sizes)
        return (
            np.append(rows, rows.repeat(sizes)),
            np.append(parents, firsts.repeat(sizes) + places * stride),
            np.repeat([-1.0, 1.0], [len(rows), sizes.sum()]),
        )

    def maximise(self, earnings: Array, seconds: float) -> tuple[Array | None, float, bool]:
        """The partners' reach, if any was found; a limit on all; and whether that one is best."""
        from scipy import optimize  # it is slow to import

        end, scale = time.monotonic() + seconds, SCALE / (abs(earnings).sum() or 1)
        costs, totals = np.zeros(self._flow.shape[1]), np.eye(1, self._flow.shape[0])[0]
        costs[self._earning] = -scale * earnings
        is_alone = np.count_nonzero(self._parts, axis=0) == 1
        try:
            found = in_thread(
                lambda: optimize.milp(
                    costs,
                    integrality=is_alone & (self._parts[-1] == 0),
                    bounds=(0, 1),
                    constraints=(self._flow, totals, totals),
                    options={"time_limit": max(end - time.monotonic(), 0), "mip_rel_gap": 0},
                ),
                seconds + GRACE_SECONDS,
            )
        except TimeoutError:
            return None, np.inf, False
        limit = np.inf if found.mip_dual_bound is None else -found.mip_dual_bound / scale
        if found.x is None:
            return None, limit, False
        reach = np.zeros(self._tree.sequences)
        reach[self._parts[:, is_alone].sum(axis=0)] = found.x[is_alone].clip(min=0)
        return reach, limit, found.success
