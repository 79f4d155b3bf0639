"""Amê Hanafuda, as the contract asks for it."""

from functools import partial

from skull_spiel.games.cards.flower_cards import CARD_NAMES, NO_CARD
from skull_spiel.games.core.contract import Position, Tables, new_record
from skull_spiel.games.core.definition import Definition, rules_in
from skull_spiel.games.hanafuda import deal, drawing, guide, resampling, rules, text, view, words
from skull_spiel.games.hanafuda.matching import MOVES
from skull_spiel.games.hanafuda.parameters import PLAYERS, STEPS_A_TURN, Parameters
from skull_spiel.games.hanafuda.position import DEALING, POSITION, TABLES
from skull_spiel.games.hanafuda.scoring import score

RULES = rules_in(rules, view, resampling, position=POSITION, tables=TABLES)

# `table` and `hand`, and at each step at most `draws CARD takes CARD`.
_OPENING_HEADINGS = 2
_WORDS_A_STEP = 4


def define(parameters: Parameters) -> Definition:
    hand_size, table_size, steps = parameters.hand_size, parameters.table_size, parameters.steps
    pays_points = parameters.payoff == "points"
    best = score(parameters.deck) if pays_points else 1
    table_deals = 0 if parameters.table else table_size
    return Definition(
        rules=RULES,
        tables=new_record(
            TABLES,
            deck=parameters.deck,
            hand_size=hand_size,
            table_size=table_size,
            fixed_table=parameters.fixed_table,
            steps=steps,
            instant_win=parameters.instant_win,
            benchmark_ending=parameters.ending == "benchmark",
            pays_points=pays_points,
            table_completions=deal.table_completions(parameters.deck),
        ),
        teams=range(PLAYERS),
        action_names=[_action_name(card, taken) for card, taken in MOVES],
        chance_names=[f"deal {name}" for name in CARD_NAMES],
        told_words=words.told_words(parameters),
        shown_words=words.shown_words(parameters),
        pieces=view.pieces(parameters),
        seat_axes=view.SEAT_AXES,
        max_decisions=steps,
        max_chance_nodes=table_deals + PLAYERS * hand_size + steps // STEPS_A_TURN,
        max_words=_OPENING_HEADINGS + table_size + hand_size + steps * _WORDS_A_STEP,
        max_recent_words=0,
        min_return=-best,
        max_return=best,
        describe=text.describe,
        as_dict=text.as_dict,
        draw=partial(drawing.draw, parameters),
        guide=guide.guide(parameters),
        cards_to_deal=_cards_to_deal,
        could_be_dealt=deal.could_be_dealt,
        count_worlds=resampling.count_worlds,
    )


def _action_name(card: int, taken: int) -> str:
    if taken == NO_CARD:
        return f"lay {CARD_NAMES[card]}"
    return f"{CARD_NAMES[card]} takes {CARD_NAMES[taken]}"


def _cards_to_deal(position: Position, tables: Tables) -> int:
    return deal.cards_needed(position, tables) if position.phase == DEALING else 1
