"""The abstraction `truco_buckets`. Saved policies hold its keys, so its answers never change."""

import numpy as np

from skull_spiel.games.core.contract import Array, Record
from skull_spiel.games.truco.counts import envido_count
from skull_spiel.games.truco.deck import DECK_SIZE, STRENGTH
from skull_spiel.games.truco.position import ENVIDO, FIRST_CALL, FOLD

WEAKEST_FIRST = np.argsort(STRENGTH, kind="stable")
# The buckets of a card's strength, of a count, and of the points that a side lacks.
ROUGH_STRENGTH = np.digitize(np.arange(14), [4, 7, 8, 9, 10, 12])
FINE_STRENGTH = np.digitize(np.arange(14), [2, 4, 6, 7, 8, 9, 10, 12])
ROUGH_COUNT = np.digitize(np.arange(34), [20, 25, 28, 31])
ROUGH_LACK = np.digitize(np.arange(101), [2, 4])
LACK = np.digitize(np.arange(101), [2, 4, 9, 15])
FINE_LACK = np.digitize(np.arange(101), [2, 3, 4, 6, 9, 12, 16, 20])


def truco_buckets(view: Record, actions: Array) -> tuple[int, int]:
    if view.played.shape[1:] != (2, DECK_SIZE):
        raise ValueError("it is for two-player Truco Gaudério")
    me, target = marked(view.player), view.score.shape[1] - 1
    trick, pending = view.trick_winners.sum(), marked(view.pending)
    mine, theirs = marked(view.played[trick, me]), marked(view.played[trick, 1 - me])
    is_side_bet, has_envido = pending >= ENVIDO - FIRST_CALL, actions[-1] >= ENVIDO
    lack = FINE_LACK if is_side_bet else LACK if has_envido else ROUGH_LACK
    key = join(view.mao[me], pending)
    for player in me, 1 - me:
        key = join(key, lack[target - marked(view.score[player])])

    # Of cards that would do the same, only the weakest is played.
    hand, cards, kept, last = 0, 0, 0, -1
    for card in WEAKEST_FIRST:
        if view.hand[card]:
            hand |= 1 << card
            strength = STRENGTH[card]
            effect = strength if theirs < 0 else 1 + np.sign(strength - STRENGTH[theirs])
            cards = join(cards, (ROUGH_STRENGTH if has_envido else FINE_STRENGTH)[strength])
            cards = join(cards, effect * (theirs >= 0))
            if pending < 0 and effect != last:
                actions[kept], kept, last = card, kept + 1, effect
    for action in actions:
        if action > FOLD:
            actions[kept], kept = action, kept + 1

    if is_side_bet:  # only the count and the calls matter
        key = join(key, envido_count(hand if mine < 0 else hand | 1 << mine))
        for call in range(len(view.calls)):
            key = join(key, view.calls[call, me] + 2 * view.calls[call, 1 - me])
        return key, kept
    key = join(join(key, cards), ROUGH_COUNT[envido_count(hand)] if has_envido else -1)
    key = join(join(key, marked(view.hand_value)), view.accepted_last[me])
    key = join(key, STRENGTH[mine] if mine >= 0 else -1)
    for earlier in range(trick):
        key = join(key, view.trick_winners[earlier, me] - view.trick_winners[earlier, 1 - me])
    if trick:
        key = join(key, ROUGH_STRENGTH[STRENGTH[marked(view.played[trick - 1, 1 - me])]])
    return key, kept


def marked(row: Array) -> int:
    """The place of a one-hot row's 1, or -1."""
    found = 0
    for place in range(len(row)):
        found += row[place] * (place + 1)
    return found - 1


def join(key: int, number: int) -> int:
    return key * 1_000_003 + number + 2
