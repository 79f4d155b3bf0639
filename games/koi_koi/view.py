"""What a Koi-Koi player sees now, in words and as a tensor."""

from skull_spiel.games.cards.dealing import show_cards
from skull_spiel.games.cards.flower_cards import DECK_SIZE
from skull_spiel.games.core.contract import Position, Record, Tables
from skull_spiel.games.core.tensors import many_hot, one_hot, one_hot_viewer
from skull_spiel.games.core.words import own, show
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.koi_koi import words
from skull_spiel.games.koi_koi.parameters import HAND_SIZE, PLAYERS, Parameters
from skull_spiel.games.koi_koi.position import PHASES


@compiled
def summarise(position: Position, tables: Tables, player: int, summary: Record) -> None:
    """The score and the cards in sight. The round's words, which come after it, tell the rest."""
    show(summary, words.ROUNDS_PLAYED + position.rounds_played)
    show(summary, words.DEALER + position.dealer)
    show(summary, words.POINTS)
    for seat in range(PLAYERS):
        show(summary, words.NUMBER + position.points[seat])
    show(summary, words.CALLS)
    for seat in range(PLAYERS):
        show(summary, words.NUMBER + position.calls[seat])
    show_cards(summary, words.ON_TABLE, words.CARD, position.table)
    show_cards(summary, words.IN_HAND, words.CARD, own(position.hand, player, 0))
    for seat in range(PLAYERS):
        show_cards(summary, words.IN_PILE + seat, words.CARD, position.pile[seat])


SEAT_AXES = dict.fromkeys(("to_act", "dealer", "points", "calls", "piles"), 0)


def pieces(parameters: Parameters) -> dict[str, tuple[int, ...]]:
    return {
        "player": (PLAYERS,),
        "to_act": (PLAYERS,),
        "dealer": (PLAYERS,),
        "phase": (len(PHASES),),
        "rounds": (parameters.rounds + 1,),
        "points": (PLAYERS, PLAYERS * parameters.points + 1),
        "calls": (PLAYERS, HAND_SIZE),
        "hand": (DECK_SIZE,),
        "table": (DECK_SIZE,),
        "waiting": (DECK_SIZE,),
        "piles": (PLAYERS, DECK_SIZE),
    }


@compiled
def write_tensor(position: Position, tables: Tables, player: int, tensor: Record) -> None:
    one_hot_viewer(tensor, player, PLAYERS)
    one_hot(tensor, position.to_act, PLAYERS)
    one_hot(tensor, position.dealer, PLAYERS)
    one_hot(tensor, position.phase, len(PHASES))
    one_hot(tensor, position.rounds_played, tables.rounds + 1)
    all_points = PLAYERS * tables.points
    for seat in range(PLAYERS):
        # Only a match's last round can take a player out of this range.
        one_hot(tensor, min(max(position.points[seat], 0), all_points), all_points + 1)
    for seat in range(PLAYERS):
        one_hot(tensor, position.calls[seat], HAND_SIZE)
    many_hot(tensor, own(position.hand, player, 0), DECK_SIZE)
    many_hot(tensor, position.table, DECK_SIZE)
    one_hot(tensor, position.waiting, DECK_SIZE)
    for seat in range(PLAYERS):
        many_hot(tensor, position.pile[seat], DECK_SIZE)
