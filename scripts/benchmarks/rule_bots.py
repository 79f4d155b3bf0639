"""Simple Skull & Roses and Truco players, for scoring. Nothing is ever trained on them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyspiel
from open_spiel.python.observation import make_observation

import skull_spiel
from skull_spiel.games.core.contract import Array
from skull_spiel.games.skull_roses.position import DISCARD, FLIP, PASS, ROSE, SKULL
from skull_spiel.games.truco.position import (
    ACCEPT,
    FALTA_ENVIDO,
    FOLD,
    REFUSE,
    RETRUCO,
    TRUCO,
    VALE4,
)


class Seen(NamedTuple):
    """By game."""

    # The size of the player's own pile if it is all roses, and otherwise 0.
    safe_bid: Array
    # The least that they may bid, and the action that bids it. It is illegal where no bid is legal.
    next_bid: Array
    raising: Array


# Gives, for each game, actions in order of preference. Failing those, it bids only if it must.
Rule = Callable[[Seen], list[Array | int]]


def never_bluffs(seen: Seen) -> list[Array | int]:
    """Lays its cards at random, and bids no more than its own pile can make."""
    return [np.where(seen.next_bid <= seen.safe_bid, seen.raising, PASS)]


def always_roses(seen: Seen) -> list[Array | int]:
    """Never bluffs, and lays its skull last."""
    return [*never_bluffs(seen), ROSE, SKULL]


def always_bluffs(seen: Seen) -> list[Array | int]:
    """Lays its skull, opens the bidding on it, and then passes."""
    return [PASS, seen.raising, SKULL, DISCARD + ROSE]


def always_outbids(seen: Seen) -> list[Array | int]:
    """Lays a rose, and always bids one more."""
    return [seen.raising, ROSE]


RULES = never_bluffs, always_roses, always_bluffs, always_outbids


def as_policy(game: pyspiel.Game, rule: Rule) -> skull_spiel.TensorPolicy:
    pieces = make_observation(game).dict
    ends = dict(zip(pieces, np.cumsum([piece.size for piece in pieces.values()]), strict=True))
    first_bid = FLIP + game.num_players()

    def function(observation: Array, legal: Array) -> Array:
        def piece(name: str) -> Array:
            values = observation[:, ends[name] - pieces[name].size : ends[name]]
            return values.reshape(-1, *pieces[name].shape)

        games = np.arange(len(legal))
        own = piece("piles")[games, piece("player").argmax(axis=1)].sum(axis=1)
        next_bid = legal[:, first_bid:].argmax(axis=1) + 1
        seen = Seen(own[:, ROSE] * (own[:, SKULL] == 0), next_bid, first_bid + next_bid - 1)
        return _granting(rule(seen), legal, np.arange(legal.shape[1]) < first_bid)

    return skull_spiel.TensorPolicy(game, function, "position")


# What each Truco player says where it may, in order of preference. Its cards go at random.
TRUCO_RULES: dict[str, list[Array | int]] = {
    "always_raises": [VALE4, RETRUCO, TRUCO, ACCEPT],
    "always_accepts": [ACCEPT],
    "always_refuses": [REFUSE],
    "always_falta": [FALTA_ENVIDO, ACCEPT],
}


def as_truco_policy(game: pyspiel.Game, rule: str) -> skull_spiel.TensorPolicy:
    is_card = np.arange(game.num_distinct_actions()) < FOLD

    def function(observation: Array, legal: Array) -> Array:
        return _granting(TRUCO_RULES[rule], legal, is_card)

    return skull_spiel.TensorPolicy(game, function, "position")


def _granting(wishes: list[Array | int], legal: Array, is_quiet: Array) -> Array:
    """Each game's first legal wish, or else any quiet action, or else any action."""
    games, quiet = np.arange(len(legal)), legal & is_quiet
    otherwise = np.where(quiet.any(axis=1, keepdims=True), quiet, legal)
    chances = otherwise / otherwise.sum(axis=1, keepdims=True)
    for wish in reversed(wishes):
        actions = np.broadcast_to(wish, games.shape)
        granted = legal[games, actions]
        chances[granted] = np.eye(legal.shape[1])[actions[granted]]
    return chances
