"""Invents the cards that an Amê opponent still holds.

Those cards were in the hand at every earlier step. So none of them matches a table on which the
opponent laid a hand card, and within that every choice of unseen cards is equally likely.
"""

import math

import numpy as np

from skull_spiel.games.cards.dealing import write_deal
from skull_spiel.games.cards.flower_cards import DECK_SIZE, NO_CARD
from skull_spiel.games.cards.sets import draw_cards
from skull_spiel.games.core.contract import Array, Position, Record, Tables, new_record, record_type
from skull_spiel.games.hanafuda.matching import CAPTURE, matches_of
from skull_spiel.games.hanafuda.parameters import PLAYERS
from skull_spiel.games.hanafuda.position import TABLE, captures_allowed
from skull_spiel.games.hanafuda.words import CARD, DRAWS, IN_HAND, ON_TABLE, PLAYS, STAYS, TAKES
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import blank, count_bits

EVIDENCE = record_type(
    dealt=(np.int64, TABLE + 1),  # as far as the player knows
    ruled_out=np.int64,  # the cards that the opponent cannot hold now
)


@compiled
def resample(
    position: Position, tables: Tables, player: int, words: Array, random: Record, actions: Array
) -> int:
    evidence, opponent = blank(EVIDENCE), 1 - player
    gather_evidence(tables, player, words, evidence)
    hidden = tables.hand_size - count_bits(evidence.dealt[opponent])
    evidence.dealt[opponent] |= draw_cards(random, tables.deck & ~evidence.ruled_out, hidden)

    length = write_deal(actions, 0, evidence.dealt[TABLE] ^ tables.fixed_table)
    for seat in range(PLAYERS):
        length = write_deal(actions, length, evidence.dealt[seat])
    return write_steps(words, actions, length)


@compiled
def gather_evidence(tables: Tables, player: int, words: Array, evidence: Record) -> None:
    table = played = steps_done = 0
    heading, opponent = ON_TABLE, 1 - player
    for word in words:
        if word == STAYS:
            if heading == PLAYS + opponent and captures_allowed(tables, steps_done):
                evidence.ruled_out |= matches_of(table)
            table |= played
            steps_done += 1
        elif word >= CARD + DECK_SIZE:
            heading = word
        else:
            card = 1 << (word - CARD)
            evidence.ruled_out |= card
            if heading == ON_TABLE:
                evidence.dealt[TABLE] = table = table | card
            elif heading == IN_HAND:
                evidence.dealt[player] |= card
            elif heading == TAKES:
                table ^= card
                steps_done += 1
            else:
                played = card
                if heading != DRAWS:
                    evidence.dealt[heading - PLAYS] |= card


@compiled
def write_steps(words: Array, actions: Array, length: int) -> int:
    """Adds everything after the deal, which is all public, and returns the history's length."""
    played = NO_CARD
    for index in range(1, len(words)):
        before, card = words[index - 1], words[index] - CARD
        if words[index] == STAYS:
            action = played
        elif before == TAKES:
            action = CAPTURE[played, card]
        elif before == DRAWS:
            action = played = card
        else:
            if PLAYS <= before < PLAYS + PLAYERS:
                played = card
            continue
        actions[length] = action
        length += 1
    return length


def count_worlds(tables: Tables, player: int, words: Array) -> float:
    evidence = new_record(EVIDENCE)
    gather_evidence(tables, player, words, evidence)
    hidden = int(tables.hand_size) - int(evidence.dealt[1 - player]).bit_count()
    return math.comb(int(tables.deck & ~evidence.ruled_out).bit_count(), hidden)
