"""What Skull & Roses players learn. `1:bid2` reads "seat 1 bid two"."""

from skull_spiel.games.core.words import Numbering
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.skull_roses.parameters import (
    MAX_CARDS,
    MAX_OF_A_KIND,
    MAX_PLAYERS,
    MAX_ROUNDS,
    Parameters,
)
from skull_spiel.games.skull_roses.position import KINDS

# Deeds. With a kind added, the first three say which; others see only `UNSEEN` added.
UNSEEN = len(KINDS)
_deeds = Numbering()
LAYS = _deeds.block(UNSEEN + 1)
DISCARDS = _deeds.block(UNSEEN + 1)
LOSES = _deeds.block(UNSEEN + 1)
SHOWS = _deeds.block(len(KINDS))
PASSES = _deeds.block()
BIDS = _deeds.block(MAX_PLAYERS * MAX_CARDS + 1)
DEEDS = _deeds.block(0)

_words = Numbering()
_words.block(MAX_PLAYERS * DEEDS)
NEW_ROUND = _words.block()
OWN_ROSES = _words.block(MAX_OF_A_KIND + 1)
OWN_SKULLS = _words.block(MAX_OF_A_KIND + 1)
STARTER = _words.block(MAX_PLAYERS)
CARDS = _words.block()
WINS = _words.block()
ROUNDS = _words.block()
NUMBER = _words.block(MAX_ROUNDS + 1)


@compiled
def said_of(seat: int, deed: int) -> int:
    """The word for this seat doing this deed."""
    return seat * DEEDS + deed


def told_words(parameters: Parameters) -> dict[int, str]:
    deeds = {PASSES: "pass"}
    for kind, name in enumerate((*KINDS, "card")):
        deeds |= {LAYS + kind: name, DISCARDS + kind: f"discards-{name}"}
        deeds |= {LOSES + kind: f"loses-{name}"}
    deeds |= {SHOWS + kind: f"shows-{name}" for kind, name in enumerate(KINDS)}
    deeds |= {
        BIDS + bid: f"bid{bid}" for bid in range(1, parameters.players * parameters.cards + 1)
    }
    return {NEW_ROUND: "|"} | {
        seat * DEEDS + deed: f"{seat}:{text}"
        for seat in range(parameters.players)
        for deed, text in deeds.items()
    }


def shown_words(parameters: Parameters) -> dict[int, str]:
    largest = max(parameters.cards, parameters.wins, parameters.most_rounds)
    return {
        CARDS: "cards",
        WINS: "wins",
        ROUNDS: "rounds",
        **{OWN_ROSES + count: f"roses={count}" for count in range(parameters.roses + 1)},
        **{OWN_SKULLS + count: f"skulls={count}" for count in range(parameters.skulls + 1)},
        **{STARTER + seat: f"starter={seat}" for seat in range(parameters.players)},
        **{NUMBER + number: str(number) for number in range(largest + 1)},
    }
