"""Equilibrium solvers, best responses, and the policies that they make."""
