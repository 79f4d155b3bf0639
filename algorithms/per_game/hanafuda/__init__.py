"""The bots and the benchmark of the Amê slides."""
