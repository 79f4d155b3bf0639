"""Dealing a hand and scoring it. Both Trucos share them."""

from skull_spiel.games.cards.dealing import tell_cards
from skull_spiel.games.cards.sets import card_set
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array, Position, Record, Tables
from skull_spiel.games.core.words import EVERYONE, ONLOOKER, new_chapter, only, tell
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import count_bits
from skull_spiel.games.truco.calls import return_to_turn
from skull_spiel.games.truco.parameters import Match
from skull_spiel.games.truco.position import (
    DEALING,
    FINISHED,
    NO_CARD,
    NOBODY,
    seats_after,
    team_of,
)
from skull_spiel.games.truco.words import DEALT, NEW_HAND, OWN_CARD


def match_tables(parameters: Match) -> dict[str, object]:
    return {
        "players": parameters.players,
        "target": parameters.target,
        "starting_score": (parameters.score0, parameters.score1),
        "max_hands": parameters.max_hands,
        "pays_points": parameters.payoff == "points",
        "deck": card_set(parameters.card_ids),
    }


def cards_to_deal(position: Position, tables: Tables) -> int:
    return int(tables.cards) - int(position.dealt[position.receiver]).bit_count()


@compiled
def clear_table(position: Position, tables: Tables, mao: int, news: Record) -> None:
    for player in range(tables.players):
        position.dealt[player] = position.hand[player] = 0
        for trick in range(tables.cards):
            position.played[trick, player] = NO_CARD
    for trick in range(tables.cards):
        position.leader[trick] = position.trick_winner[trick] = NOBODY
    for call in range(len(position.called_by)):
        position.called_by[call] = NOBODY
    position.mao = position.turn = position.leader[0] = position.receiver = mao
    position.undealt, position.last_dealt = tables.deck, NO_CARD
    position.trick, position.hand_value, position.accepted_last = 0, 1, NOBODY
    return_to_turn(position)
    position.phase, position.to_act = DEALING, CHANCE
    new_chapter(news)
    tell(news, EVERYONE, NEW_HAND)


@compiled
def cards_needed(position: Position, tables: Tables) -> int:
    return tables.cards - count_bits(position.dealt[position.receiver])


@compiled
def deal_card(position: Position, tables: Tables, card: int) -> bool:
    """Returns whether everyone now has their cards."""
    position.dealt[position.receiver] |= 1 << card
    position.undealt ^= 1 << card
    position.last_dealt = card
    if cards_needed(position, tables) > 0:
        return False
    position.receiver, position.last_dealt = seats_after(tables, position.receiver, 1), NO_CARD
    return position.receiver == position.mao


@compiled
def pick_up_hands(position: Position, tables: Tables, news: Record) -> None:
    for player in range(tables.players):
        position.hand[player] = position.dealt[player]
        tell_cards(news, only(player), OWN_CARD, position.hand[player])
    tell(news, only(ONLOOKER), DEALT)
    return_to_turn(position)


@compiled
def score_hand(position: Position, tables: Tables, winner: int) -> None:
    return_to_turn(position)
    position.hands_played += 1
    award(position, tables, winner, position.hand_value)
    if position.hands_played == tables.max_hands:
        finish(position)


@compiled
def award(position: Position, tables: Tables, team: int, points: int) -> None:
    """Reaching the target ends the match at once, even in mid-hand."""
    position.score[team] = min(position.score[team] + points, tables.target)
    if position.score[team] == tables.target:
        finish(position)


@compiled
def finish(position: Position) -> None:
    position.phase, position.to_act = FINISHED, GAME_OVER


@compiled
def returns(position: Position, tables: Tables, payoffs: Array) -> None:
    lead = position.score[0] - position.score[1]
    if tables.pays_points:
        payoff = lead - (tables.starting_score[0] - tables.starting_score[1])
    else:
        payoff = max(-1, min(lead, 1))
    for player in range(tables.players):
        payoffs[player] = payoff if team_of(player) == 0 else -payoff
