"""Truco, as the contract asks for it."""

from functools import partial

from skull_spiel.games.cards.sets import card_set
from skull_spiel.games.core.contract import new_record
from skull_spiel.games.core.definition import Definition, rules_in
from skull_spiel.games.truco import drawing, guide, match, resampling, rules, text, view, words
from skull_spiel.games.truco.deck import CARD_NAMES
from skull_spiel.games.truco.match import cards_to_deal, match_tables
from skull_spiel.games.truco.parameters import Parameters
from skull_spiel.games.truco.position import (
    ACCEPT,
    ACTION_NAMES,
    CONTRA_FLOR,
    CONTRA_FLOR_RESTO,
    ENVIDO,
    FALTA_ENVIDO,
    FOLD,
    POSITION,
    REAL_ENVIDO,
    REFUSE,
    TABLES,
    TEAMS,
    TRUCO,
)

RULES = rules_in(rules, match, view, resampling, position=POSITION, tables=TABLES)


def define(parameters: Parameters) -> Definition:
    players, cards, hands = parameters.players, parameters.cards, parameters.most_hands
    truco_calls = list(range(TRUCO, TRUCO + parameters.top_value - 1))
    envido_calls = [ENVIDO, REAL_ENVIDO, FALTA_ENVIDO] if parameters.envido else []
    flor_calls = [CONTRA_FLOR, CONTRA_FLOR_RESTO] if parameters.flor_is_possible else []
    actions = [*parameters.card_ids, ACCEPT, REFUSE, *truco_calls, *envido_calls, *flor_calls]
    if parameters.fold:
        actions.append(FOLD)

    # A hand has one ladder of envido or of flor, with one answer. Each truco call has its own.
    side_calls = max(len(envido_calls), len(flor_calls))
    side_bet = side_calls + 1 if side_calls else 0
    decisions_a_hand = players * cards + 2 * len(truco_calls) + side_bet
    # The hand's opening, one's own cards, and each player's flor and count.
    words_a_hand = 1 + cards + (2 * players if side_bet else 0) + decisions_a_hand
    # A falta can win the whole match in one hand.
    max_return = parameters.max_return(parameters.target if side_bet else parameters.top_value)
    return Definition(
        rules=RULES,
        tables=new_record(
            TABLES,
            **match_tables(parameters),
            cards=cards,
            flor=parameters.flor_is_possible,
            actions=card_set(actions),
        ),
        teams=[player % TEAMS for player in range(players)],
        action_names=ACTION_NAMES,
        chance_names=[f"deal {name}" for name in CARD_NAMES],
        told_words=words.told_words(parameters, actions),
        shown_words=words.shown_words(parameters),
        pieces=view.pieces(parameters),
        seat_axes=view.SEAT_AXES,
        max_decisions=hands * decisions_a_hand,
        max_chance_nodes=hands * players * cards,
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
        could_be_dealt=resampling.could_be_dealt,
        count_worlds=resampling.count_worlds,
    )
