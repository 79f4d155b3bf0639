"""Solves two-player Skull & Roses round by round. `docs/skull_solved.md` explains the method.

With one skull each, all that stays secret between rounds is each player's *type*: 1 if they still
own their skull, and 0 if not. The rest is the *score*: cards owned, wins, and who starts.
"""
