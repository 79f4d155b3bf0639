"""Piškvorky++, as the contract asks for it."""

from functools import partial

from skull_spiel.games.core.definition import Definition, rules_in
from skull_spiel.games.piskvorky import drawing, evaluation, guide, rules, text, view, words
from skull_spiel.games.piskvorky.parameters import Parameters
from skull_spiel.games.piskvorky.position import POSITION, TABLES, make_tables

RULES = rules_in(rules, view, position=POSITION, tables=TABLES)


def define(parameters: Parameters) -> Definition:
    board = parameters.make_board()
    names = [str(cell) for cell in board.cells]
    # The last stone has nowhere to slip to.
    slips = len(names) - 1 if parameters.slip_percent else 0
    return Definition(
        rules=RULES,
        tables=make_tables(parameters, board),
        teams=range(parameters.players),
        action_names=names,
        chance_names=names if parameters.slip_percent else [],
        told_words=words.told_words(parameters, board),
        shown_words=words.shown_words(parameters),
        pieces=view.pieces(parameters, board),
        # Each cell shows what it holds, the mover and the viewer; one shows the aim.
        max_marks=3 * len(names) + 1,
        max_decisions=len(names),
        max_chance_nodes=slips,
        max_words=len(names) + slips,
        max_recent_words=0,
        min_return=-1 / (parameters.players - 1),
        max_return=1,
        describe=partial(text.describe, board),
        as_dict=partial(text.as_dict, board),
        draw=partial(drawing.draw, parameters),
        guide=guide.guide(parameters, board),
        estimate=evaluation.estimate,
    )
