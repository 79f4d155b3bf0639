"""Words: how the rules tell players what they learn.

A game's log lists every word told so far, each with its audience. A player's information state is
the words told to them, so it has perfect recall by construction. Their observation is a summary of
the position, and the words told to them in the current chapter: a round, a hand or a trick.
"""

import numpy as np

from skull_spiel.games.core.contract import Record, record_type
from skull_spiel.games.jit.compiling import compiled

# A log entry holds a word in its low bits and, above them, one bit for each player who hears it.
WORD_BITS = 16
WORD_NUMBERS = 1 << 14
MAX_PLAYERS = 15
EVERYONE = (1 << MAX_PLAYERS) - 1
# Nobody hears this entry.
CHAPTER_MARK = 0

MAX_NEWS = 1024

# The entries that one step adds to the log, or the words of one summary. `bridge.cc` has the same.
NEWS = record_type(count=np.int64, entries=(np.int32, MAX_NEWS))


class Numbering:
    """Hands out blocks of word numbers: `BID = numbering.block(MAX_BID + 1)`."""

    def __init__(self) -> None:
        self._used = 0

    def block(self, size: int = 1) -> int:
        first = self._used
        self._used += size
        assert self._used <= WORD_NUMBERS
        return first


@compiled
def only(player: int) -> int:
    """The audience of one player."""
    return 1 << player


@compiled
def all_but(player: int) -> int:
    return EVERYONE ^ only(player)


@compiled
def tell(news: Record, audience: int, word: int) -> None:
    news.entries[news.count] = audience << WORD_BITS | word
    news.count += 1


@compiled
def new_chapter(news: Record) -> None:
    """Observations forget the words told before this."""
    news.entries[news.count] = CHAPTER_MARK
    news.count += 1


@compiled
def show(summary: Record, word: int) -> None:
    summary.entries[summary.count] = word
    summary.count += 1


@compiled
def hears(player: int, entry: int) -> bool:
    return entry >> (WORD_BITS + player) & 1 == 1


@compiled
def word_of(entry: int) -> int:
    return entry & ((1 << WORD_BITS) - 1)
