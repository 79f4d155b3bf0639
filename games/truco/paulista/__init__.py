"""Truco Paulista. It plays with Gaudério's tricks and calls, and holds only what differs."""
