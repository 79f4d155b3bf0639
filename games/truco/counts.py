"""Envido and flor counts, and the showdown at which they are announced."""

from skull_spiel.games.cards.sets import without_lowest
from skull_spiel.games.core.contract import Position, Record, Tables
from skull_spiel.games.core.words import EVERYONE, tell
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import count_bits, lowest_bit
from skull_spiel.games.truco.deck import PIPS, SAME_SUIT
from skull_spiel.games.truco.position import CANNOT_BEAT, NOBODY, SILENT, seats_after
from skull_spiel.games.truco.words import ANNOUNCES, said_of

SUIT_BONUS = 20
CARDS_IN_A_FLOR = 3


@compiled
def is_flor(hand: int) -> bool:
    return count_bits(hand & SAME_SUIT[lowest_bit(hand)]) == CARDS_IN_A_FLOR


@compiled
def flor_count(hand: int) -> int:
    count = SUIT_BONUS
    while hand:
        count += PIPS[lowest_bit(hand)]
        hand = without_lowest(hand)
    return count


@compiled
def envido_count(hand: int) -> int:
    """The best pair of one suit, or else the best card."""
    best = 0
    while hand:
        card, hand = lowest_bit(hand), without_lowest(hand)
        best = max(best, PIPS[card])
        partners = hand & SAME_SUIT[card]
        while partners:
            best = max(best, SUIT_BONUS + PIPS[card] + PIPS[lowest_bit(partners)])
            partners = without_lowest(partners)
    return best


@compiled
def showdown(position: Position, tables: Tables, of_flors: bool, news: Record) -> int:
    """From the mão on, each gives their count only if it is the best so far. Returns the winner."""
    best, winner = SILENT, NOBODY
    for seat in range(tables.players):
        player = seats_after(tables, position.mao, seat)
        if of_flors and not position.has_flor[player]:
            continue
        hand = position.dealt[player]
        count = flor_count(hand) if of_flors else envido_count(hand)
        if count > best:
            best, winner = count, player
        position.announced[player] = count if player == winner else CANNOT_BEAT
        tell(news, EVERYONE, said_of(player, ANNOUNCES + position.announced[player]))
    return winner
