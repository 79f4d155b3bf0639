"""The rules of Skull & Roses, in the order of a round."""

from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array, Position, Record, Tables
from skull_spiel.games.core.options import offer, offer_chance
from skull_spiel.games.core.words import EVERYONE, all_but, new_chapter, only, tell
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.skull_roses import words
from skull_spiel.games.skull_roses.position import (
    ADDING,
    BIDDING,
    DISCARD,
    DISCARDING,
    FINISHED,
    FIRST_CARDS,
    FLIP,
    FLIPPING,
    LOSING,
    NOBODY,
    PASS,
    ROSE,
    SKULL,
    card_in_pile,
    cards_owned,
    next_in_play,
)
from skull_spiel.games.skull_roses.words import said_of


@compiled
def start(position: Position, tables: Tables, news: Record) -> None:
    position.winner = NOBODY
    for seat in range(tables.players):
        position.owned[seat, ROSE] = tables.roses
        position.owned[seat, SKULL] = tables.skulls
    begin_round(position, tables, 0, news)


@compiled
def is_legal(position: Position, tables: Tables, action: int) -> bool:
    seat, phase = position.to_act, position.phase
    if phase == LOSING:
        return position.owned[position.challenger, action] > 0
    if action <= SKULL:
        return phase <= ADDING and position.hand[seat, action] > 0
    if action == PASS:
        return phase == BIDDING
    if action < FLIP:
        return phase == DISCARDING and position.owned[seat, action - DISCARD] > 0
    if action <= tables.bid_zero:
        return phase == FLIPPING and position.face_down[action - FLIP] > 0
    amount = action - tables.bid_zero
    return ADDING <= phase <= BIDDING and position.bid < amount <= position.on_table


@compiled
def legal_actions(position: Position, tables: Tables, options: Record) -> None:
    seat, phase = position.to_act, position.phase
    if phase == FLIPPING:
        for opponent in range(tables.players):
            if position.face_down[opponent] > 0:
                offer(options, FLIP + opponent)
    elif phase == DISCARDING:
        for kind in (ROSE, SKULL):
            if position.owned[seat, kind] > 0:
                offer(options, DISCARD + kind)
    else:
        if phase == BIDDING:
            offer(options, PASS)
        else:
            for kind in (ROSE, SKULL):
                if position.hand[seat, kind] > 0:
                    offer(options, kind)
        if phase != FIRST_CARDS:
            for amount in range(position.bid + 1, position.on_table + 1):
                offer(options, tables.bid_zero + amount)


@compiled
def chance_outcomes(position: Position, tables: Tables, options: Record) -> None:
    """An opponent's skull costs the challenger one of their cards, picked blind."""
    loser = position.challenger
    for kind in (ROSE, SKULL):
        if position.owned[loser, kind] > 0:
            offer_chance(options, kind, position.owned[loser, kind] / cards_owned(position, loser))


@compiled
def apply(position: Position, tables: Tables, action: int, news: Record) -> None:
    if position.phase == LOSING:
        lose_card(position, tables, action, words.LOSES, news)
    elif action <= SKULL:
        lay_card(position, tables, action, news)
    elif action == PASS:
        pass_bidding(position, tables, news)
    elif action < FLIP:
        lose_card(position, tables, action - DISCARD, words.DISCARDS, news)
    elif action <= tables.bid_zero:
        turn_card(position, tables, action - FLIP, news)
    else:
        bid(position, tables, action - tables.bid_zero, news)


@compiled
def returns(position: Position, tables: Tables, payoffs: Array) -> None:
    for seat in range(tables.players):
        if position.winner == NOBODY:
            payoffs[seat] = 0
        else:
            payoffs[seat] = 1 if seat == position.winner else -1 / (tables.players - 1)


@compiled
def begin_round(position: Position, tables: Tables, starter: int, news: Record) -> None:
    """Piles go back to their hands."""
    position.bid = position.on_table = position.roses_turned = position.bidders = 0
    for seat in range(tables.players):
        position.hand[seat, ROSE] = position.owned[seat, ROSE]
        position.hand[seat, SKULL] = position.owned[seat, SKULL]
        position.pile[seat] = position.pile_size[seat] = position.face_down[seat] = 0
        position.passed[seat] = False
        position.bidders += cards_owned(position, seat) > 0
    if cards_owned(position, starter) == 0:
        starter = next_in_play(position, tables, starter)
    position.to_act = position.starter = starter
    position.challenger = NOBODY
    position.phase = FIRST_CARDS
    new_chapter(news)
    tell(news, EVERYONE, words.NEW_ROUND)


@compiled
def lay_card(position: Position, tables: Tables, kind: int, news: Record) -> None:
    seat = position.to_act
    position.hand[seat, kind] -= 1
    position.pile[seat] |= kind << position.pile_size[seat]
    position.pile_size[seat] += 1
    position.face_down[seat] += 1
    position.on_table += 1
    tell_in_secret(news, seat, words.LAYS, kind)
    position.to_act = next_in_play(position, tables, seat)
    if position.to_act == position.starter:
        position.phase = ADDING


@compiled
def bid(position: Position, tables: Tables, amount: int, news: Record) -> None:
    seat = position.to_act
    position.phase = BIDDING
    position.bid = amount
    position.challenger = seat
    tell(news, EVERYONE, said_of(seat, words.BIDS + amount))
    if amount == position.on_table:
        challenge(position, tables, news)
    else:
        position.to_act = next_in_play(position, tables, seat)


@compiled
def pass_bidding(position: Position, tables: Tables, news: Record) -> None:
    seat = position.to_act
    position.passed[seat] = True
    position.bidders -= 1
    tell(news, EVERYONE, said_of(seat, words.PASSES))
    if position.bidders == 1:
        challenge(position, tables, news)
    else:
        position.to_act = next_in_play(position, tables, seat)


@compiled
def challenge(position: Position, tables: Tables, news: Record) -> None:
    """The challenger's own pile is turned first, and without a choice."""
    challenger = position.to_act = position.challenger
    position.phase = FLIPPING
    while position.phase == FLIPPING and position.face_down[challenger] > 0:
        turn_card(position, tables, challenger, news)


@compiled
def turn_card(position: Position, tables: Tables, owner: int, news: Record) -> None:
    position.face_down[owner] -= 1
    kind = card_in_pile(position, owner, position.face_down[owner])
    tell(news, EVERYONE, said_of(owner, words.SHOWS + kind))
    if kind == ROSE:
        position.roses_turned += 1
        if position.roses_turned == position.bid:
            position.wins[position.challenger] += 1
            end_round(position, tables, news)
    elif owner == position.challenger:
        position.phase = DISCARDING
    else:
        position.phase = LOSING
        position.to_act = CHANCE


@compiled
def lose_card(position: Position, tables: Tables, kind: int, deed: int, news: Record) -> None:
    position.owned[position.challenger, kind] -= 1
    tell_in_secret(news, position.challenger, deed, kind)
    end_round(position, tables, news)


@compiled
def end_round(position: Position, tables: Tables, news: Record) -> None:
    position.rounds_played += 1
    survivors, last_survivor = 0, NOBODY
    for seat in range(tables.players):
        if cards_owned(position, seat) > 0:
            survivors, last_survivor = survivors + 1, seat
    if position.wins[position.challenger] == tables.wins:
        finish(position, position.challenger)
    elif survivors == 1:
        finish(position, last_survivor)
    elif position.rounds_played == tables.max_rounds:
        finish(position, NOBODY)
    else:
        begin_round(position, tables, position.challenger, news)


@compiled
def finish(position: Position, winner: int) -> None:
    position.winner = winner
    position.phase = FINISHED
    position.to_act = GAME_OVER


@compiled
def tell_in_secret(news: Record, seat: int, deed: int, kind: int) -> None:
    """Everyone sees the deed, and only its doer sees the card."""
    tell(news, only(seat), said_of(seat, deed + kind))
    tell(news, all_but(seat), said_of(seat, deed + words.UNSEEN))
