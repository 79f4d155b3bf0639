"""The rules of Koi-Koi, in the order of a round."""

from skull_spiel.games.cards.dealing import offer_any_card, offer_cards, offer_next_card, tell_cards
from skull_spiel.games.cards.flower_cards import NO_CARD, SAME_MONTH
from skull_spiel.games.cards.sets import holds
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array, Position, Record, Tables
from skull_spiel.games.core.options import offer
from skull_spiel.games.core.words import EVERYONE, new_chapter, only, tell
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import count_bits
from skull_spiel.games.koi_koi import words
from skull_spiel.games.koi_koi.deal import deal_at_random, deals_through, offer_places
from skull_spiel.games.koi_koi.parameters import PLAYERS
from skull_spiel.games.koi_koi.position import (
    CALLING,
    DEAL_TO,
    DEALING,
    DRAWING,
    FINISHED,
    KOI_KOI,
    PICKING_FOR_HAND,
    PICKING_FOR_STOCK,
    PLACES,
    PLAYING,
    STOCK,
    STOP,
    TABLE,
    TAKE,
)
from skull_spiel.games.koi_koi.scoring import total

# With this many of a month on the table the player picks one. Any other number is taken whole.
CARDS_TO_PICK_FROM = 2
# The dealer wins this when nobody stops.
DEALERS_PRIVILEGE = 1


@compiled
def start(position: Position, tables: Tables, news: Record) -> None:
    for seat in range(PLAYERS):
        position.points[seat] = tables.points
    begin_round(position, 0, news)


@compiled
def is_legal(position: Position, tables: Tables, action: int) -> bool:
    phase = position.phase
    if phase == DEALING:
        return action >= DEAL_TO and deals_through(position, tables, action - DEAL_TO) > 0
    if phase == DRAWING:
        return holds(position.stock, action)
    if phase == CALLING:
        return action == STOP or (action == KOI_KOI and position.hand[position.turn] != 0)
    if phase == PLAYING:
        return action < TAKE and holds(position.hand[position.turn], action)
    return action >= TAKE and holds(position.table & SAME_MONTH[position.waiting], action - TAKE)


@compiled
def legal_actions(position: Position, tables: Tables, options: Record) -> None:
    hand = position.hand[position.turn]
    if position.phase == CALLING:
        if hand:
            offer(options, KOI_KOI)
        offer(options, STOP)
    elif position.phase == PLAYING:
        offer_cards(options, 0, hand)
    else:
        offer_cards(options, TAKE, position.table & SAME_MONTH[position.waiting])


@compiled
def chance_outcomes(position: Position, tables: Tables, options: Record) -> None:
    if position.phase == DEALING:
        offer_places(position, tables, options)
    else:
        offer_next_card(options, position.stock, NO_CARD, 1)


@compiled
def random_action(position: Position, tables: Tables, random: Record, drawn: Record) -> int:
    if position.phase != PLAYING:
        return 0  # the other lists are short
    return offer_any_card(drawn, random, 0, position.hand[position.turn])


@compiled
def random_outcomes(position: Position, tables: Tables, random: Record, drawn: Record) -> None:
    if position.phase == DEALING:
        deal_at_random(position, tables, random, drawn)
    else:
        offer_any_card(drawn, random, 0, position.stock)


@compiled
def apply(position: Position, tables: Tables, action: int, news: Record) -> None:
    phase = position.phase
    if phase == DEALING:
        deal_card(position, tables, action - DEAL_TO, news)
    elif phase == CALLING:
        call(position, tables, action, news)
    else:
        if phase == PLAYING:
            play_from_hand(position, action, news)
        elif phase == DRAWING:
            draw(position, action, news)
        else:
            capture(position, position.waiting, words.PICKS, 1 << (action - TAKE), news)
        continue_turn(position, tables, news)


@compiled
def returns(position: Position, tables: Tables, payoffs: Array) -> None:
    lead = position.points[0] - position.points[1]
    gain = lead if tables.pays_points else (lead > 0) - (lead < 0)
    payoffs[0], payoffs[1] = gain, -gain


@compiled
def begin_round(position: Position, dealer: int, news: Record) -> None:
    for seat in range(PLAYERS):
        position.hand[seat] = position.pile[seat] = position.calls[seat] = 0
    for place in range(len(PLACES)):
        position.dealt[place] = 0
    position.table = position.stock = position.cards_dealt = 0
    position.waiting = NO_CARD
    position.dealer = position.turn = dealer
    position.phase = DEALING
    position.to_act = CHANCE
    new_chapter(news)


@compiled
def deal_card(position: Position, tables: Tables, place: int, news: Record) -> None:
    position.dealt[place] |= 1 << tables.cards[position.cards_dealt]
    position.cards_dealt += 1
    if position.cards_dealt < tables.deck_size:
        return
    position.table, position.stock = position.dealt[TABLE], position.dealt[STOCK]
    tell(news, EVERYONE, words.NEW_ROUND)
    announce(news, words.ON_TABLE, position.table)
    tell(news, EVERYONE, words.IN_HAND)
    for seat in range(PLAYERS):
        position.hand[seat] = position.dealt[seat]
        tell_cards(news, only(seat), words.CARD, position.hand[seat])
    begin_turn(position, position.dealer)


@compiled
def begin_turn(position: Position, seat: int) -> None:
    position.to_act = position.turn = seat
    position.total_before = total(position.pile[seat], position.calls[seat])
    position.phase = PLAYING


@compiled
def play_from_hand(position: Position, card: int, news: Record) -> None:
    position.hand[position.turn] ^= 1 << card
    announce(news, words.PLAYS + position.turn, 1 << card)
    match(position, card, news)


@compiled
def draw(position: Position, card: int, news: Record) -> None:
    position.stock ^= 1 << card
    announce(news, words.DRAWS, 1 << card)
    match(position, card, news)


@compiled
def match(position: Position, card: int, news: Record) -> None:
    matched = position.table & SAME_MONTH[card]
    if not matched:
        position.table |= 1 << card
    elif count_bits(matched) == CARDS_TO_PICK_FROM:
        position.waiting = card
    else:
        capture(position, card, words.TAKES, matched, news)


@compiled
def capture(position: Position, card: int, verb: int, taken: int, news: Record) -> None:
    position.table ^= taken
    position.pile[position.turn] |= 1 << card | taken
    position.waiting = NO_CARD
    announce(news, verb, taken)


@compiled
def continue_turn(position: Position, tables: Tables, news: Record) -> None:
    """What follows a card from the hand, a card from the stock or a pick."""
    seat, was_hand_card = position.turn, position.phase < DRAWING
    position.to_act = seat
    if position.waiting != NO_CARD:
        position.phase = PICKING_FOR_HAND if was_hand_card else PICKING_FOR_STOCK
    elif was_hand_card:
        position.phase = DRAWING
        position.to_act = CHANCE
    elif total(position.pile[seat], position.calls[seat]) > position.total_before:
        position.phase = CALLING
    elif position.hand[1 - seat]:
        begin_turn(position, 1 - seat)
    else:
        end_round(position, tables, position.dealer, DEALERS_PRIVILEGE, news)


@compiled
def call(position: Position, tables: Tables, action: int, news: Record) -> None:
    seat = position.turn
    if action == KOI_KOI:
        position.calls[seat] += 1
        tell(news, EVERYONE, words.CALLS_KOI_KOI)
        begin_turn(position, 1 - seat)
    else:
        tell(news, EVERYONE, words.STOPS)
        end_round(position, tables, seat, total(position.pile[seat], position.calls[seat]), news)


@compiled
def end_round(position: Position, tables: Tables, winner: int, points: int, news: Record) -> None:
    position.points[winner] += points
    position.points[1 - winner] -= points
    position.rounds_played += 1
    if position.rounds_played == tables.rounds or position.points[1 - winner] <= 0:
        position.phase = FINISHED
        position.to_act = GAME_OVER
    else:
        begin_round(position, winner, news)


@compiled
def announce(news: Record, heading: int, cards: int) -> None:
    tell(news, EVERYONE, heading)
    tell_cards(news, EVERYONE, words.CARD, cards)
