"""What an Amê player sees now, in words and as a tensor."""

from skull_spiel.games.cards.dealing import show_cards
from skull_spiel.games.cards.flower_cards import DECK_SIZE, NO_CARD
from skull_spiel.games.core.contract import Position, Record, Tables
from skull_spiel.games.core.tensors import many_hot, one_hot, one_hot_viewer
from skull_spiel.games.core.words import own, show
from skull_spiel.games.hanafuda import words
from skull_spiel.games.hanafuda.parameters import PLAYERS, Parameters
from skull_spiel.games.hanafuda.position import PHASES
from skull_spiel.games.jit.compiling import compiled


@compiled
def summarise(position: Position, tables: Tables, player: int, summary: Record) -> None:
    """Every card played so far is still in sight, so this is the whole observation."""
    show(summary, words.STEPS_DONE + position.steps_done)
    show_cards(summary, words.ON_TABLE, words.CARD, position.table)
    show_cards(summary, words.IN_HAND, words.CARD, own(position.hand, player, 0))
    for seat in range(PLAYERS):
        show_cards(summary, words.IN_PILE + seat, words.CARD, position.pile[seat])
    if position.drawn != NO_CARD:
        show_cards(summary, words.DRAWS, words.CARD, 1 << position.drawn)


SEAT_AXES = dict.fromkeys(("to_act", "piles"), 0)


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
def write_tensor(position: Position, tables: Tables, player: int, tensor: Record) -> None:
    one_hot_viewer(tensor, player, PLAYERS)
    one_hot(tensor, position.to_act, PLAYERS)
    one_hot(tensor, position.phase, len(PHASES))
    one_hot(tensor, position.steps_done, tables.steps + 1)
    many_hot(tensor, own(position.hand, player, 0), DECK_SIZE)
    many_hot(tensor, position.table, DECK_SIZE)
    one_hot(tensor, position.drawn, DECK_SIZE)
    for seat in range(PLAYERS):
        many_hot(tensor, position.pile[seat], DECK_SIZE)
