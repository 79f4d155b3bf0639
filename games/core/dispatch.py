"""Calls any game's rules through its engine record.

Code that calls these is compiled once for all games. It holds a position as an array of int64,
whose first item says who acts.
"""

from skull_spiel.games.core.contract import CHANCE, Array, Record
from skull_spiel.games.jit.compiling import compiled, inlined
from skull_spiel.games.jit.intrinsics import ask, call


@compiled
def to_act(position: Array) -> int:
    """A player, `CHANCE` or `GAME_OVER`."""
    return position[0]


@compiled
def start(engine: Record, position: Array, news: Record) -> None:
    for index in range(len(position)):
        position[index] = 0
    news.count = 0
    call(engine.start, (position, engine.tables, news))


@compiled
def list_options(engine: Record, position: Array, options: Record) -> None:
    """The legal actions or the chance outcomes of an unfinished game."""
    options.count = 0
    rule = engine.chance_outcomes if to_act(position) == CHANCE else engine.legal_actions
    call(rule, (position, engine.tables, options))


@inlined
def draw_outcomes(engine: Record, position: Array, random: Record, drawn: Record) -> bool:
    """Chance's next moves, in order, without listing them. False if they must be listed."""
    drawn.count = 0
    if engine.random_outcomes:
        call(engine.random_outcomes, (position, engine.tables, random, drawn))
    return drawn.count > 0


@inlined
def draw_action(engine: Record, position: Array, random: Record, drawn: Record) -> int:
    """One legal action, without listing them. Returns their number, or 0 if they must be listed."""
    drawn.count = 0
    if not engine.random_action:
        return 0
    return ask(engine.random_action, (position, engine.tables, random, drawn))


@compiled
def is_legal(engine: Record, position: Array, action: int) -> bool:
    return ask(engine.is_legal, (position, engine.tables, action)) != 0


@compiled
def apply(engine: Record, position: Array, action: int, news: Record) -> None:
    news.count = 0
    call(engine.apply, (position, engine.tables, action, news))


@compiled
def returns(engine: Record, position: Array, payoffs: Array) -> None:
    call(engine.returns, (position, engine.tables, payoffs))
