"""The tree of public states of a two-player card game, walked with vectors over the hands."""
