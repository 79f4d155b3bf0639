"""The paper's agent."""

from skull_spiel.algorithms.per_game import Shipped
from skull_spiel.algorithms.per_game.mini_tichu.player import TichuFsm

SHIPPED = Shipped(bots=(TichuFsm,))
