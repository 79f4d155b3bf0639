"""What a Paulista player sees now, as a tensor. The summary in words is Gaudério's."""

from skull_spiel.games.core.contract import Position, Record, Tables
from skull_spiel.games.core.tensors import flag, many_hot, one_hot
from skull_spiel.games.core.words import own
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.truco.parameters import MAX_CARDS
from skull_spiel.games.truco.paulista.deck import DECK_SIZE
from skull_spiel.games.truco.paulista.parameters import HAND_VALUES, PLAYERS, Parameters
from skull_spiel.games.truco.paulista.position import CALL_NAMES, FIRST_CALL, HIDE
from skull_spiel.games.truco.position import NO_CARD, TIED
from skull_spiel.games.truco.view import match_pieces, write_match

SEAT_AXES = {
    **dict.fromkeys(("to_act", "mao", "turn", "score", "accepted_last"), 0),
    **dict.fromkeys(("played", "face_down", "trick_winners"), 1),
}


def pieces(parameters: Parameters) -> dict[str, tuple[int, ...]]:
    return {
        **match_pieces(parameters),
        "hand": (DECK_SIZE,),
        "vira": (DECK_SIZE,),
        "played": (MAX_CARDS, PLAYERS, DECK_SIZE),
        "face_down": (MAX_CARDS, PLAYERS),
        "trick_winners": (MAX_CARDS, TIED + 1),
        "hand_value": (len(HAND_VALUES),),
        "accepted_last": (PLAYERS,),
        "pending": (len(CALL_NAMES),),
        **({"hands": (parameters.max_hands + 1,)} if parameters.max_hands else {}),
    }


@compiled
def write_tensor(position: Position, tables: Tables, player: int, tensor: Record) -> None:
    write_match(position, tables, player, tensor)
    many_hot(tensor, own(position.hand, player, 0), DECK_SIZE)
    one_hot(tensor, position.vira, DECK_SIZE)
    for trick in range(MAX_CARDS):
        for owner in range(PLAYERS):
            card = position.played[trick, owner]
            if card >= HIDE:
                card = card - HIDE if owner == player else NO_CARD
            one_hot(tensor, card, DECK_SIZE)
    for trick in range(MAX_CARDS):
        for owner in range(PLAYERS):
            flag(tensor, position.played[trick, owner] >= HIDE)
    for trick in range(MAX_CARDS):
        one_hot(tensor, position.trick_winner[trick], TIED + 1)
    for value in HAND_VALUES:
        flag(tensor, position.hand_value == value)
    one_hot(tensor, position.accepted_last, PLAYERS)
    one_hot(tensor, position.pending - FIRST_CALL, len(CALL_NAMES))
    if tables.max_hands:
        one_hot(tensor, position.hands_played, tables.max_hands + 1)
