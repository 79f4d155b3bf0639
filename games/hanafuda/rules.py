"""The rules of Amê Hanafuda, in the order of a game."""

from skull_spiel.games.cards.dealing import offer_any_card, offer_next_card, tell_cards
from skull_spiel.games.cards.flower_cards import NO_CARD
from skull_spiel.games.cards.sets import holds, without_lowest
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array, Position, Record, Tables
from skull_spiel.games.core.options import offer
from skull_spiel.games.core.words import EVERYONE, only, tell
from skull_spiel.games.hanafuda import words
from skull_spiel.games.hanafuda.deal import can_deal, deal_at_random, deal_card, offer_deals
from skull_spiel.games.hanafuda.matching import CAPTURE, MATCHES, PLAYED, TAKEN, can_capture
from skull_spiel.games.hanafuda.parameters import PLAYERS, STEPS_A_TURN
from skull_spiel.games.hanafuda.position import (
    DEALING,
    DRAWING,
    FINISHED,
    HAND_STEP,
    NOBODY,
    STOCK_STEP,
    TABLE,
    captures_allowed,
    playable,
)
from skull_spiel.games.hanafuda.scoring import lead_of, wins_instantly
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import lowest_bit

# In the benchmark ending, player 1 plays this many steps at the end.
BENCHMARK_STEPS = 2


@compiled
def start(position: Position, tables: Tables, news: Record) -> None:
    position.to_act = CHANCE
    position.phase = DEALING
    position.winner = NOBODY
    position.drawn = position.last_dealt = NO_CARD
    position.dealt[TABLE] = tables.fixed_table
    position.stock = tables.deck ^ tables.fixed_table
    position.dealing_to = 0 if tables.fixed_table or not tables.table_size else TABLE


@compiled
def is_legal(position: Position, tables: Tables, action: int) -> bool:
    if position.phase == DEALING:
        return can_deal(position, tables, action)
    if position.phase == DRAWING:
        return holds(position.stock, action)
    cards, targets = playable(position), capturable(position, tables)
    if not holds(cards, PLAYED[action]):
        return False
    if TAKEN[action] == NO_CARD:
        return not can_capture(cards, targets)
    return holds(targets, TAKEN[action])


@compiled
def legal_actions(position: Position, tables: Tables, options: Record) -> None:
    """A card may be laid only when nothing can be captured."""
    cards, targets = playable(position), capturable(position, tables)
    must_capture = can_capture(cards, targets)
    while cards:
        card = lowest_bit(cards)
        cards = without_lowest(cards)
        if not must_capture:
            offer(options, card)
        matched = MATCHES[card] & targets
        while matched:
            offer(options, CAPTURE[card, lowest_bit(matched)])
            matched = without_lowest(matched)


@compiled
def chance_outcomes(position: Position, tables: Tables, options: Record) -> None:
    if position.phase == DEALING:
        offer_deals(position, tables, options)
    else:
        offer_next_card(options, position.stock, NO_CARD, 1)


@compiled
def random_outcomes(position: Position, tables: Tables, random: Record, drawn: Record) -> None:
    if position.phase == DEALING:
        deal_at_random(position, tables, random, drawn)
    else:
        offer_any_card(drawn, random, 0, position.stock)


@compiled
def apply(position: Position, tables: Tables, action: int, news: Record) -> None:
    if position.phase == DEALING:
        if deal_card(position, tables, action):
            pick_up_cards(position, news)
    elif position.phase == DRAWING:
        draw(position, tables, action, news)
    else:
        play(position, PLAYED[action], TAKEN[action], news)
        end_step(position, tables)


@compiled
def returns(position: Position, tables: Tables, payoffs: Array) -> None:
    if tables.pays_points:
        gain = lead_of(position, 0)
    else:
        gain = (position.winner == 0) - (position.winner == 1)
    payoffs[0], payoffs[1] = gain, -gain


@compiled
def capturable(position: Position, tables: Tables) -> int:
    return position.table if captures_allowed(tables, position.steps_done) else 0


@compiled
def whose_step(position: Position, tables: Tables) -> int:
    if tables.benchmark_ending and position.steps_done >= tables.steps - BENCHMARK_STEPS:
        return 1
    return position.steps_done // STEPS_A_TURN % PLAYERS


@compiled
def pick_up_cards(position: Position, news: Record) -> None:
    position.table = position.dealt[TABLE]
    tell(news, EVERYONE, words.ON_TABLE)
    tell_cards(news, EVERYONE, words.CARD, position.table)
    tell(news, EVERYONE, words.IN_HAND)
    for seat in range(PLAYERS):
        position.hand[seat] = position.dealt[seat]
        tell_cards(news, only(seat), words.CARD, position.hand[seat])
    position.phase = HAND_STEP
    position.to_act = 0


@compiled
def draw(position: Position, tables: Tables, card: int, news: Record) -> None:
    position.stock ^= 1 << card
    position.drawn = card
    tell(news, EVERYONE, words.DRAWS)
    tell(news, EVERYONE, words.CARD + card)
    position.phase = STOCK_STEP
    position.to_act = whose_step(position, tables)


@compiled
def play(position: Position, card: int, taken: int, news: Record) -> None:
    seat = position.to_act
    if position.phase == HAND_STEP:
        position.hand[seat] ^= 1 << card
        tell(news, EVERYONE, words.PLAYS + seat)
        tell(news, EVERYONE, words.CARD + card)
    position.drawn = NO_CARD
    if taken == NO_CARD:
        position.table |= 1 << card
        tell(news, EVERYONE, words.STAYS)
    else:
        position.table ^= 1 << taken
        position.pile[seat] |= 1 << card | 1 << taken
        tell(news, EVERYONE, words.TAKES)
        tell(news, EVERYONE, words.CARD + taken)


@compiled
def end_step(position: Position, tables: Tables) -> None:
    position.steps_done += 1
    if tables.instant_win and wins_instantly(position.pile[position.to_act]):
        finish(position, position.to_act)
    elif position.steps_done == tables.steps:
        lead = lead_of(position, 0)
        finish(position, NOBODY if lead == 0 else 0 if lead > 0 else 1)
    elif position.phase == HAND_STEP:
        position.phase = DRAWING
        position.to_act = CHANCE
    else:
        position.phase = HAND_STEP
        position.to_act = whose_step(position, tables)


@compiled
def finish(position: Position, winner: int) -> None:
    position.winner = winner
    position.phase = FINISHED
    position.to_act = GAME_OVER
