"""What an Amê player sees now, in words and as a tensor."""

from skull_spiel.games.canvas import many_hot, one_hot
from skull_spiel.games.cards import without_lowest
from skull_spiel.games.compiling import compiled
from skull_spiel.games.contract import Position, Record, Tables
from skull_spiel.games.flower_cards import DECK_SIZE, NO_CARD
from skull_spiel.games.hanafuda import words
from skull_spiel.games.hanafuda.parameters import PLAYERS, Parameters
from skull_spiel.games.hanafuda.position import PHASES
from skull_spiel.games.machine import lowest_bit
from skull_spiel.games.words import show


@compiled
def summarise(position: Position, tables: Tables, player: int, summary: Record) -> None:
    """Every card played so far is still in sight, so this is the whole observation."""
    show(summary, words.STEPS_DONE + position.steps_done)
    show_cards(summary, words.ON_TABLE, position.table)
    show_cards(summary, words.IN_HAND, position.hand[player])
    for seat in range(PLAYERS):
        show_cards(summary, words.IN_PILE + seat, position.pile[seat])
    if position.drawn != NO_CARD:
        show_cards(summary, words.DRAWS, 1 << position.drawn)


@compiled
def show_cards(summary: Record, heading: int, cards: int) -> None:
    show(summary, heading)
    while cards:
        show(summary, words.CARD + lowest_bit(cards))
        cards = without_lowest(cards)


def pieces(parameters: Parameters) -> dict[str, tuple[int, ...]]:
    return {
        "player": (PLAYERS,),
        "to_act": (PLAYERS,),
        "phase": (len(PHASES),),
        "steps_done": (parameters.steps + 1,),
        "hand": (DECK_SIZE,),
        "table": (DECK_SIZE,),
        "drawn": (DECK_SIZE,),
        "piles": (PLAYERS, DECK_SIZE),
    }


@compiled
def paint(position: Position, tables: Tables, player: int, canvas: Record) -> None:
    one_hot(canvas, player, PLAYERS)
    one_hot(canvas, position.to_act, PLAYERS)
    one_hot(canvas, position.phase, len(PHASES))
    one_hot(canvas, position.steps_done, tables.steps + 1)
    many_hot(canvas, position.hand[player], DECK_SIZE)
    many_hot(canvas, position.table, DECK_SIZE)
    one_hot(canvas, position.drawn, DECK_SIZE)
    for seat in range(PLAYERS):
        many_hot(canvas, position.pile[seat], DECK_SIZE)
