"""How many ways the others could have laid and lost the cards that a player has not seen."""

import math
from collections import Counter

from skull_spiel.games.core.contract import Array, Tables
from skull_spiel.games.skull_roses.position import ROSE, SKULL
from skull_spiel.games.skull_roses.words import (
    DEEDS,
    DISCARDS,
    LOSES,
    NEW_ROUND,
    PASSES,
    SHOWS,
    UNSEEN,
)


def count_worlds(tables: Tables, player: int, words: Array) -> float:
    """No seat's secrets bear on another's."""
    seats = {seat: _Seat(tables) for seat in range(tables.players) if seat != player}
    for word in words.tolist():
        seat, deed = divmod(word, DEEDS)
        if word == NEW_ROUND:
            for each in seats.values():
                each.pick_up()
        elif seat not in seats or deed >= PASSES:
            continue
        elif deed >= SHOWS:
            seats[seat].shown[deed - SHOWS] += 1
        elif deed >= DISCARDS:
            seats[seat].lose(deed - (LOSES if deed >= LOSES else DISCARDS))
        else:
            seats[seat].laid += 1
    return math.prod(each.pick_up() for each in seats.values())


class _Seat:
    def __init__(self, tables: Tables) -> None:
        # By the roses and skulls that it owns, the number of its pasts that end so.
        self._pasts = Counter({(int(tables.roses), int(tables.skulls)): 1})
        self.laid, self.shown = 0, [0, 0]

    def pick_up(self) -> int:
        """Ends the round. Returns the number of pasts."""
        face_down = self.laid - sum(self.shown)
        for roses, skulls in self._pasts:
            most, least = skulls - self.shown[SKULL], face_down - (roses - self.shown[ROSE])
            piles = (math.comb(face_down, count) for count in range(max(least, 0), most + 1))
            self._pasts[roses, skulls] *= sum(piles)
        self.laid, self.shown = 0, [0, 0]
        return self._pasts.total()

    def lose(self, kind: int) -> None:
        self.pick_up()
        before, self._pasts = self._pasts, Counter()
        for (roses, skulls), pasts in before.items():
            if roses and kind in (ROSE, UNSEEN):
                self._pasts[roses - 1, skulls] += pasts
            if skulls and kind in (SKULL, UNSEEN):
                self._pasts[roses, skulls - 1] += pasts
