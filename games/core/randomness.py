"""Seeded random numbers for compiled code: SplitMix64 (Steele, Lea and Flood, 2014).

The whole state is one integer in a record, so threads never share it and a checkpoint can hold it.
"""

import numpy as np

from skull_spiel.games.core.contract import Record, new_record, record_type
from skull_spiel.games.jit.compiling import compiled

RANDOM = record_type(state=np.uint64)

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)
_MANTISSA_BITS = 53


def new_random(*seeds: int) -> Record:
    """A generator whose stream is unrelated to that of any other list of seeds."""
    entropy = [len(seeds), *(int(seed) % 2**64 for seed in seeds)]
    return new_record(RANDOM, state=np.random.SeedSequence(entropy).generate_state(1, np.uint64)[0])


@compiled
def scramble(bits: np.uint64) -> np.uint64:
    """A one-to-one mix in which every input bit affects every output bit."""
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_MULTIPLIER
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_MULTIPLIER
    return bits ^ (bits >> np.uint64(31))


@compiled
def uniform(random: Record) -> float:
    """A number in [0, 1)."""
    random.state += _STEP
    bits = np.int64(scramble(random.state) >> np.uint64(64 - _MANTISSA_BITS))
    return float(bits * 2.0**-_MANTISSA_BITS)


@compiled
def below(random: Record, limit: int) -> int:
    """One of 0 to `limit - 1`."""
    return int(uniform(random) * limit)
