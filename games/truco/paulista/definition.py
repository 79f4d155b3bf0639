"""Truco Paulista, as the contract asks for it."""

from functools import partial

from skull_spiel.games.core.contract import new_record
from skull_spiel.games.core.definition import Definition, rules_in
from skull_spiel.games.truco import match
from skull_spiel.games.truco import view as truco_view
from skull_spiel.games.truco.match import cards_to_deal, match_tables
from skull_spiel.games.truco.parameters import MAX_CARDS
from skull_spiel.games.truco.paulista import drawing, guide, resampling, rules, text, view, words
from skull_spiel.games.truco.paulista.parameters import CARDS_DEALT, ONZE_VALUE, PLAYERS, Parameters
from skull_spiel.games.truco.paulista.position import ACTION_NAMES, CHANCE_NAMES, POSITION, TABLES
from skull_spiel.games.truco.resampling import could_be_dealt
from skull_spiel.games.truco.words import shown_words

RULES = rules_in(rules, match, view, truco_view, resampling, position=POSITION, tables=TABLES)


def define(parameters: Parameters) -> Definition:
    hands = parameters.most_hands
    # Each call has its answer. The mão de onze has one answer, and no calls.
    decisions_a_hand = PLAYERS * MAX_CARDS + max(2 * parameters.calls, 1)
    # The hand's opening, one's own cards and the vira.
    words_a_hand = 1 + MAX_CARDS + 1 + decisions_a_hand
    max_return = parameters.max_return(max(parameters.top_value, ONZE_VALUE))
    return Definition(
        rules=RULES,
        tables=new_record(
            TABLES,
            **match_tables(parameters),
            cards=MAX_CARDS,
            calls=parameters.calls,
            face_down=parameters.face_down,
        ),
        action_names=ACTION_NAMES,
        chance_names=CHANCE_NAMES,
        told_words=words.told_words(parameters),
        shown_words=shown_words(parameters),
        pieces=view.pieces(parameters),
        seat_axes=view.SEAT_AXES,
        max_decisions=hands * decisions_a_hand,
        max_chance_nodes=hands * CARDS_DEALT,
        max_words=hands * words_a_hand,
        max_recent_words=words_a_hand,
        secrets_outlive_chapters=False,
        min_return=-max_return,
        max_return=max_return,
        describe=text.describe,
        as_dict=text.as_dict,
        draw=partial(drawing.draw, parameters),
        guide=guide.guide(parameters),
        cards_to_deal=cards_to_deal,
        could_be_dealt=could_be_dealt,
        count_worlds=resampling.count_worlds,
    )
