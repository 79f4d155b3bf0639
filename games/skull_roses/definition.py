"""Skull & Roses, as the contract asks for it."""

from dataclasses import asdict
from functools import partial

from skull_spiel.games.core.contract import new_record
from skull_spiel.games.core.definition import Definition, rules_in
from skull_spiel.games.skull_roses import drawing, guide, resampling, rules, text, view, words
from skull_spiel.games.skull_roses.parameters import Parameters
from skull_spiel.games.skull_roses.position import FLIP, KINDS, POSITION, TABLES
from skull_spiel.games.skull_roses.resampling import count_worlds

RULES = rules_in(rules, view, resampling, position=POSITION, tables=TABLES)


def define(parameters: Parameters) -> Definition:
    players, rounds = parameters.players, parameters.most_rounds
    all_cards = players * parameters.cards
    # Each card can be laid, bid for and turned; all but one player pass, and one card is lost.
    steps_a_round = 3 * all_cards + players
    words_a_round = steps_a_round + 1
    return Definition(
        rules=RULES,
        tables=new_record(TABLES, **asdict(parameters), bid_zero=FLIP + players - 1),
        teams=range(players),
        action_names=[
            *KINDS,
            "pass",
            *(f"discard {kind}" for kind in KINDS),
            *(f"flip {seat}" for seat in range(players)),
            *(f"bid {amount}" for amount in range(1, all_cards + 1)),
        ],
        chance_names=[f"lose {kind}" for kind in KINDS],
        told_words=words.told_words(parameters),
        shown_words=words.shown_words(parameters),
        pieces=view.pieces(parameters),
        seat_axes=view.SEAT_AXES,
        seat_actions=range(FLIP, FLIP + players),
        max_decisions=rounds * steps_a_round,
        max_chance_nodes=min(rounds, all_cards - 1),
        max_words=rounds * words_a_round,
        max_recent_words=words_a_round,
        min_return=-1 / (players - 1),
        max_return=1,
        describe=text.describe,
        as_dict=text.as_dict,
        draw=partial(drawing.draw, parameters),
        guide=guide.guide(parameters),
        count_worlds=count_worlds,
    )
