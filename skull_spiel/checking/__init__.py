"""Verifies what every game promises. `check.py` is the way in."""
