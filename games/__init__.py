"""The rules of the games. Nothing here knows about solvers or OpenSpiel."""
