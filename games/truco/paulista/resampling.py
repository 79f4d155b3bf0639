"""Invents the cards that a Paulista player has not seen, in every hand of the match so far.

Nothing that the opponent says depends on their cards, so any of the unseen ones will do.
"""

import math

import numpy as np

from skull_spiel.games.cards.dealing import write_deal
from skull_spiel.games.cards.sets import draw_card, draw_cards
from skull_spiel.games.core.contract import Array, Position, Record, Tables
from skull_spiel.games.core.draws import report_draw
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import count_bits
from skull_spiel.games.truco.paulista.position import HIDE, TURN_UP
from skull_spiel.games.truco.paulista.words import HIDES_A_CARD
from skull_spiel.games.truco.position import other_team
from skull_spiel.games.truco.words import DEEDS, NEW_HAND, OWN_CARD, VIRA, said_of


@compiled
def resample(
    position: Position,
    tables: Tables,
    player: int,
    words: Array,
    random: Record,
    actions: Array,
    draws: Array,
) -> int:
    length = mao = invented = 0
    for index in range(len(words)):
        word = words[index]
        if word == NEW_HAND:
            own, shown, unseen = read_hand(tables, player, words[index + 1 :])
            invented = draw_cards(random, unseen, tables.cards - count_bits(shown))
            theirs = shown | invented
            length = write_deal(actions, length, own if player == mao else theirs)
            length = write_deal(actions, length, theirs if player == mao else own)
            mao = other_team(mao)
        elif word >= VIRA:
            actions[length] = TURN_UP + word - VIRA
            length += 1
        elif word < OWN_CARD:
            actions[length] = word % DEEDS
            if word % DEEDS == HIDES_A_CARD:
                card = draw_card(random, invented)
                report_draw(draws, length, 1 / count_bits(invented))
                actions[length] = HIDE + card
                invented ^= 1 << card
            length += 1
    return length


@compiled
def read_hand(tables: Tables, player: int, words: Array) -> tuple[int, int, int]:
    """The player's cards, those that the opponent showed, and those that the player never saw."""
    own = shown = vira = 0
    for word in words:
        if word == NEW_HAND:
            break
        if word >= VIRA:
            vira = 1 << (word - VIRA)
        elif word >= OWN_CARD:
            own |= 1 << (word - OWN_CARD)
        elif word // DEEDS != player and word % DEEDS < HIDE:
            shown |= 1 << (word % DEEDS)
    return own, shown, tables.deck ^ (own | shown | vira)


def count_worlds(tables: Tables, player: int, words: Array) -> float:
    """The opponent's other cards, and which of them they laid face down."""
    _, shown, unseen = read_hand(tables, player, words[1:])
    hidden = int(tables.cards) - shown.bit_count()
    face_down = np.count_nonzero(words == said_of(other_team(player), HIDES_A_CARD))
    return math.comb(unseen.bit_count(), hidden) * math.perm(hidden, face_down)
