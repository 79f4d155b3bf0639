"""The benchmarks, action counts and search space of the Amê slides (Cruz et al., 2015)."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import pandas as pd
import pyspiel

from skull_spiel.algorithms.per_game.hanafuda.benchmark import ACTION_KINDS, Benchmark, benchmark
from skull_spiel.algorithms.per_game.hanafuda.search_space import search_space
from skull_spiel.algorithms.statistics.estimates import Estimate
from skull_spiel.api.bots import make_bot
from skull_spiel.reproduce.report import Effort, Report, Section
from skull_spiel.system.cores import all_cores

PAPER = (
    "Cruz et al., Amê: An Environment to Learn and Analyze Adversarial Search Algorithms Using\n"
    "Stochastic Card Games (slides, SAC 2015)"
)
PAPERS_GAMES = 100_000
PERCENT = 100

DEFAULT_RULES = "hanafuda"
AUTHORS_RULES = "hanafuda(instant_win=false,ending=benchmark)"
SPECS = {
    "Random": "random",
    "Greedy": "greedy",
    "Greedy-Shiko": "greedy_shiko",
    "Greedy-Nanatan": "greedy_nanatan",
    "CutEM(2)": "cut_expectiminimax(depth=2)",
    "CutEM(3)": "cut_expectiminimax(depth=3)",
    "open CutEM(2)": "cut_expectiminimax(depth=2,open=true)",
    "open CutEM(3)": "cut_expectiminimax(depth=3,open=true)",
}

# Plays a bot against an opponent, under the rules of a game string.
Play = Callable[[str, str, str], Benchmark]


class Published(NamedTuple):
    bot: str
    opponent: str
    wins: int
    win_percent: float
    draws: int
    win_margin: int
    authors_loss: int

    @property
    def loss_margin(self) -> int:
        """The true mean that the authors' figure implies."""
        return round(self.authors_loss * self.wins / (PAPERS_GAMES - self.wins - self.draws))


GREEDY = [Published("Greedy", "Random", 54_195, 55.2, 1961, 223, 164)]
CUT = [
    Published("CutEM(2)", "Random", 55_619, 56.7, 1978, 232, 154),
    Published("CutEM(2)", "Greedy", 49_743, 50.7, 1963, 227, 208),
    Published("CutEM(3)", "Random", 55_703, 56.7, 1904, 232, 156),
    Published("CutEM(3)", "Greedy", 49_853, 50.8, 1969, 228, 209),
]
OPEN_CUT = [
    Published("open CutEM(2)", "Random", 57_940, 59.1, 1948, 236, 135),
    Published("open CutEM(2)", "Greedy", 52_651, 53.6, 1915, 231, 180),
    Published("open CutEM(3)", "Random", 58_262, 59.3, 1851, 238, 135),
    Published("open CutEM(3)", "Greedy", 52_858, 53.8, 1927, 236, 180),
]
ACTIONS = dict(zip(ACTION_KINDS, (10.2, 4.1, 5.1, 8.3), strict=True))
NODES = {1: 22, 2: 756, 3: 16_632, 4: 588_136}

GREEDY_NOTES = (
    "Win % leaves draws out. Draws are per 100,000 games. Margins are differences in score.",
    "The authors' code divides the sum of the losing margins by the number of wins. That is "
    "'loss formula'; 'loss margin' is the true mean, which for the slides is worked out from it.",
    "The slides' games are shorter than ours and hold fewer captures (see the actions below), "
    "which fits their smaller margins and their extra draws. The rules and seating behind the "
    "slides are not stated, so the gap in win % cannot be traced exactly.",
)
CUT_NOTES = (
    "CutEM(3) follows the authors' published code, which has no chance nodes. That code has no "
    "CutEM(2): ours always searches two plies, so its gaps may come from that reading.",
    "Margins and draws differ as they do for Greedy.",
)
OPEN_CUT_NOTES = (
    "These bots see the opponent's hand. The published code has no such variant: ours searches "
    "against the real hand, without weights.",
    "Margins, draws and the win % against Random differ as they do for Greedy.",
)


def reproduce(effort: Effort) -> Report:
    return Report.gather(PAPER, _sections(effort))


def _sections(effort: Effort) -> Iterator[Section]:
    # The paper's own sample fits in the default minute.
    games = effort.games(PAPERS_GAMES, PAPERS_GAMES)
    workers = all_cores() if effort.workers is None else effort.workers

    @cache
    def play(bot: str, opponent: str, rules: str) -> Benchmark:
        bots = SPECS[bot], SPECS[opponent]
        game = pyspiel.load_game(rules)
        return benchmark(
            game, [make_bot(spec, game, 0) for spec in bots], games, effort.seed, workers
        )

    method = (
        f"{play('Greedy', 'Random', DEFAULT_RULES).games:,} games a pairing under the default "
        "rules. Each deal is played from both seats, and ties between moves are broken at random."
    )
    yield _benchmarks("Benchmark of Greedy", GREEDY, play, (method, *GREEDY_NOTES))
    yield _benchmarks("Benchmark of Cut-Expectiminimax", CUT, play, CUT_NOTES)
    yield _benchmarks("Benchmark of Cut-Expectiminimax, hands open", OPEN_CUT, play, OPEN_CUT_NOTES)
    yield _combo_chasers(play)
    yield _actions(play)
    yield _search_space()


def _benchmarks(title: str, rows: list[Published], play: Play, notes: tuple[str, ...]) -> Section:
    lines = [
        (f"{row.bot} v {row.opponent}", *line)
        for row in rows
        for line in _side_by_side(row, play(row.bot, row.opponent, DEFAULT_RULES))
    ]
    columns = ["pairing", "figure", "slides", "ours"]
    return Section(title, pd.DataFrame(lines, columns=columns, dtype=object), notes)


def _side_by_side(slides: Published, ours: Benchmark) -> Iterator[tuple[str, Any, Estimate]]:
    yield "win %", slides.win_percent, _times(PERCENT, ours.win_rate)
    yield "draws", slides.draws, _times(PAPERS_GAMES, ours.draw_rate)
    yield "win margin", slides.win_margin, ours.win_margin
    yield "loss formula", slides.authors_loss, ours.authors_loss
    yield "loss margin", slides.loss_margin, ours.loss_margin


def _times(factor: int, share: Estimate) -> Estimate:
    return Estimate(factor * share.mean, factor * share.low, factor * share.high)


def _combo_chasers(play: Play) -> Section:
    rows = [
        (f"{bot} v {opponent}", _times(PERCENT, play(bot, opponent, DEFAULT_RULES).win_rate))
        for bot in ("Greedy-Shiko", "Greedy-Nanatan")
        for opponent in ("Random", "Greedy")
    ]
    return Section(
        "Greedy-Shiko and Greedy-Nanatan",
        pd.DataFrame(rows, columns=["pairing", "our win %"]),
        ["The slides name these two, and give no figures for them."],
    )


def _actions(play: Play) -> Section:
    default, authors = (play("Greedy", "Random", rules) for rules in (DEFAULT_RULES, AUTHORS_RULES))
    rows = [(kind, ACTIONS[kind], default.actions[kind], authors.actions[kind]) for kind in ACTIONS]
    return Section(
        "Actions in a game, both players together",
        pd.DataFrame(rows, columns=["action", "slides", "ours", "ours, authors' rules"]),
        [
            "Ours are Greedy v Random; the slides name no pairing. The rules of the authors' "
            f"published benchmark are {AUTHORS_RULES}.",
            "The slides' hand steps add up to 14.3. The published benchmark always plays 16, so "
            "it cannot be the slides' source, whose games ended earlier.",
        ],
    )


def _search_space() -> Section:
    rows = [
        (depth, nodes, search_space(depth, as_printed=True), search_space(depth))
        for depth, nodes in NODES.items()
    ]
    return Section(
        "Nodes in a search",
        pd.DataFrame(rows, columns=["depth", "slides' table", "formula as printed", "repaired"]),
        [
            "The formula gives the searcher 21 options and the opponent 36. As printed, its second "
            "sum goes a ply too deep at odd depths; the repair rounds that limit down.",
            "The slides' table follows neither: it is 22 nodes short of the repaired formula at "
            "depths 2 and 3, which are the root and its children, and 54 short at depth 4.",
        ],
    )
