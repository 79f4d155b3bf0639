"""Sweeps of solvers over games and seeds."""
