"""64-bit keys for information states, so that solvers need no strings.

A key is made from the words of the state's string and its number of actions. Compiled code gets
the same key from the log. Saved policies hold these keys, so the recipe must never change.
"""

import functools
import hashlib

import numpy as np

from skull_spiel.games.core.contract import Array
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.randomness import scramble
from skull_spiel.games.core.words import WORD_NUMBERS
from skull_spiel.games.jit.compiling import compiled

KEYS = ("information_state", "observation")

# In `word_keys`, the players' own words (`p0`, `p1`, ...) follow the game's.
PLAYER_WORD = WORD_NUMBERS


@compiled
def extend(key: int, word_key: int) -> int:
    """The key after one more word. The empty key is 0."""
    return np.int64(scramble(np.uint64(key ^ word_key)))  # type: ignore[return-value]


@compiled
def seal(key: int, actions: int) -> int:
    """The finished key. It is odd, which leaves 0 to mark an empty slot."""
    return extend(key, actions) | 1


@compiled
def _fold(words: Array, actions: int) -> int:
    key = 0
    for word in words:
        key = extend(key, word)
    return seal(key, actions)


@functools.lru_cache(maxsize=1 << 16)
def _word_key(word: str) -> int:
    digest = hashlib.blake2b(word.encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


def key_of(string: str, actions: int) -> int:
    return _fold(np.array(list(map(_word_key, string.split(" "))), np.int64), actions)


@functools.lru_cache(maxsize=8)
def word_keys(engine: Engine) -> Array:
    """Each word's key, by its number."""
    players = engine.definition.players
    keys = np.zeros(PLAYER_WORD + players, np.int64)
    keys[list(engine.words)] = list(map(_word_key, engine.words.values()))
    keys[PLAYER_WORD:] = [_word_key(f"p{player}") for player in range(players)]
    return keys
