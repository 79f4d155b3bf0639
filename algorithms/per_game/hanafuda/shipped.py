"""The paper's agents."""

from skull_spiel.algorithms.per_game import Shipped
from skull_spiel.algorithms.per_game.hanafuda.agents import AGENTS

SHIPPED = Shipped(bots=AGENTS)
