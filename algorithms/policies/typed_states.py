"""Reads a state's string as a person typed it, in a game of ours that is too large to list.

It refuses one that differs from what all the sampled states have in common: their labels, the order
of their cards and the size of the first hand. And it looks for a history that would tell an
information state's words.
"""

import itertools
import re
from collections.abc import Callable

import numpy as np

from skull_spiel.algorithms.runtime.batches import GameBatch
from skull_spiel.algorithms.runtime.keys import Key
from skull_spiel.algorithms.trees.enumerator import CompiledEnumerator, Evidence
from skull_spiel.games.core.contract import CHANCE
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.snapshot import Snapshot

# So many decisions, from so many games at a time, show how the game writes a state.
SAMPLED_STATES, SAMPLED_GAMES, SAMPLED_DEALS = 2000, 8, 512
# The search for a history gives up after so many, for one string and for all together.
HISTORIES_A_STRING, HISTORIES_IN_ALL = 500_000, 3_000_000


class StateReader:
    def __init__(self, engine: Engine, key: Key) -> None:
        self._engine, self._key, definition = engine, key, engine.definition
        self._seats = [f"p{seat}" for seat in range(definition.players)]
        # A word of the game's may have spaces in it.
        pieces = [
            *self._seats,
            *(piece for _, word in sorted(engine.words.items()) for piece in word.split()),
        ]
        self._spelling = {piece.casefold(): piece for piece in pieces} | {
            piece: piece for piece in pieces
        }
        self._told = {text: number for number, text in definition.told_words.items()}
        dealt = _dealt_words(engine)
        self._cards = {
            piece: place for place, piece in enumerate(dict.fromkeys(pieces)) if piece in dealt
        }
        samples = _sampled_states(engine, key)
        self._labels = {
            word for word in set.intersection(*map(set, samples)) if not re.search(r"\d", word)
        }
        self._left = HISTORIES_IN_ALL
        habits: tuple[Callable[[list[str]], object], ...] = (
            self._cards_ascend,
            lambda words: self._cards_ascend(self._first_cards(words)),
            lambda words: len(self._first_cards(words)) if key.perfect_recall else 0,
            # An observation has a summary, whose words nobody is told.
            {piece for word in self._told for piece in word.split()}.union(self._seats).issuperset,
        )
        self._habits = [
            (habit, answers.pop())
            for habit in habits
            if len(answers := {*map(habit, samples)}) == 1
        ]

    def __call__(self, typed: str) -> str | None:
        """As the game spells it, or None if it is no state."""
        words = [
            self._spelling.get(word) or self._spelling.get(word.casefold(), "")
            for word in typed.split()
        ]
        is_sound = words and all(words) and words[0] in self._seats and self._labels <= {*words}
        is_sound = is_sound and all(habit(words) == usual for habit, usual in self._habits)
        return (
            " ".join(words)
            if is_sound and (not self._key.perfect_recall or self._may_be_told(words))
            else None
        )

    def _first_cards(self, words: list[str]) -> list[str]:
        runs = itertools.groupby(words, self._cards.__contains__)
        return next((list(run) for are_cards, run in runs if are_cards), [])

    def _cards_ascend(self, words: list[str]) -> bool:
        places = map(self._cards.get, words)
        return all(
            first is None or second is None or first < second
            for first, second in itertools.pairwise(places)
        )

    def _may_be_told(self, words: list[str]) -> bool:
        """False only if a whole search finds no history. Fresh hands are searched one by one."""
        player, start = self._seats.index(words[0]), Snapshot.after(self._engine)
        told = [self._told.get(word, -1) for word in words[1:]]
        opening = start.words(player).tolist()
        if -1 in told or told[: len(opening)] != opening:
            return False
        position, first = start.position[None], len(opening)
        is_fresh = opening and not self._engine.definition.secrets_outlive_chapters
        ends = [
            end for end in range(first + 1, len(told)) if is_fresh and told[end - 1] == opening[-1]
        ]
        for end in [*ends, len(told)]:
            movers = (CHANCE, CHANCE) if end in ends else (player, player)
            evidence = Evidence(
                listener=player, words=np.array(told[first:end], np.int32), movers=movers
            )
            limit = max(0, self._left - HISTORIES_A_STRING)
            for count, found in CompiledEnumerator(self._engine, position, evidence).walk(
                keeps_moves=False
            ):
                self._left -= count
                if self._left < limit:
                    return True
                if len(found.heard):
                    position, first = found.positions[:1], end
                    break
            else:
                return False
        return True


def _sampled_states(engine: Engine, key: Key) -> list[list[str]]:
    batch, samples = GameBatch(engine, SAMPLED_GAMES), list[list[str]]()
    batch.seed(0)
    batch.start(rows := batch.rows)
    while len(samples) < SAMPLED_STATES:
        batch.restart_finished(rows)
        samples += [batch.text(row, key.name).split() for row in rows]
        batch.play(rows, batch.draw(rows, batch.uniform(rows)))
    return samples


def _dealt_words(engine: Engine) -> set[str]:
    """Those that the first player to act has heard in some deals, but not in all."""
    batch = GameBatch(engine, SAMPLED_DEALS)
    batch.seed(0)
    batch.start(batch.rows)
    heard = [{*batch.text(row, "information_state").split()[1:]} for row in batch.rows]
    varied = set.union(*heard) - set.intersection(*heard)
    return {word for word in varied if re.fullmatch(r"[\w-]+", word)}  # not `0:flor`
