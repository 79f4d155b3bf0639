"""Words: how the rules tell players what they learn.

A game's log lists every word told so far, each with its audience. A player's information state is
the words told to them, so it has perfect recall by construction. Their observation is a summary of
the position, and the words told to them in the current chapter: a round, a hand or a trick.
"""

import numpy as np

from skull_spiel.games.core.contract import Array, Record, record_type
from skull_spiel.games.jit.compiling import compiled

# A log entry holds a word in its low bits and, above them, one bit for each player who hears it.
WORD_BITS = 16
WORD_NUMBERS = 1 << 14
MAX_PLAYERS = 15
EVERYONE = (1 << MAX_PLAYERS) - 1
# No game has this seat, so it hears only what is told to everyone, or to all but one.
ONLOOKER = MAX_PLAYERS - 1
# Nobody hears this entry.
CHAPTER_MARK = 0

MAX_NEWS = 1024
_TOO_MANY = f"one move or one summary may hold at most {MAX_NEWS} words"
_NO_WORD = f"a word's number must be from 0 to {WORD_NUMBERS - 1}"

# The entries that one step adds to the log, or the words of one summary. `bridge.cc` has the same.
NEWS = record_type(count=np.int64, entries=(np.int32, MAX_NEWS))


class Numbering:
    """Hands out blocks of word numbers: `BID = numbering.block(MAX_BID + 1)`."""

    def __init__(self) -> None:
        self._used = 0

    def block(self, size: int = 1) -> int:
        first = self._used
        self._used += size
        if self._used > WORD_NUMBERS:
            raise ValueError(_NO_WORD)
        return first


@compiled
def only(player: int) -> int:
    """The audience of one player."""
    return 1 << player


@compiled
def all_but(player: int) -> int:
    """The other players, and the onlooker."""
    return EVERYONE ^ only(player)


@compiled
def own(secrets: Array, player: int, nothing: int) -> int:
    """The player's item of an array that has one for each seat. The onlooker gets `nothing`."""
    if player == ONLOOKER:
        return nothing
    if not 0 <= player < len(secrets):
        raise IndexError("own was given a player past the end of the array")
    return secrets[player]


@compiled
def tell(news: Record, audience: int, word: int) -> None:
    """Adds a word to what these players know."""
    if news.count >= MAX_NEWS:
        raise IndexError(_TOO_MANY)
    if not 0 <= word < WORD_NUMBERS:
        raise IndexError(_NO_WORD)
    news.entries[news.count] = audience << WORD_BITS | word
    news.count += 1


@compiled
def new_chapter(news: Record) -> None:
    """Observations forget the words told before this."""
    tell(news, 0, CHAPTER_MARK)


@compiled
def show(summary: Record, word: int) -> None:
    """Adds a word to a summary."""
    tell(summary, 0, word)


@compiled
def hears(player: int, entry: int) -> bool:
    return entry >> (WORD_BITS + player) & 1 == 1


@compiled
def word_of(entry: int) -> int:
    return entry & ((1 << WORD_BITS) - 1)
