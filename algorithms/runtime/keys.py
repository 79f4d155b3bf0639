"""How a table tells states apart: by 64-bit keys, so that solvers need no strings.

A state's key is made from the words of its string and its number of actions. Compiled code gets the
same key from the log. Saved policies hold these keys, so the recipe must never change.
"""

import functools
import hashlib
from typing import NamedTuple

import numpy as np
import pyspiel

from skull_spiel.algorithms.arguments.specs import read_choice
from skull_spiel.games.core import dispatch, views
from skull_spiel.games.core.contract import Array, Record
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.randomness import scramble
from skull_spiel.games.core.words import NEWS, WORD_NUMBERS, hears, word_of
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import scratch


class Key(NamedTuple):
    """What states are told apart by. Compiled code takes it as it is."""

    perfect_recall: bool

    @staticmethod
    def named(name: str) -> "Key":
        return KEYS[read_choice("key", name, list(KEYS))]

    @property
    def name(self) -> str:
        return next(name for name, key in KEYS.items() if key == self)

    def string(self, state: pyspiel.State) -> str:
        return getattr(state, f"{self.name}_string")()

    def of(self, state: pyspiel.State) -> int:
        return key_of(self.string(state), len(state.legal_actions()))

    def choice_at(self, state: pyspiel.State) -> tuple[int, list[int]]:
        """The state's key, and the actions that its row is for."""
        return self.of(state), state.legal_actions()


BY_INFORMATION_STATE, BY_OBSERVATION = Key(True), Key(False)
KEYS = {"information_state": BY_INFORMATION_STATE, "observation": BY_OBSERVATION}

# In `word_keys`, the players' own words (`p0`, `p1`, ...) follow the game's.
PLAYER_WORD = WORD_NUMBERS
# In place of a number of actions that is not known yet.
UNSEALED = -1


@compiled
def extend(key: int, word_key: int) -> int:
    """The key after one more word. The empty key is 0."""
    return np.int64(scramble(np.uint64(key ^ word_key)))  # type: ignore[return-value]


@compiled
def seal(key: int, actions: int) -> int:
    """The finished key. It is odd, which leaves 0 to mark an empty slot."""
    return extend(key, actions) | 1


def seal_all(keys: Array, actions: Array | int) -> Array:
    _seal_all(sealed := keys.copy(), np.full(len(keys), actions, np.int64))
    return sealed


@compiled
def _seal_all(keys: Array, actions: Array) -> None:
    for row in range(len(keys)):
        keys[row] = seal(keys[row], actions[row])


@compiled
def key_in(
    engine: Record, key: Key, position: Array, remembered: Array, by_word: Array, actions: int
) -> int:
    """The acting player's key. `remembered` is the part of the log that their string holds."""
    player, summary = dispatch.to_act(position), scratch(NEWS)
    found = extend(0, by_word[PLAYER_WORD + player])
    if not key.perfect_recall:
        views.summarise(engine, position, player, summary)
        for index in range(summary.count):
            found = extend(found, by_word[summary.entries[index]])
    for entry in remembered:
        if hears(player, entry):
            found = extend(found, by_word[word_of(entry)])
    return seal(found, actions)


@compiled
def _fold(words: Array, actions: int) -> int:
    key = 0
    for word in words:
        key = extend(key, word)
    return key if actions == UNSEALED else seal(key, actions)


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
