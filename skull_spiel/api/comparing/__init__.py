"""Measuring games, and setting them side by side."""
