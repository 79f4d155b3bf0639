"""Depth-limited solving over public states: ranges go in, and each hand's value comes out."""
