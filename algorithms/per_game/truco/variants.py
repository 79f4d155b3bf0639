"""What the solver must know of each Truco: its moves, and how its cards rank."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pyspiel

from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.per_game.truco.public.tree import PLAYERS
from skull_spiel.games.core.contract import Array
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.truco import deck, position
from skull_spiel.games.truco.parameters import MAX_CARDS, MAX_HAND_VALUE, Match, Parameters
from skull_spiel.games.truco.paulista import deck as paulista_deck
from skull_spiel.games.truco.paulista import parameters as paulista
from skull_spiel.games.truco.paulista import position as paulista_position

ONE_HAND = "truco(max_hands=1,payoff=points,envido=false,flor=false)"


class Variant(NamedTuple):
    actions: int
    # The actions that are not cards. Their moves follow the deck's strengths.
    calls: range
    accept: int
    refuse: int
    # The actions that play a card face down. They all make one move, after the calls'.
    hides: range
    hand_values: tuple[int, ...]


GAUDERIO = Variant(
    len(position.ACTION_NAMES),
    range(position.FOLD, position.VALE4 + 1),
    position.ACCEPT,
    position.REFUSE,
    range(0),
    tuple(range(1, MAX_HAND_VALUE + 1)),
)
PAULISTA = Variant(
    len(paulista_position.ACTION_NAMES),
    range(paulista_position.ACCEPT, paulista_position.DOZE + 1),
    paulista_position.ACCEPT,
    paulista_position.REFUSE,
    range(paulista_position.HIDE, paulista_position.ACCEPT),
    paulista.HAND_VALUES,
)


def variant_of(parameters: Match) -> Variant:
    return PAULISTA if isinstance(parameters, paulista.Parameters) else GAUDERIO


class Rankings:
    """How the deck ranks in a hand. Paulista's vira changes that, and Gaudério has only one way.

    Attributes:
        decks: By ranking and strength: how many cards there are. Each is like the one before.
        chances: By ranking.
        by_vira: The number of each vira's ranking. In Gaudério the vira is NO_CARD.
        moves: By vira and action: its move, or one past the last if it cannot come up.
        accept, raises: Those moves.
    """

    def __init__(self, parameters: Match) -> None:
        variant, cards = variant_of(parameters), parameters.card_ids
        strengths = {position.NO_CARD: deck.STRENGTH}
        if variant is PAULISTA:
            strengths = {vira: paulista_deck.STRENGTH[vira] for vira in cards}
        dealt = {vira: [card for card in cards if card != vira] for vira in strengths}
        ranks = {
            vira: np.unique(strengths[vira][dealt[vira]], return_inverse=True)[1] for vira in dealt
        }
        self.strengths = 1 + max(int(each.max()) for each in ranks.values())
        hide = self.strengths + len(variant.calls)
        self.accept = self.strengths + variant.calls.index(variant.accept)
        self.raises = range(self.strengths + variant.calls.index(variant.refuse) + 1, hide)
        self.moves: dict[int, Array] = {}
        for vira, own in ranks.items():
            moves = self.moves[vira] = np.full(variant.actions, hide + bool(variant.hides))
            moves[dealt[vira]], moves[variant.hides] = own, hide
            moves[variant.calls] = range(self.strengths, hide)
        decks = {vira: tuple(np.bincount(ranks[vira], minlength=self.strengths)) for vira in ranks}
        viras = Counter(decks.values())
        self.decks, self.chances = np.array(list(viras)), np.array([*viras.values()]) / len(decks)
        self.by_vira = {vira: list(viras).index(own) for vira, own in decks.items()}


def vira_of(now: Snapshot) -> int:
    return (
        int(now.fields.vira) if variant_of(now.engine.parameters) is PAULISTA else position.NO_CARD
    )


def unmet_needs(game: pyspiel.Game, **more: object) -> list[str]:
    """What the game would need, for a hand's public tree to be the whole story of that hand."""
    found = compiled_game.parameters_if_ours(game)
    if isinstance(found, paulista.Parameters) and not more:
        return []
    if not isinstance(found, Parameters):
        return ["the game truco" if more else "the game truco or truco_paulista"]
    needed = {"players": PLAYERS, "cards": MAX_CARDS, **more, "envido": False, "flor": False}
    return [
        f"{name}={str(value).lower()}"
        for name, value in needed.items()
        if getattr(found, name) != value
    ]


def unmet_hand_needs(game: pyspiel.Game) -> list[str]:
    """What it would need to be `ONE_HAND`, whose tree has every move."""
    if needs := unmet_needs(game, max_hands=1, payoff="points"):
        return needs
    found = compiled_game.parameters_of(game)
    least = max(found.score0, found.score1) + found.top_value
    return [f"target={least} or more, which caps no hand"] * (found.target < least)
