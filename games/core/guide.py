"""A game in words, for people who play it. `docs/looking.md` shows how to write one.

No compiled code imports this module or a game's guide, so a change of wording recompiles nothing.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from skull_spiel.games.core import dispatch
from skull_spiel.games.core.contract import Position, Record, Tables
from skull_spiel.games.core.words import NEWS

# A guide's usual scales, by the name of the payoff.
SCALES = {"win": "a loss to a win", "points": "the lead in points"}


class Reader(NamedTuple):
    """Whom the sentences are for.

    Attributes:
        seat: Who is called "you", if anyone.
        sees_all: Whether everyone's secrets may be told, or only that seat's.
    """

    seat: int | None
    sees_all: bool


@dataclass(frozen=True, eq=False)
class Step:
    """One move by a player or by chance. Its positions hold the hidden cards too: ask `sees`.

    `sees(seat)` says if the reader may be told that seat's secrets. `name(seat)` is "you" or
    "player 1", `whose(seat)` is "your" or "player 1's", and `side(team)` names a team.
    `after_with(max_rounds=3)` is the position had the tables said so, which suits an `Ending`.

    Attributes:
        before: The position in which it was made.
        after: The position that it led to.
        player: Who made it: a seat, or `CHANCE`.
        action: Its id.
        words: The text of the words that it told the reader.
        reader: Whom the sentences are for.
        tables: The game's tables.
        teams: Each player's team.
        engine: The compiled rules, for `after_with`.
    """

    before: Position
    after: Position
    player: int
    action: int
    words: Sequence[str]
    reader: Reader
    tables: Tables
    teams: Sequence[int]
    engine: Record

    def sees(self, seat: int) -> bool:
        """Whether the reader may be told this seat's secrets."""
        return self.reader.sees_all or self.reader.seat == seat

    def name(self, seat: int) -> str:
        """`you` or `player 1`."""
        return "you" if seat == self.reader.seat else f"player {seat}"

    def whose(self, seat: int) -> str:
        """`your` or `player 1's`."""
        return "your" if seat == self.reader.seat else f"player {seat}'s"

    def side(self, team: int) -> str:
        """`your team` or `team 1`; for a team of one, its player's name."""
        seats = [seat for seat, own in enumerate(self.teams) if own == team]
        if len(seats) == 1:
            return self.name(seats[0])
        return "your team" if self.reader.seat in seats else f"team {team}"

    def after_with(self, **changes: int) -> Position:
        """What `after` would be, with these fields of the tables changed, such as `max_rounds=3`.

        Rules clear the table in the very move that ends a round. With a cap on the rounds that this
        one reaches, they stop there instead, and leave its cards in sight.
        """
        tables, position = np.array([self.tables]), np.array([self.before])
        for name, value in changes.items():
            tables[name] = value
        record = np.array([self.engine])[0]
        record["tables"] = tables.ctypes.data
        dispatch.apply(record, position.view(np.int64), self.action, np.empty(1, NEWS)[0])
        return position[0]


class Ending(NamedTuple):
    """Among a step's sentences: those so far end a trick, a hand or a round.

    `play` shows them with this position, and waits. The game itself never stands there.
    """

    position: Position


class Move(NamedTuple):
    """A legal action, as `play` offers it.

    Attributes:
        label: The words on its button.
        spots: The spots of the picture that choose it, such as the cards that it plays. A spot is
            an SVG shape with the attribute `data-spot="NAME"`.
        note: What to know before making it. If there is one, clicks only lead to its button.
    """

    label: str
    spots: Sequence[str] = ()
    note: str = ""


@dataclass(frozen=True)
class Result:
    """How a game came out.

    Attributes:
        sentence: Who won, and why.
        points: For each side's name, what it scored for, and how much.
    """

    sentence: str
    points: Mapping[str, Sequence[tuple[str, int]]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Guide:
    """What a game says to a person. Every part is optional. A sentence gets its capital later.

    Attributes:
        rules: A short account of the rules, in paragraphs.
        sentences: `(step)`: what the reader learns from a step, if anything. If the step clears
            the table, yield `Ending(position)` after them: `play` draws that, and waits.
        result: `(steps)`: the `Result` of a finished game, as far as the reader knows it.
        move: `(position, tables, action)`: the `Move` of a legal action. By default, its name.
        marks: `(step)`: the spots that show where a step happened.
        draws_onlooker: Whether `draw` takes `ONLOOKER` as its viewer, and then shows no secrets.
        scale: What the range of returns means, such as `a loss to a win`.
        spellings: Words that a person may type for parts of an action's name: `{"10": "T"}`.
        needless: `(position, tables)`: actions that everyone can see are no better than some other.
            `ismcts` and `network_search` never take them.
    """

    rules: Sequence[str] = ()
    sentences: Callable[[Step], Iterable[str | Ending]] | None = None
    result: Callable[[Sequence[Step]], Result] | None = None
    move: Callable[[Position, Tables, int], Move] | None = None
    marks: Callable[[Step], Iterable[str]] | None = None
    draws_onlooker: bool = False
    scale: str = "the worst result to the best"
    spellings: Mapping[str, str] = field(default_factory=dict)
    needless: Callable[[Position, Tables], Sequence[int]] = lambda position, tables: ()


def counted(count: int, noun: str) -> str:
    """`1 point`, `2 points`."""
    return f"{count} {noun}{'' if abs(count) == 1 else 's'}"


def listed(items: Iterable[str]) -> str:
    """`a`, `a and b`, `a, b and c`."""
    *others, last = list(items) or ["nothing"]
    return f"{', '.join(others)} and {last}" if others else last


def capitalised(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]
