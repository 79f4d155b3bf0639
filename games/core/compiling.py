"""The parts of `games/jit` that rules use, for `__init__.pyi` to offer."""

from skull_spiel.games.jit.compiling import allocating, compiled, inlined
from skull_spiel.games.jit.intrinsics import blank, count_bits, lowest_bit

__all__ = ["allocating", "blank", "compiled", "count_bits", "inlined", "lowest_bit"]
