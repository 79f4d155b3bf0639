"""What a Truco player sees now, in words and as a tensor."""

from skull_spiel.games.core.contract import Position, Record, Tables
from skull_spiel.games.core.tensors import flag, many_hot, one_hot, one_hot_viewer
from skull_spiel.games.core.words import own, show
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.truco import words
from skull_spiel.games.truco.deck import DECK_SIZE
from skull_spiel.games.truco.parameters import MAX_HAND_VALUE, Match, Parameters
from skull_spiel.games.truco.position import (
    CALL_NAMES,
    CANNOT_BEAT,
    FIRST_CALL,
    PHASES,
    TEAMS,
    TIED,
)


@compiled
def summarise(position: Position, tables: Tables, player: int, summary: Record) -> None:
    """The state of the match. Cards and calls are in the hand's words, which come after it."""
    show(summary, words.SCORE)
    for team in range(TEAMS):
        show(summary, words.NUMBER + position.score[team])
    if tables.max_hands:
        show(summary, words.HANDS)
        show(summary, words.NUMBER + position.hands_played)
    show(summary, words.MAO + position.mao)


def match_pieces(parameters: Match) -> dict[str, tuple[int, ...]]:
    """Those with which the tensors of both Trucos begin."""
    players = parameters.players
    return {
        "player": (players,),
        "to_act": (players,),
        "mao": (players,),
        "turn": (players,),
        "phase": (len(PHASES),),
        "score": (TEAMS, parameters.target + 1),
    }


@compiled
def write_match(position: Position, tables: Tables, player: int, tensor: Record) -> None:
    players = tables.players
    one_hot_viewer(tensor, player, players)
    one_hot(tensor, position.to_act, players)
    one_hot(tensor, position.mao, players)
    one_hot(tensor, position.turn, players)
    one_hot(tensor, position.phase, len(PHASES))
    for team in range(TEAMS):
        one_hot(tensor, position.score[team], tables.target + 1)


SEAT_AXES = {
    **dict.fromkeys(("to_act", "mao", "turn", "score", "accepted_last", "flor", "announced"), 0),
    **dict.fromkeys(("played", "trick_winners", "calls"), 1),
}


def pieces(parameters: Parameters) -> dict[str, tuple[int, ...]]:
    players, tricks = parameters.players, parameters.cards
    return {
        **match_pieces(parameters),
        "hand": (DECK_SIZE,),
        "played": (tricks, players, DECK_SIZE),
        "trick_winners": (tricks, TIED + 1),
        "hand_value": (MAX_HAND_VALUE,),
        "accepted_last": (TEAMS,),
        "pending": (len(CALL_NAMES),),
        "calls": (len(CALL_NAMES), players),
        "flor": (players,),
        "announced": (players, CANNOT_BEAT + 1),
        **({"hands": (parameters.max_hands + 1,)} if parameters.max_hands else {}),
    }


@compiled
def write_tensor(position: Position, tables: Tables, player: int, tensor: Record) -> None:
    players = tables.players
    write_match(position, tables, player, tensor)
    many_hot(tensor, own(position.hand, player, 0), DECK_SIZE)
    for trick in range(tables.cards):
        for owner in range(players):
            one_hot(tensor, position.played[trick, owner], DECK_SIZE)
    for trick in range(tables.cards):
        one_hot(tensor, position.trick_winner[trick], TIED + 1)
    one_hot(tensor, position.hand_value - 1, MAX_HAND_VALUE)
    one_hot(tensor, position.accepted_last, TEAMS)
    one_hot(tensor, position.pending - FIRST_CALL, len(CALL_NAMES))
    for call in range(len(CALL_NAMES)):
        one_hot(tensor, position.called_by[call], players)
    for owner in range(players):
        flag(tensor, position.has_flor[owner])
    for owner in range(players):
        one_hot(tensor, position.announced[owner], CANNOT_BEAT + 1)
    if tables.max_hands:
        one_hot(tensor, position.hands_played, tables.max_hands + 1)
