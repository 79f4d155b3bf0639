"""Searches and policies as `pyspiel.Bot`s."""
