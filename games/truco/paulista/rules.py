"""The rules of Truco Paulista: whose turn it is, what they may do, and the course of a match."""

from skull_spiel.games.cards.dealing import (
    deal_rest_of_hand,
    offer_any_card,
    offer_cards,
    offer_next_card,
)
from skull_spiel.games.cards.sets import without_lowest
from skull_spiel.games.core.contract import Position, Record, Tables
from skull_spiel.games.core.options import offer, offer_chance
from skull_spiel.games.core.words import EVERYONE, all_but, only, tell
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import count_bits, lowest_bit
from skull_spiel.games.truco.calls import accept_raise, await_answer, may_raise, stake_hand
from skull_spiel.games.truco.match import (
    cards_needed,
    clear_table,
    deal_card,
    pick_up_hands,
    score_hand,
)
from skull_spiel.games.truco.paulista.deck import DECK_SIZE, STRENGTH
from skull_spiel.games.truco.paulista.parameters import HAND_VALUES, ONZE_VALUE, PLAYERS
from skull_spiel.games.truco.paulista.position import (
    ACCEPT,
    FIRST_CALL,
    HIDE,
    MAO_DE_ONZE,
    REFUSE,
    TRUCO,
    TURN_UP,
)
from skull_spiel.games.truco.paulista.words import HIDES_A_CARD
from skull_spiel.games.truco.position import (
    ANSWERING,
    DEALING,
    FINISHED,
    NO_CARD,
    NOBODY,
    other_team,
)
from skull_spiel.games.truco.tricks import play_to_trick
from skull_spiel.games.truco.words import VIRA, said_of


@compiled
def start(position: Position, tables: Tables, news: Record) -> None:
    for player in range(PLAYERS):
        position.score[player] = tables.starting_score[player]
    begin_hand(position, tables, 0, news)


@compiled
def lacks_one_point(position: Position, tables: Tables, player: int) -> bool:
    return position.score[player] == tables.target - 1


@compiled
def legal_actions(position: Position, tables: Tables, options: Record) -> None:
    player = position.to_act
    if position.phase == ANSWERING:
        offer(options, ACCEPT)
        offer(options, REFUSE)
    else:
        offer_cards(options, 0, position.hand[player])
        if tables.face_down and position.trick > 0:
            offer_cards(options, HIDE, position.hand[player])
    if may_call(position, tables, player):
        offer(options, TRUCO + position.calls)


@compiled
def may_call(position: Position, tables: Tables, player: int) -> bool:
    """Nobody calls in the mão de onze or the mão de ferro."""
    if lacks_one_point(position, tables, 0) or lacks_one_point(position, tables, 1):
        return False
    is_reply = position.phase == ANSWERING
    return position.calls < tables.calls and (is_reply or may_raise(position, player))


@compiled
def chance_outcomes(position: Position, tables: Tables, options: Record) -> None:
    needed = cards_needed(position, tables)
    if needed:
        offer_next_card(options, position.undealt, position.last_dealt, needed)
        return
    cards = position.undealt
    while cards:
        offer_chance(options, TURN_UP + lowest_bit(cards), 1 / count_bits(position.undealt))
        cards = without_lowest(cards)


@compiled
def random_outcomes(position: Position, tables: Tables, random: Record, drawn: Record) -> None:
    needed = cards_needed(position, tables)
    if needed:
        deal_rest_of_hand(drawn, random, position.undealt, position.last_dealt, needed)
    else:
        offer_any_card(drawn, random, TURN_UP, position.undealt)


@compiled
def apply(position: Position, tables: Tables, action: int, news: Record) -> None:
    if position.phase == DEALING:
        if action < TURN_UP:
            deal_card(position, tables, action)
        else:
            turn_up(position, tables, action - TURN_UP, news)
        return
    player, winner = position.to_act, NOBODY
    if HIDE <= action < ACCEPT:
        tell(news, only(player), said_of(player, action))
        tell(news, all_but(player), said_of(player, HIDES_A_CARD))
    else:
        tell(news, EVERYONE, said_of(player, action))
    if action < ACCEPT:
        card = action % DECK_SIZE
        winner = play_to_trick(position, tables, card, action, STRENGTH[position.vira])
    elif action == ACCEPT:
        accept_raise(position, player)
    elif action == REFUSE:
        winner = position.caller
    else:
        make_call(position, action, player)
    if winner != NOBODY:
        score_hand(position, tables, winner)
        if position.phase != FINISHED:
            begin_hand(position, tables, other_team(position.mao), news)


@compiled
def begin_hand(position: Position, tables: Tables, mao: int, news: Record) -> None:
    position.vira, position.calls = NO_CARD, 0
    clear_table(position, tables, mao, news)


@compiled
def turn_up(position: Position, tables: Tables, vira: int, news: Record) -> None:
    """Ends the deal. In the mão de onze, the player who lacks one point answers before any play."""
    position.vira = vira
    pick_up_hands(position, tables, news)
    tell(news, EVERYONE, VIRA + vira)
    for player in range(PLAYERS):
        other = other_team(player)
        if lacks_one_point(position, tables, player) and not lacks_one_point(
            position, tables, other
        ):
            stake_hand(position, position.hand_value, ONZE_VALUE)
            await_answer(position, MAO_DE_ONZE, other, player)


@compiled
def make_call(position: Position, call: int, caller: int) -> None:
    stake_hand(position, HAND_VALUES[position.calls], HAND_VALUES[position.calls + 1])
    position.calls += 1
    position.called_by[call - FIRST_CALL] = caller
    await_answer(position, call, caller, other_team(caller))
