"""Mini-Tichu, as the contract asks for it."""

from functools import partial

from skull_spiel.games.core.definition import Definition, rules_in
from skull_spiel.games.mini_tichu import (
    drawing,
    guide,
    resampling,
    rules,
    scoring,
    text,
    view,
    words,
)
from skull_spiel.games.mini_tichu.combinations import combinations
from skull_spiel.games.mini_tichu.deck import suit_names
from skull_spiel.games.mini_tichu.parameters import SUITS, Parameters
from skull_spiel.games.mini_tichu.position import POSITION, TABLES, TEAMS, new_tables
from skull_spiel.games.mini_tichu.scoring import largest_return
from skull_spiel.games.mini_tichu.suits import MASKS

RULES = rules_in(rules, scoring, view, resampling, position=POSITION, tables=TABLES)


def define(parameters: Parameters) -> Definition:
    players, cards = parameters.players, parameters.cards_in_hands
    suit_steps = [f"suits {suit_names(mask)}" for mask in MASKS if parameters.suits_matter]
    # A play takes at least a card, and draws at most a pass from each of the others.
    turns = players * cards
    # Within a trick the ranks rise, and then come bombs, each of four cards or more.
    turns_a_trick = players * min(cards, parameters.ranks + cards // SUITS)
    # Each card can take a suit step, and is named when played. One's own plays and steps add words.
    steps = cards if parameters.suits_matter else 0
    suit_words = cards + 2 * parameters.hand_size if parameters.suits_matter else 0
    return Definition(
        rules=RULES,
        tables=new_tables(parameters),
        teams=[seat % TEAMS for seat in range(players)],
        action_names=[*(play.name for play in combinations(parameters)), *suit_steps],
        deal_names=[*(f"to {seat}" for seat in range(players)), "aside"],
        deal_length=parameters.deck_size,
        # A chance suit step's outcome is its mask, which is never empty.
        chance_names=["no suits", *suit_steps] if suit_steps else [],
        told_words=words.told_words(parameters),
        shown_words=words.shown_words(parameters),
        pieces=view.pieces(parameters),
        seat_axes=view.SEAT_AXES,
        max_decisions=turns + steps,
        max_chance_nodes=parameters.deck_size + steps,
        # The hand, at most one new trick a card, and the turns.
        max_words=parameters.hand_size + cards + turns + suit_words,
        max_recent_words=1 + turns_a_trick + suit_words,
        min_return=-largest_return(parameters),
        max_return=largest_return(parameters),
        describe=text.describe,
        as_dict=text.as_dict,
        draw=partial(drawing.draw, parameters),
        guide=guide.guide(parameters),
        could_be_dealt=resampling.could_be_dealt,
        count_worlds=resampling.count_worlds,
    )
