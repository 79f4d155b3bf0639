"""Searches, solvers, players and analyses, written against the game contract."""
