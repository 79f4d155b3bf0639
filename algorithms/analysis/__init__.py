"""Measurements of games: their sizes, random play and statistics."""
