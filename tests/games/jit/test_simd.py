"""Lanes, against NumPy."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from skull_spiel.games.jit import simd
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.simd import LANES


@compiled
def work_out(numbers, places, results):
    first, second = simd.load(numbers, 0), simd.load(numbers, LANES)
    simd.prefetch(numbers, 100 * LANES)
    simd.store(results, 0, (first + second) * 2 - first / simd.spread(4))
    simd.store(results, LANES, simd.if_above(first, second, first, 0))
    simd.store(results, 2 * LANES, simd.total(first))
    simd.store(results, 3 * LANES, simd.sums_before(first))
    simd.store(results, 4 * LANES, simd.sums_after(first))
    simd.store(results, 5 * LANES, simd.gather(numbers, LANES, places, 0))
    return simd.any_positive(first - 8)


@given(st.lists(st.integers(-9, 9), min_size=32, max_size=32), st.permutations(range(LANES)))
def test_each_operation_is_numpys(numbers, places):
    numbers, results = np.array(numbers, np.float32), np.empty((6, LANES), np.float32)
    first, second = numbers.reshape(2, LANES)
    assert work_out(numbers, np.array(places, np.uint16), results) == (first > 8).any()
    assert results.tolist() == [
        ((first + second) * 2 - first / 4).tolist(),
        np.where(first > second, first, 0).tolist(),
        [first.sum()] * LANES,
        (first.cumsum() - first).tolist(),
        (first.sum() - first.cumsum()).tolist(),
        second[places].tolist(),
    ]


@given(st.integers(0, 1000))
def test_an_aligned_array_starts_on_a_cache_line(count):
    array = simd.aligned_zeros(count + 1)
    assert (len(array), array.ctypes.data % 64, array.any()) == (count + 1, 0, False)
