"""The rules of Mini-Tichu, in the order of a deal."""

import numpy as np

from skull_spiel.games.cards.dealing import offer_any_card, tell_cards
from skull_spiel.games.cards.sets import draw_card, holds, without_lowest
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Position, Record, Tables, record_type
from skull_spiel.games.core.options import offer, offer_chance
from skull_spiel.games.core.randomness import below
from skull_spiel.games.core.words import EVERYONE, new_chapter, only, tell
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import count_bits, lowest_bit, scratch
from skull_spiel.games.mini_tichu import words
from skull_spiel.games.mini_tichu.combinations import (
    BLOCK,
    PASS,
    SINGLE,
    STRAIGHT,
    TRIPLE,
    beats,
    lowest_bomb_over,
    usable_cards,
    with_ranks_held,
)
from skull_spiel.games.mini_tichu.deck import (
    ALL_SUITS,
    in_fours,
    in_straight_flushes,
    lowest_suits,
    of_rank,
    points_in,
    ranks_with,
)
from skull_spiel.games.mini_tichu.parameters import MAX_PLAYERS, SUITS
from skull_spiel.games.mini_tichu.position import NOBODY, next_seat, team_is_out
from skull_spiel.games.mini_tichu.suits import chooser, mask_zero, open_rank, suit_options

# The hands' free places stand in a row, seat after seat. This is where each seat's end.
_PLACES = record_type(ends=(np.int64, MAX_PLAYERS))


@compiled
def start(position: Position, tables: Tables, news: Record) -> None:
    position.to_act = CHANCE
    position.undealt = tables.deck
    position.turn = position.owner = position.first_out = NOBODY


@compiled
def is_legal(position: Position, tables: Tables, action: int) -> bool:
    if position.undealt:
        return action <= tables.players and free_places(position, tables, action) > 0
    if position.unfinished != PASS:
        mask = action - mask_zero(position, tables)
        return mask > 0 and holds(suit_options(position, tables), mask)
    if action == PASS:
        return position.top != PASS
    if action >= tables.plays or not beats(tables, action, position.top):
        return False
    return usable_cards(tables, position.hand[position.turn], action) != 0


@compiled
def legal_actions(position: Position, tables: Tables, options: Record) -> None:
    if position.unfinished != PASS:
        offer_suits(position, tables, options)
        return
    hand, top = position.hand[position.turn], position.top
    if top != PASS:
        offer(options, PASS)
    offer_plays(tables, hand, tables.beaten_from[top], tables.beaten_until[top], options)
    if has_bomb(hand):
        offer_plays(tables, hand, lowest_bomb_over(tables, top), tables.plays, options)


@compiled
def chance_outcomes(position: Position, tables: Tables, options: Record) -> None:
    if not position.undealt:
        offer_suits(position, tables, options)
        return
    cards_left = count_bits(position.undealt)
    for destination in range(tables.players + 1):
        places = free_places(position, tables, destination)
        if places > 0:
            offer_chance(options, destination, places / cards_left)


@compiled
def random_action(position: Position, tables: Tables, random: Record, drawn: Record) -> int:
    """Only for the commonest choice: whether to beat a single, pair or triple, with no bomb."""
    hand, top = position.hand[position.turn], position.top
    if position.unfinished != PASS or not SINGLE <= tables.kinds[top] <= TRIPLE or has_bomb(hand):
        return 0
    # Ranks are counted up from the top play's, whose own place stands for the pass.
    answers = ranks_with(hand, tables.lengths[top]) >> SUITS * tables.top_ranks[top] | 1
    ranks_higher = draw_card(random, answers) // SUITS
    offer(drawn, top + ranks_higher if ranks_higher else PASS)
    return count_bits(answers)


@compiled
def random_outcomes(position: Position, tables: Tables, random: Record, drawn: Record) -> None:
    if position.undealt:
        deal_at_random(position, tables, random, drawn)
    else:
        offer_any_card(drawn, random, mask_zero(position, tables), suit_options(position, tables))


@compiled
def apply(position: Position, tables: Tables, action: int, news: Record) -> None:
    if position.undealt:
        deal_card(position, tables, action, news)
    elif action == PASS:
        tell(news, EVERYONE, words.play_word(position.turn, PASS))
        end_turn(position, tables, news)
    else:
        if position.unfinished == PASS:
            begin_play(position, tables, action, news)
        else:
            choose_suits(position, tables, action - mask_zero(position, tables), news)
        if is_settled(position, tables):
            finish_play(position, tables, news)
        else:
            position.to_act = chooser(position, tables)


@compiled
def has_bomb(hand: int) -> bool:
    return in_fours(hand) | in_straight_flushes(hand) != 0


@compiled
def offer_plays(tables: Tables, hand: int, first: int, stop: int, options: Record) -> None:
    """Offers the plays in this range of ids that the hand can make."""
    for block in range(first // BLOCK, (stop + BLOCK - 1) // BLOCK):
        plays = with_ranks_held(tables, hand, block, first, stop)
        while plays:
            play = block * BLOCK + lowest_bit(plays)
            plays = without_lowest(plays)
            if tables.kinds[play] < STRAIGHT or usable_cards(tables, hand, play):
                offer(options, play)


@compiled
def offer_suits(position: Position, tables: Tables, options: Record) -> None:
    masks = suit_options(position, tables)
    share = 1 / count_bits(masks)
    while masks:
        offer_chance(options, mask_zero(position, tables) + lowest_bit(masks), share)
        masks = without_lowest(masks)


@compiled
def free_places(position: Position, tables: Tables, destination: int) -> int:
    """How many more cards go to this seat. The seat after the last stands for "aside"."""
    if destination < tables.players:
        return tables.hand_size - count_bits(position.hand[destination])
    places = count_bits(position.undealt)
    for seat in range(tables.players):
        places -= tables.hand_size - count_bits(position.hand[seat])
    return places


@compiled
def deal_at_random(position: Position, tables: Tables, random: Record, drawn: Record) -> None:
    """The rest of the deal: each card takes any free place, in a hand or aside."""
    places, end = scratch(_PLACES), 0
    for seat in range(MAX_PLAYERS):
        end += free_places(position, tables, seat) if seat < tables.players else 0
        places.ends[seat] = end
    for cards_left in range(count_bits(position.undealt), 0, -1):
        place, destination = below(random, cards_left), 0
        for seat in range(MAX_PLAYERS):
            destination += place >= places.ends[seat]
            places.ends[seat] -= place < places.ends[seat]
        offer(drawn, min(destination, tables.players))


@compiled
def deal_card(position: Position, tables: Tables, destination: int, news: Record) -> None:
    if destination < tables.players:
        position.hand[destination] |= 1 << lowest_bit(position.undealt)
    position.undealt = without_lowest(position.undealt)
    if position.undealt:
        return
    for seat in range(tables.players):
        hand = position.hand[seat]
        while hand:
            tell(news, only(seat), words.card_word(tables, lowest_bit(hand)))
            hand = without_lowest(hand)
    begin_trick(position, 0, news)


@compiled
def begin_trick(position: Position, leader: int, news: Record) -> None:
    position.to_act = position.turn = leader
    new_chapter(news)
    tell(news, EVERYONE, words.NEW_TRICK)


@compiled
def begin_play(position: Position, tables: Tables, play: int, news: Record) -> None:
    hand = position.hand[position.turn]
    position.unfinished = play
    if not tables.suits_matter:
        position.candidates = lowest_suits(hand, tables.shapes[play])
        return
    position.candidates = usable_cards(tables, hand, play)
    if not is_settled(position, tables):
        tell(news, only(position.turn), words.CHOOSING + play)


@compiled
def choose_suits(position: Position, tables: Tables, mask: int, news: Record) -> None:
    left_in_hand = of_rank(open_rank(position, tables), ALL_SUITS ^ mask)
    candidates = position.candidates & ~left_in_hand
    position.candidates = usable_cards(tables, candidates, position.unfinished)
    tell(news, only(position.turn), words.CHOSEN_SUITS + mask)


@compiled
def is_settled(position: Position, tables: Tables) -> bool:
    return count_bits(position.candidates) == tables.lengths[position.unfinished]


@compiled
def finish_play(position: Position, tables: Tables, news: Record) -> None:
    """The cards go on the table, and only now do the others learn anything."""
    seat, play, cards = position.turn, position.unfinished, position.candidates
    position.unfinished, position.candidates = PASS, 0
    position.owner, position.top, position.top_cards = seat, play, cards
    position.hand[seat] ^= cards
    position.played |= cards
    position.trick_points += points_in(cards)
    tell(news, EVERYONE, words.play_word(seat, play))
    if tables.suits_matter:
        tell_cards(news, EVERYONE, words.CARD, cards)

    if position.hand[seat] == 0 and position.first_out == NOBODY:
        position.first_out = seat
    if team_is_out(position, seat):
        take_trick(position)
        position.to_act, position.turn = GAME_OVER, NOBODY
    else:
        end_turn(position, tables, news)


@compiled
def end_turn(position: Position, tables: Tables, news: Record) -> None:
    """The trick is over once the turn comes round to the top play, even if its owner is out."""
    seat = next_seat(tables, position.turn)
    came_round = seat == position.owner
    while position.hand[seat] == 0:
        seat = next_seat(tables, seat)
        came_round |= seat == position.owner
    if came_round:
        take_trick(position)
        begin_trick(position, seat, news)
    else:
        position.to_act = position.turn = seat


@compiled
def take_trick(position: Position) -> None:
    position.points[position.owner] += position.trick_points
    position.trick_points = position.top_cards = 0
    position.top, position.owner = PASS, NOBODY
