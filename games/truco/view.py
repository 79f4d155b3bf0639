"""What a Truco player sees now, in words and as a tensor."""

from skull_spiel.games.canvas import flag, many_hot, one_hot
from skull_spiel.games.compiling import compiled
from skull_spiel.games.contract import Position, Record, Tables
from skull_spiel.games.truco import words
from skull_spiel.games.truco.deck import DECK_SIZE
from skull_spiel.games.truco.parameters import MAX_HAND_VALUE, Parameters
from skull_spiel.games.truco.position import (
    CALL_NAMES,
    CANNOT_BEAT,
    FIRST_CALL,
    PHASES,
    TEAMS,
    TIED,
)
from skull_spiel.games.words import show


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


def pieces(parameters: Parameters) -> dict[str, tuple[int, ...]]:
    players, tricks = parameters.players, parameters.cards
    return {
        "player": (players,),
        "to_act": (players,),
        "mao": (players,),
        "turn": (players,),
        "phase": (len(PHASES),),
        "score": (TEAMS, parameters.target + 1),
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
def paint(position: Position, tables: Tables, player: int, canvas: Record) -> None:
    players = tables.players
    one_hot(canvas, player, players)
    one_hot(canvas, position.to_act, players)
    one_hot(canvas, position.mao, players)
    one_hot(canvas, position.turn, players)
    one_hot(canvas, position.phase, len(PHASES))
    for team in range(TEAMS):
        one_hot(canvas, position.score[team], tables.target + 1)
    many_hot(canvas, position.hand[player], DECK_SIZE)
    for trick in range(tables.cards):
        for owner in range(players):
            one_hot(canvas, position.played[trick, owner], DECK_SIZE)
    for trick in range(tables.cards):
        one_hot(canvas, position.trick_winner[trick], TIED + 1)
    one_hot(canvas, position.hand_value - 1, MAX_HAND_VALUE)
    one_hot(canvas, position.accepted_last, TEAMS)
    one_hot(canvas, position.pending - FIRST_CALL, len(CALL_NAMES))
    for call in range(len(CALL_NAMES)):
        one_hot(canvas, position.called_by[call], players)
    for owner in range(players):
        flag(canvas, position.has_flor[owner])
    for owner in range(players):
        one_hot(canvas, position.announced[owner], CANNOT_BEAT + 1)
    if tables.max_hands:
        one_hot(canvas, position.hands_played, tables.max_hands + 1)
