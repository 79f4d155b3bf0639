"""Tables 1 and 2 of Gragera, Baffier and Suppakitpaisarn."""

from collections.abc import Iterator

import pandas as pd
import pyspiel

from skull_spiel.algorithms.per_game.skull_roses.size_bounds import SkullBounds, exponent
from skull_spiel.algorithms.profiles.play import random_play
from skull_spiel.reproduce.report import Effort, Report, Section

PLAYERS = range(2, 13)
# Exponents of ten, by the number of players.
PRINTED_STATES = dict(zip(PLAYERS, (9, 12, 18, 24, 25, 28, 31, 34, 37, 40, 43), strict=True))
PRINTED_TREES = dict(
    zip(PLAYERS, (66, 226, 506, 919, 1475, 2181, 3043, 4068, 5262, 6628, 8169), strict=True)
)
# Length and branching. The paper has none for two players.
PRINTED_PLAY = {2: ("", ""), 3: (63, 2), 6: (434, 16), 9: (1304, 43), 12: (2858, 149)}
OTHER_GAMES = (
    ("Connect Four", 36, 4, 13, 21),
    ("Backgammon", 55, 250, 20, 144),
    ("Chess", 80, 35, 47, 123),
    ("Shogi", 115, 92, 71, 226),
    ("Go", 150, 250, 171, 360),
)


def reproduce(effort: Effort) -> Report:
    paper = 'Gragera, Baffier and Suppakitpaisarn: A bounds-driven analysis of "Skull and Roses"'
    return Report.gather(paper, _sections(effort))


def _sections(effort: Effort) -> Iterator[Section]:
    yield _bounds()
    yield from _random_play(effort)
    yield _other_games()


def _bounds() -> Section:
    rows = [
        {
            "players": bounds.players,
            "states, printed": PRINTED_STATES[bounds.players],
            "by the lemmas": exponent(bounds.states_by_lemmas),
            "combined": exponent(bounds.states_combined),
            "tree, printed": PRINTED_TREES[bounds.players],
            "as stated": exponent(bounds.tree_as_stated),
            "repaired": exponent(bounds.tree_repaired),
        }
        for bounds in map(SkullBounds, PLAYERS)
    ]
    notes = (
        "One skull, three roses and two wins. Ours are exact integers, shown as powers of ten "
        "rounded up.",
        "The paper's combined formula is the product of its lemmas times (S + 1)^P. Its printed "
        "column follows neither throughout, and its uneven steps suggest misprints at 4 and 5.",
        "The stated tree bound matches no printed row. It allows N moves for laying cards where "
        "there can be NP, so its Lemma 6 is false.",
        "The repaired bound is [2^(NP+1) P^(NP+1) (P-1)^(N(P-1))]^((N+W)P). It is not in the "
        "paper: it was found by fitting the printed column, which it meets to within one.",
    )
    return Section("Table 1: bounds on the state space and the tree", pd.DataFrame(rows), notes)


def _random_play(effort: Effort) -> Iterator[Section]:
    games, rows = effort.games(500_000, full=10**7), []
    notes = (
        f"{games:,} uniformly random games a row. Length counts players' decisions, and branching "
        "is legal actions over decisions, pooled over games.",
        "The printed branching cannot come from these rules: no move has more options than there "
        "are cards, 36 with nine players and 48 with twelve.",
        "The paper does not say what it counts as a move. Counting every turned card and discard "
        "still leaves its larger lengths out of reach.",
    )
    for players, (length, branching) in PRINTED_PLAY.items():
        game = pyspiel.load_game("skull_roses", {"players": players})
        found = random_play(game, games, effort.seed)
        rows.append(
            {
                "players": players,
                "length, printed": length,
                "length": found.length,
                "its deviation": round(found.length_deviation, 1),
                "branching, printed": branching,
                "branching": found.branching,
            }
        )
        yield Section("Table 2: random play", pd.DataFrame(rows), notes)


def _other_games() -> Section:
    columns = ["game", "length", "branching", "states, 10^", "tree, 10^"]
    notes = ("These are the paper's figures, which it takes from earlier work.",)
    return Section("Table 2: its other games", pd.DataFrame(OTHER_GAMES, columns=columns), notes)
