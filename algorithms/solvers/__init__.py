"""Equilibrium solvers: CFR and its family, Monte Carlo CFR, and OpenSpiel's own."""
