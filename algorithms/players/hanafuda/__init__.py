"""The bots of the Amê slides."""

from skull_spiel.algorithms.players.hanafuda.agents import AGENTS

__all__ = ["AGENTS"]
