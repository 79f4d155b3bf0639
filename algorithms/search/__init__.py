"""Searches over the compiled rules."""
