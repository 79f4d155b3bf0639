"""Sampled figures, with their intervals."""
