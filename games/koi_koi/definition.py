"""Koi-Koi, as the contract asks for it."""

from functools import partial

from skull_spiel.games.cards.flower_cards import CARD_NAMES, DECK_SIZE, NO_CARD
from skull_spiel.games.cards.sets import cards_in
from skull_spiel.games.core.contract import new_record
from skull_spiel.games.core.definition import Definition, rules_in
from skull_spiel.games.koi_koi import deal, drawing, guide, resampling, rules, text, view, words
from skull_spiel.games.koi_koi.parameters import PLAYERS, Parameters
from skull_spiel.games.koi_koi.position import PLACES, POSITION, TABLE, TABLES
from skull_spiel.games.koi_koi.scoring import total

RULES = rules_in(rules, view, resampling, position=POSITION, tables=TABLES)


def define(parameters: Parameters) -> Definition:
    pays_points = parameters.payoff == "points"
    # The loser starts the last round with a point at least, and the last turn allows no call.
    lowest_points = 1 - max(
        total(parameters.deck, parameters.hand_size - 1), rules.DEALERS_PRIVILEGE
    )
    best = PLAYERS * (parameters.points - lowest_points) if pays_points else 1
    deck, fixed = parameters.deck, parameters.fixed_table
    cards = tuple(cards_in(deck))
    may_hold = tuple(
        (fixed or deck) if place == TABLE else deck ^ fixed for place in range(len(PLACES))
    )
    turns = PLAYERS * parameters.hand_size
    played = 2 * turns
    # Each card played may need a pick, and each turn a call. Only the hand's cards are decisions.
    decisions_a_round = turns + played + turns
    # `|`, `table`, `hand` and their cards; two words for each card played; the calls.
    words_a_round = 3 + parameters.table_size + parameters.hand_size + 2 * played + turns
    # Every card in play ends in a pile at most once, and a capture has as many words as cards.
    words_a_round += parameters.table_size + played
    return Definition(
        rules=RULES,
        tables=new_record(
            TABLES,
            rounds=parameters.rounds,
            points=parameters.points,
            pays_points=pays_points,
            deck=deck,
            deck_size=len(cards),
            cards=[*cards, *[NO_CARD] * (DECK_SIZE - len(cards))],
            sizes=(*[parameters.hand_size] * PLAYERS, parameters.table_size),
            may_hold=may_hold,
            completions=deal.completions(cards, may_hold),
        ),
        teams=range(PLAYERS),
        action_names=[
            *(f"{verb} {name}" for verb in ("play", "take") for name in CARD_NAMES),
            "koi-koi",
            "stop",
        ],
        chance_names=[
            *(f"deal {name}" for name in CARD_NAMES),
            *(f"to {place}" for place in PLACES),
        ],
        told_words=words.told_words(parameters),
        shown_words=words.shown_words(parameters, lowest_points),
        pieces=view.pieces(parameters),
        seat_axes=view.SEAT_AXES,
        # A card shows in one place, and every other piece has at most a mark for each player.
        max_marks=DECK_SIZE + PLAYERS * len(view.pieces(parameters)),
        max_decisions=parameters.rounds * decisions_a_round,
        max_chance_nodes=parameters.rounds * (len(cards) + turns),
        max_words=parameters.rounds * words_a_round,
        max_recent_words=words_a_round,
        secrets_outlive_chapters=False,
        min_return=-best,
        max_return=best,
        describe=text.describe,
        as_dict=text.as_dict,
        draw=partial(drawing.draw, parameters),
        guide=guide.guide(parameters),
        could_be_dealt=deal.could_be_dealt,
        count_worlds=resampling.count_worlds,
    )
