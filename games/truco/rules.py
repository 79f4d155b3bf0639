"""The rules of Truco Gaudério: whose turn it is, what they may do, and the course of a match."""

from skull_spiel.games.cards.dealing import (
    can_come_next,
    deal_rest_of_hand,
    offer_any_card,
    offer_cards,
    offer_next_card,
)
from skull_spiel.games.cards.sets import holds
from skull_spiel.games.core.contract import Position, Record, Tables
from skull_spiel.games.core.words import EVERYONE, tell
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.truco.bets import (
    ENVIDO_CALLS,
    FLOR_POINTS,
    RAISES,
    is_envido_call,
    is_truco_call,
    make_call,
)
from skull_spiel.games.truco.calls import accept_raise, may_raise, return_to_turn
from skull_spiel.games.truco.counts import is_flor, showdown
from skull_spiel.games.truco.match import (
    award,
    cards_needed,
    clear_table,
    deal_card,
    pick_up_hands,
    score_hand,
)
from skull_spiel.games.truco.parameters import MAX_HAND_VALUE
from skull_spiel.games.truco.position import (
    ACCEPT,
    ANSWERING,
    DEALING,
    FINISHED,
    FIRST_CALL,
    FLOR,
    FOLD,
    NOBODY,
    REFUSE,
    SILENT,
    TEAMS,
    TRUCO,
    other_team,
    seats_after,
    team_of,
)
from skull_spiel.games.truco.tricks import play_card
from skull_spiel.games.truco.words import said_of


@compiled
def start(position: Position, tables: Tables, news: Record) -> None:
    for team in range(TEAMS):
        position.score[team] = tables.starting_score[team]
    begin_hand(position, tables, 0, news)


@compiled
def choices(position: Position, tables: Tables) -> int:
    """The set of actions open to the acting player."""
    player = position.to_act
    if position.phase == ANSWERING:
        actions = 1 << ACCEPT | 1 << REFUSE | RAISES[position.pending]
    else:
        actions = position.hand[player] | 1 << FOLD
        if may_raise(position, player) and position.hand_value < MAX_HAND_VALUE:
            actions |= 1 << (TRUCO + position.hand_value - 1)
    has_played = position.hand[player] != position.dealt[player]
    if position.envido_is_open and position.hand_value == 1 and not has_played:
        actions |= ENVIDO_CALLS
    return actions & tables.actions


@compiled
def is_legal(position: Position, tables: Tables, action: int) -> bool:
    if position.phase == DEALING:
        needed = cards_needed(position, tables)
        return can_come_next(action, position.undealt, position.last_dealt, needed)
    return holds(choices(position, tables), action)


@compiled
def legal_actions(position: Position, tables: Tables, options: Record) -> None:
    offer_cards(options, 0, choices(position, tables))


@compiled
def chance_outcomes(position: Position, tables: Tables, options: Record) -> None:
    offer_next_card(options, position.undealt, position.last_dealt, cards_needed(position, tables))


@compiled
def random_action(position: Position, tables: Tables, random: Record, drawn: Record) -> int:
    return offer_any_card(drawn, random, 0, choices(position, tables))


@compiled
def random_outcomes(position: Position, tables: Tables, random: Record, drawn: Record) -> None:
    needed = cards_needed(position, tables)
    deal_rest_of_hand(drawn, random, position.undealt, position.last_dealt, needed)


@compiled
def apply(position: Position, tables: Tables, action: int, news: Record) -> None:
    if position.phase == DEALING:
        if deal_card(position, tables, action):
            pick_up_hands(position, tables, news)
            if tables.flor:
                declare_flors(position, tables, news)
        return
    player, winner = position.to_act, NOBODY
    tell(news, EVERYONE, said_of(player, action))
    if action < FOLD:
        winner = play_card(position, tables, action)
    elif action == FOLD:
        winner = other_team(team_of(player))
    elif action >= FIRST_CALL:
        is_reply = position.phase == ANSWERING
        answerer = position.caller if is_reply else seats_after(tables, player, 1)
        make_call(position, tables, action, player, answerer)
    elif not is_truco_call(position.pending):
        settle_envido_or_flor(position, tables, action, news)
    elif action == ACCEPT:
        accept_raise(position, player)
    else:
        winner = team_of(position.caller)
    if winner != NOBODY:
        end_hand(position, tables, winner, news)


@compiled
def begin_hand(position: Position, tables: Tables, mao: int, news: Record) -> None:
    for player in range(tables.players):
        position.has_flor[player] = False
        position.announced[player] = SILENT
    position.envido_is_open = True
    clear_table(position, tables, mao, news)


@compiled
def declare_flors(position: Position, tables: Tables, news: Record) -> None:
    """Flors on one side score at once. Otherwise the first on each side bet against each other."""
    flors, first, rival = 0, NOBODY, NOBODY
    for seat in range(tables.players):
        player = seats_after(tables, position.mao, seat)
        if is_flor(position.hand[player]):
            position.has_flor[player], position.envido_is_open = True, False
            tell(news, EVERYONE, said_of(player, FLOR))
            flors += 1
            if first == NOBODY:
                first = player
            elif rival == NOBODY and team_of(player) != team_of(first):
                rival = player
    if rival != NOBODY:
        make_call(position, tables, FLOR, first, rival)
    elif first != NOBODY:
        award(position, tables, team_of(first), FLOR_POINTS * flors)


@compiled
def settle_envido_or_flor(position: Position, tables: Tables, answer: int, news: Record) -> None:
    if answer == ACCEPT:
        winner = showdown(position, tables, not is_envido_call(position.pending), news)
        points = position.if_accepted
    else:
        winner, points = position.caller, position.if_refused
    return_to_turn(position)
    award(position, tables, team_of(winner), points)
    # Envido comes first: a truco that it interrupted still awaits its answer.
    truco_caller = position.called_by[TRUCO - FIRST_CALL]
    if truco_caller != NOBODY and position.phase != FINISHED:
        make_call(position, tables, TRUCO, truco_caller, seats_after(tables, truco_caller, 1))


@compiled
def end_hand(position: Position, tables: Tables, winner: int, news: Record) -> None:
    score_hand(position, tables, winner)
    if position.phase != FINISHED:
        begin_hand(position, tables, seats_after(tables, position.mao, 1), news)
