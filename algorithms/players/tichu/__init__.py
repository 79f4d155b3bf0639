"""The player of Vlachou-Konchylaki and Vassos (FDG 2013) for Mini-Tichu."""

from skull_spiel.algorithms.players.tichu.player import TichuFsm
from skull_spiel.algorithms.players.tichu.study import HandStudy, study_hand

__all__ = ["HandStudy", "TichuFsm", "study_hand"]

AGENTS = (TichuFsm,)
