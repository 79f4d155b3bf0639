"""Decomposition, guarantees and evaluation for one hand, by the names of cards and plays."""

from dataclasses import dataclass

from skull_spiel.algorithms.per_game.mini_tichu.decomposition import Decomposition, splitter_for
from skull_spiel.algorithms.per_game.mini_tichu.evaluation import Hand
from skull_spiel.algorithms.per_game.mini_tichu.parts import Parts
from skull_spiel.games.cards.sets import card_set
from skull_spiel.games.mini_tichu.deck import CARD_NAMES, card_names, deck_of
from skull_spiel.games.mini_tichu.parameters import Parameters


@dataclass(frozen=True)
class HandStudy:
    decompositions: list[tuple[str, ...]]
    # For each play that the hand can make: the unseen card sets that outrank it, and its score.
    rivals: dict[str, int]
    scores: dict[str, float]
    best: tuple[str, ...]
    value: float
    is_winning: bool


def study_hand(cards: str, played: str = "", **sizes: int) -> HandStudy:
    """Judges a hand such as `"5c 5d Kh"`. `sizes` are the game's parameters, such as `ranks`."""
    parameters = Parameters(**sizes)
    own, gone = _read_cards(cards, parameters), _read_cards(played, parameters)
    if not 0 < own.bit_count() <= parameters.hand_size:
        raise ValueError(f"a hand holds 1 to {parameters.hand_size} cards, not {own.bit_count()}")
    if own & gone:
        raise ValueError(f"{' '.join(card_names(own & gone))} cannot be both held and played")
    splitter = splitter_for(parameters)
    hand = Hand(splitter, own, gone, Parts())
    names = {play: splitter.combinations[play].name for play in splitter.plays(own)}

    def named(parts: Decomposition) -> tuple[str, ...]:
        return tuple(names[part] for part in parts)

    return HandStudy(
        decompositions=list(map(named, splitter.decompositions(own))),
        rivals={name: hand.rivals(play) for play, name in names.items()},
        scores={name: hand.score(play) for play, name in names.items()},
        best=named(hand.plan.parts),
        value=hand.plan.value,
        is_winning=hand.is_winning,
    )


def _read_cards(text: str, parameters: Parameters) -> int:
    names, deck = text.split(), card_names(deck_of(parameters))
    for name in names:
        if name not in deck:
            raise ValueError(f"{name!r} is not a card of this deck, {deck[0]} to {deck[-1]}")
        if names.count(name) > 1:
            raise ValueError(f"{name} is given twice")
    return card_set(map(CARD_NAMES.index, names))
