"""Recorded games: files of them, arrays to learn from, and reviews."""
