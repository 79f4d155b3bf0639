"""Puts the games into OpenSpiel: registration, and the native and Python backends."""
