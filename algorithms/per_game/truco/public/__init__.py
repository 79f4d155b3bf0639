"""The tree of public states of a hand of tricks, walked with vectors over the hands.

It is for games like Truco, and no others: two players are dealt equal hands from one deck, in which
only a card's strength matters; they show their cards a trick at a time, and may make calls. The
caller gives the states, with the payoff of each ending, to `tree.assemble`.
"""
