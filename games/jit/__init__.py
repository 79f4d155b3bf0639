"""All that knows Numba's insides: the decorators, raw memory and the disk cache."""
