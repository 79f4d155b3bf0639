"""The sizes of tree, in histories, up to which each kind of work is done."""

# Sequences are numbered in 32 bits.
NUMBERED = 2**31
# Other people's games are walked into arrays in Python.
FOREIGN_WALK = 20_000_000
# Compiled code counts so many in a few seconds.
COUNTED = 60_000_000
# A larger tree takes seconds to measure, so a sampling solver does that seldom.
SAMPLER_MEASURED = 10_000_000
# Python asks a policy about every state, to list it or to copy it.
LISTED = 5_000_000
# Trees up to this size are kept for the next call.
KEPT = 3_000_000
# A small game may be walked in Python without being asked: to measure it, or to copy a policy.
SMALL = 1_000_000
# Python walks so many in a second or two.
QUICK = 200_000
# And so many at once.
INSTANT = 20_000
