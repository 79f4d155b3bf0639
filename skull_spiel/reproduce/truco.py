"""The Truco paper: its state counts, its agent's record, and its heat maps."""

import functools
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyspiel

from skull_spiel.algorithms.bots.entrants import EntrantLike
from skull_spiel.algorithms.per_game.truco.hands import BETTING_MODULES, all_hands
from skull_spiel.algorithms.per_game.truco.markov import TrucoMarkov
from skull_spiel.algorithms.statistics.estimates import Z_95, Estimate, Tally, share_of
from skull_spiel.games.core.contract import Array
from skull_spiel.games.truco.deck import STRENGTH
from skull_spiel.games.truco.parameters import MAX_CARDS
from skull_spiel.reproduce.report import Effort, Report, Section

PAPER = 'Rossato, Silva and Assunção, "A Markovian model for the Game of Truco" (SBGames 2020)'
PUBLISHED_HANDS = 9880
PUBLISHED_STATES = {"truco": 560, "envido": 29, "flor": 64}
# Wins, and matches.
PUBLISHED_RECORD = 56, 200
SEPARATE_RECORD = 353, 400
HEAT_MAP_MATCHES = 100

PAPERS_AGENT = "truco_markov"
VARIANTS = (PAPERS_AGENT, "truco_markov(learn=false)", "truco_markov(radius=10)")
BANDS = ("weakest", "weak", "middle", "strong", "strongest")

Matrices = dict[str, Array]


def reproduce(effort: Effort) -> Report:
    game, heat = pyspiel.load_game("truco"), []

    def sections() -> Iterator[Section]:
        yield _state_counts()
        yield from _record(game, effort)
        heat.append(_training(game, effort))
        yield _heat_table(*heat[0])

    report = Report.gather(PAPER, sections())
    return replace(report, plot=functools.partial(_heat_maps, *heat[0]) if heat else None)


def _training(game: pyspiel.Game, effort: Effort) -> tuple[Matrices, Matrices, int]:
    """An agent's matrices before and after some matches, and the number of those."""
    matches = effort.games(HEAT_MAP_MATCHES, HEAT_MAP_MATCHES)
    bot = TrucoMarkov(game, 0, effort.seed)
    before = {name: matrix.copy() for name, matrix in bot.matrices.items()}
    # A match keeps one instance of a learner, so this very bot plays every game.
    bots: list[EntrantLike] = [lambda *_: bot, "random"]
    played = effort.match(game, bots, matches, effort.seed).games
    return before, bot.matrices, played


def _state_counts() -> Section:
    hands = all_hands()
    rows = [("hands", PUBLISHED_HANDS, len(hands.sets))]
    rows += [
        (f"{name} states", published, hands.count_states(name))
        for name, published in PUBLISHED_STATES.items()
    ]
    strengths = len(set(STRENGTH))
    triples = math.comb(strengths + MAX_CARDS - 1, MAX_CARDS)
    notes = [
        "Ours come from listing every hand.",
        f"Truco: {strengths} strengths make {triples} triples, but four strengths have only one "
        f"card and two have two, so {triples - hands.count_states('truco')} cannot be dealt.",
        "Envido: the paper counts pairs of different pips, and one state for no pair. It leaves "
        "out two face cards of one suit, which count 20.",
    ]
    return Section("State counts", pd.DataFrame(rows, columns=["", "published", "ours"]), notes)


def _record(game: pyspiel.Game, effort: Effort) -> Iterator[Section]:
    series = effort.games(default=4, full=10)
    length = effort.games(SEPARATE_RECORD[1], SEPARATE_RECORD[1])
    rows = [
        _cited("published", "four case-based bots", *PUBLISHED_RECORD),
        _cited("a separate implementation", "random", *SEPARATE_RECORD),
    ]
    rates = {}
    for spec in VARIANTS:
        results = [
            effort.match(game, [spec, "random"], length, seed)
            for seed in range(effort.seed * series, (effort.seed + 1) * series)
        ]
        rates[spec] = Tally()
        rates[spec].add_many(np.array([result.win_rate.mean for result in results]))
        wins, played = (sum(each.wins for each in results), sum(each.games for each in results))
        rows.append((spec, "random", wins, played, _percent(rates[spec].estimate())))
        table = pd.DataFrame(rows, columns=["agent", "against", "wins", "matches", "% won"])
        notes = _record_notes(series, results[0].games, rates[PAPERS_AGENT])
        yield Section("The agent's record", table, notes)


def _record_notes(series: int, length: int, papers_agent: Tally) -> list[str]:
    return [
        f"Each of our rows is {series} series of {length} matches to 24 points, and the "
        "agent starts each series untrained. Learning ties a series' matches together, so the "
        "interval takes a series as one sample.",
        "The published figure cannot be rerun: its opponents are not part of this project, and "
        "the paper gives neither the agent's starting numbers nor its betting rule. Ours fill "
        "those gaps. Random play, which also folds, is no stand-in for those opponents.",
        "The separate implementation is unpublished, and fills the gaps in the same way. "
        + _comparison(papers_agent, length),
        "radius=10 spreads each lesson to similar hands, which the paper left as future work.",
    ]


def _cited(
    agent: str, against: str, wins: int, matches: int
) -> tuple[str, str, int, int, Estimate]:
    return agent, against, wins, matches, _percent(share_of(wins, matches))


def _percent(share: Estimate) -> Estimate:
    return Estimate(100 * share.mean, 100 * max(share.low, 0), 100 * min(share.high, 1))


def _comparison(ours: Tally, length: int) -> str:
    wins, matches = SEPARATE_RECORD
    if length != matches:
        return f"Its series was {matches} matches long, so ours cannot be compared with it."
    theirs = wins / matches
    error = math.hypot(ours.standard_error(), math.sqrt(theirs * (1 - theirs) / matches))
    gap = ours.estimate().mean - theirs
    verdict = "within" if abs(gap) <= Z_95 * error else "beyond"
    return f"Ours differs from it by {100 * gap:+.1f} points, which is {verdict} sampling error."


def _heat_table(before: Matrices, after: Matrices, matches: int) -> Section:
    rows = [
        (band, *(f"{old:.3f} to {new:.3f}" for old, new in zip(olds, news, strict=True)))
        for band, olds, news in zip(
            BANDS, _band_means(before["truco"]), _band_means(after["truco"]), strict=True
        )
    ]
    notes = [
        "Each cell is a mean over a fifth of the own states and a fifth of the opposing ones, "
        "before and after. The paper shows such a map for truco, without figures."
    ]
    for name in BETTING_MODULES:
        change = after[name] - before[name]
        notes.append(
            f"{name.capitalize()}: of {change.size:,} probabilities, {(change > 0).sum():,} rose "
            f"and {(change < 0).sum():,} fell."
        )
    notes.append("Flor learns only when both players hold one, which is rare.")
    table = pd.DataFrame(rows, columns=["own \\ opposing", *BANDS])
    return Section(f"Truco probabilities after {matches} matches against random", table, notes)


def _band_means(matrix: Array) -> list[list[float]]:
    return [
        [float(block.mean()) for block in np.array_split(band, len(BANDS), axis=1)]
        for band in np.array_split(matrix, len(BANDS))
    ]


def _heat_maps(before: Matrices, after: Matrices, matches: int) -> Any:
    import matplotlib.pyplot as plt

    figure, grid = plt.subplots(2, len(BETTING_MODULES), figsize=(11, 7), layout="constrained")
    moments = {"at the start": before, f"after {matches} matches": after}
    for row, (moment, matrices) in zip(grid, moments.items(), strict=True):
        for axes, name in zip(row, BETTING_MODULES, strict=True):
            image = axes.imshow(matrices[name], cmap="BrBG", vmin=0, vmax=1)
            axes.set_title(f"{name.capitalize()}, {moment}")
    figure.supxlabel("opposing state, weakest first")
    figure.supylabel("own state, weakest first")
    figure.suptitle("truco_markov against random")
    figure.colorbar(image, ax=grid, label="probability", shrink=0.6)
    return figure
