"""The piškvorky++ slides: alpha-beta against MCTS, and the nodes that each search visits."""

import math
import random
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import pandas as pd
import pyspiel

from skull_spiel.algorithms.game_access.game_strings import as_game
from skull_spiel.algorithms.reporting.progress import Progress
from skull_spiel.algorithms.search import counts
from skull_spiel.algorithms.search.variation import Finding
from skull_spiel.algorithms.statistics.estimates import Estimate, RatioTally, Tally, share_of
from skull_spiel.api.bots import make_bot
from skull_spiel.api.matches.match_result import MatchResult
from skull_spiel.reproduce.report import Effort, Report, Section

PAPER = "piškvorky++: Tomasek, Havranek and Taufer, Game algorithms (slides, 2012)"
GAME, SHORTER_LINE, TINY = "piskvorky", "piskvorky(line=4)", "tiny_piskvorky"
ALPHA_BETA = "alpha_beta(depth=4)"
SEATS = ("first", "second")
PUBLISHED_GAMES_A_SEAT = 20
DEFAULT_GAMES_A_SEAT = 8
# The larger published trees do not fit in memory.
LARGEST_TREE = 10_000

SEARCHES = ("minimax", "negamax", "alpha_beta", "aspiration", "scout", "negascout")
# Where nodes are counted: so many stones on the full board, and so many moves ahead.
OPENING_STONES, DEPTH = 6, 4
DEFAULT_POSITIONS, FULL_POSITIONS = 30, 100
NOT_RUN = "not run"


class Score(NamedTuple):
    """Alpha-beta's."""

    won: int
    drawn: int
    lost: int

    def __str__(self) -> str:
        return f"{self.won}-{self.drawn}-{self.lost} {share_of(self.won, sum(self)):.0%}"


# By the size of MCTS's tree; scores are then by alpha-beta's seat.
Results: TypeAlias = dict[int, MatchResult]
Scores: TypeAlias = dict[int, list[Score]]


class Published(NamedTuple):
    # With alpha-beta first, then second.
    alpha_beta_wins: tuple[int, int]
    alpha_beta_moves: tuple[float, float]
    mcts_moves: tuple[float, float]
    # Alpha-beta's, then MCTS's.
    milliseconds: tuple[float, float]


# By the size of MCTS's tree. No game was drawn.
PUBLISHED = {
    10: Published((20, 6), (4.05, 1.30), (3.05, 2.00), (13639, 84.25)),
    100: Published((20, 4), (4.10, 2.05), (3.10, 2.50), (26824, 132.68)),
    10_000: Published((19, 5), (3.80, 1.60), (2.80, 2.25), (28517, 155.41)),
    10_000_000: Published((20, 6), (4.45, 2.20), (3.70, 2.80), (26211, 186.25)),
    100_000_000: Published((16, 2), (4.80, 2.80), (3.90, 2.90), (29561, 198.56)),
}


def reproduce(effort: Effort) -> Report:
    return Report.gather(PAPER, _sections(effort))


def _sections(effort: Effort) -> Iterator[Section]:
    results: Results = {}
    shorter: Results = {}
    games = len(SEATS) * effort.games(DEFAULT_GAMES_A_SEAT, PUBLISHED_GAMES_A_SEAT)
    for index, size in enumerate(size for size in PUBLISHED if size <= LARGEST_TREE):
        # Each size has games of its own, so that they can be pooled.
        bots, seed = [ALPHA_BETA, f"line_mcts(nodes={size})"], effort.seed * len(PUBLISHED) + index
        results[size] = effort.match(GAME, bots, games, seed)
        shorter[size] = effort.match(SHORTER_LINE, bots, games, seed)
        yield from (_wins(results, shorter), _moves(results, shorter), _times(results))
    yield _nodes(effort)
    yield _positions()


def _games_in(result: MatchResult, seat: int) -> pd.DataFrame:
    assert result.rows is not None
    return result.rows[result.rows["side"] == seat]


def _score(result: MatchResult, seat: int) -> Score:
    outcomes = _games_in(result, seat)["outcome"].tolist()
    return Score(*map(outcomes.count, (1, 0, -1)))


def _first_players_wins(scores: Scores) -> str:
    wins = sum(first.won + second.lost for first, second in scores.values())
    games = sum(sum(first) + sum(second) for first, second in scores.values())
    return f"{wins} of {games}, {share_of(wins, games):.0%}"


def _wins(results: Results, shorter: Results) -> Section:
    columns: dict[str, Scores] = {
        "published": {
            size: [Score(won, 0, PUBLISHED_GAMES_A_SEAT - won) for won in each.alpha_beta_wins]
            for size, each in PUBLISHED.items()
        }
    }
    for name, matches in ("ours", results), ("ours, line 4", shorter):
        columns[name] = {size: [_score(each, 0), _score(each, 1)] for size, each in matches.items()}
    rows = [
        {"tree": size, "seat": seat_name}
        | {
            name: str(scores[size][seat]) if size in scores else NOT_RUN
            for name, scores in columns.items()
        }
        for size in PUBLISHED
        for seat, seat_name in enumerate(SEATS)
    ]
    firsts = "; ".join(f"{name}: {_first_players_wins(each)}" for name, each in columns.items())
    notes = [
        f"Ours is {ALPHA_BETA} against line_mcts(nodes=TREE) on the default board: genus 2, 9x9, "
        "five in a row. The slides give no board, depth or evaluation, and their program was not "
        "found, so only the trend can be compared.",
        f"Games won by the first player. {firsts.capitalize()}. The published games are too short "
        "for five in a row (next table), so the last column plays four in a row on the same board.",
        "Both bots use chance only to break ties, so many games are alike, and the intervals "
        "speak for these two bots alone. A larger tree need not play better: it backs up means, "
        "which can hide a single winning reply.",
        "Trees of 10 and 100 million expanded nodes do not fit in memory. The published times "
        "suggest that they were never grown: a tree 10,000 times larger took 1.3 times as long.",
    ]
    title = "Alpha-beta against MCTS: won-drawn-lost, and the share won"
    return Section(title, pd.DataFrame(rows), notes)


def _moves_of(result: MatchResult, seat: int, player: int) -> Estimate:
    """In the games where alpha-beta had this seat."""
    tally = Tally()
    tally.add_many((_games_in(result, seat)["length"].to_numpy() + 1 - player) // 2)
    return tally.estimate_positive()


def _moves(results: Results, shorter: Results) -> Section:
    rows = [
        {
            "tree": size,
            "bot": bot,
            "seat": SEATS[player],
            "published": published[seat],
            "ours": _moves_of(results[size], seat, player),
            "ours, line 4": _moves_of(shorter[size], seat, player),
        }
        for size in results
        for seat in range(len(SEATS))
        for bot, player, published in (
            ("alpha-beta", seat, PUBLISHED[size].alpha_beta_moves),
            ("MCTS", 1 - seat, PUBLISHED[size].mcts_moves),
        )
    ]
    note = (
        "Five in a row takes the winner at least five moves. Every published mean is below that, "
        "so those games had a shorter line, or their moves were counted in some other way."
    )
    return Section("Moves a game", pd.DataFrame(rows), [note])


def _times(results: Results) -> Section:
    rows = [
        {
            "tree": size,
            "alpha-beta, published": PUBLISHED[size].milliseconds[0],
            "alpha-beta, ours": round(1000 * result.seconds_per_move[0], 1),
            "MCTS, published": PUBLISHED[size].milliseconds[1],
            "MCTS, ours": round(1000 * result.seconds_per_move[1], 1),
        }
        for size, result in results.items()
    ]
    note = "Mean wall time. The programs, machines and probably the depths differ."
    return Section("Milliseconds a move", pd.DataFrame(rows), [note])


def _search(spec: str, state: pyspiel.State, seed: int) -> Finding:
    bot: Any = make_bot(spec, state.get_game(), state.current_player(), seed)
    bot.step(state)
    return bot.finding


def _mean_nodes(tally: Tally) -> str:
    """A search that prunes nothing visits the same nodes whatever the seed."""
    is_fixed = tally.total == tally.count * tally.largest
    return f"{tally.largest if is_fixed else tally.estimate_positive():.0f}"


def _nodes(effort: Effort) -> Section:
    game, tiny, rng = as_game(GAME), as_game(TINY), random.Random(effort.seed)
    solving = {name: Tally() for name in (*SEARCHES, "proof_number")}
    looking = {name: RatioTally() for name in SEARCHES if name not in ("minimax", "negamax")}
    positions = effort.games(DEFAULT_POSITIONS, FULL_POSITIONS)
    with Progress("searching", positions, "positions") as bar:
        for _ in range(positions):
            seed, state = rng.getrandbits(32), game.new_initial_state()
            for name, tally in solving.items():
                tally.add(_search(name, tiny.new_initial_state(), seed).nodes)
            for _ in range(OPENING_STONES):
                state.apply_action(rng.choice(state.legal_actions()))
            nodes = {name: _search(f"{name}(depth={DEPTH})", state, seed).nodes for name in looking}
            for name, ratio in looking.items():
                ratio.add(nodes[name], nodes["alpha_beta"])
            bar.update()
    ratios = {name: ratio.estimate() for name, ratio in looking.items() if name != "alpha_beta"}
    rows = [
        {
            "search": name,
            f"to solve {TINY}": _mean_nodes(tally),
            f"to look {DEPTH} ahead": _mean_nodes(looking[name].tops)
            if name in looking
            else NOT_RUN,
            "over alpha_beta": ratios.get(name, ""),
        }
        for name, tally in solving.items()
    ]
    empty = game.num_distinct_actions() - OPENING_STONES
    whole_tree = sum(
        math.perm(empty, ply) for depth in range(1, DEPTH + 1) for ply in range(1, depth + 1)
    )
    notes = [
        f"Means over {positions} seeds, counting every depth of the iterative deepening. Looking "
        f"ahead is from {OPENING_STONES} random stones on the default board, where minimax and "
        f"negamax would visit about {whole_tree:,} nodes.",
        "The slides give no node counts. They quote a gain of 40% for alpha-beta with Scout "
        "(negascout), but for chess. Our alpha-beta already tries killer moves first.",
    ]
    return Section("Nodes visited", pd.DataFrame(rows), notes)


def _positions() -> Section:
    game = as_game(TINY)
    table = pd.DataFrame(
        {"breadth first": counts.breadth_first(game), "depth first": counts.depth_first(game)}
    )
    note = "Breadth first counts a position once; depth first, once for each order of its moves."
    return Section(f"Positions of {TINY}", table.rename_axis("stones").reset_index(), [note])
