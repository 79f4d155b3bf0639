"""How each figure of a profile is found, and with how much work."""

import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

import pyspiel

from skull_spiel.algorithms.arguments.checks import as_count
from skull_spiel.algorithms.bots.basic import RandomAgent
from skull_spiel.algorithms.bots.entrants import BotFactory, Entrant
from skull_spiel.algorithms.bots.ismcts import Ismcts
from skull_spiel.algorithms.evaluation import best_response
from skull_spiel.algorithms.game_access import compiled_game, limits
from skull_spiel.algorithms.matches.match import Match
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.profiles.hidden import hidden_bits
from skull_spiel.algorithms.profiles.luck import luck_of
from skull_spiel.algorithms.profiles.play import Play, random_play
from skull_spiel.algorithms.reporting.progress import Progress
from skull_spiel.algorithms.solvers.cfr import Dcfr
from skull_spiel.algorithms.statistics.estimates import Estimate
from skull_spiel.algorithms.trees.foreign_walk import ImperfectRecallError
from skull_spiel.algorithms.trees.merged_count import count_by_merging
from skull_spiel.algorithms.trees.size import (
    TreeSize,
    count_information_states,
    estimate_size,
    histories_within,
)
from skull_spiel.system.quiet import quiet_openspiel

# The games that are sampled: at random in compiled code, by any other policy, and by another bot.
COMPILED_GAMES, POLICY_GAMES, BOT_GAMES = 20_000, 2_000, 200
# For each of those, the playouts for `luck`: at least the first, or so many decisions' worth. A bot
# makes fewer.
PLAYOUTS, PLAYOUT_DECISIONS, BOT_PLAYOUTS = 25, 600, 2
# By default, `luck` spreads them over at most so many games. Until its interval is narrow it then
# does as much again, up to so many times: at random in compiled code, or otherwise.
LUCK_GAMES, COMPILED_LUCK_ROUNDS, LUCK_ROUNDS = 5_000, 30, 5
# In a large game, `hidden_bits` looks at so many decisions for each, but at least so many games.
DECISIONS, LEAST_GAMES = 0.5, 50
# Of both searches in `skill` and `peeking`.
SIMULATIONS = 1000
# The value is sought to this share of the payoff range.
VALUE_SHARE, MAX_ITERATIONS = 1e-6, 5_000


class Effort(NamedTuple):
    games: int | None
    search_games: int | None
    seed: int

    def checked(self, games_name: str) -> "Effort":
        counts = zip((games_name, "search_games"), self, strict=False)
        games, search_games = (
            None if each is None else as_count(name, each) for name, each in counts
        )
        return Effort(games, search_games, as_count("seed", self.seed, least=0))


def figures(entrant: Entrant, effort: Effort) -> Iterator[tuple[str, object]]:
    """Each by its name, as soon as it is known."""
    yield from _sampled(entrant, effort)
    yield from _of_the_tree(entrant.game, effort.seed)
    if effort.search_games:
        yield from _by_search(entrant.game, effort.search_games, effort.seed)


def _sampled(entrant: Entrant, effort: Effort) -> Iterator[tuple[str, object]]:
    game, seed = entrant.game, effort.seed
    play = Play(policy := entrant.as_policy(seed), seed)
    is_compiled = policy.is_uniform and policy.is_compiled
    games = effort.games or (
        COMPILED_GAMES if is_compiled else BOT_GAMES if policy.is_sampled else POLICY_GAMES
    )
    played = random_play(game, games, seed, policy)
    for name in ("length", "branching", "chance_share", "first_player_edge"):
        yield name, getattr(played, name)
    length = max(round(played.length.mean), 1)
    enough = max(LEAST_GAMES, round(DECISIONS * games / length))
    is_small = histories_within(game, limits.SMALL) is not None
    if hidden := hidden_bits(play, min(games, POLICY_GAMES if is_small else enough)):
        yield from zip(("hidden_bits", "hidden_bits_by_move"), hidden, strict=True)
    playouts = max(PLAYOUTS, PLAYOUT_DECISIONS // length)
    playouts = games * (BOT_PLAYOUTS if policy.is_sampled else playouts)
    rounds = 1 if effort.games else COMPILED_LUCK_ROUNDS if is_compiled else LUCK_ROUNDS
    luck = luck_of(play, playouts, effort.games or LUCK_GAMES, seed, rounds)
    yield "luck", None if math.isnan(luck.mean) else luck


def exact_histories(game: pyspiel.Game) -> int | None:
    engine = compiled_game.engine_if_ours(game)
    count = histories_within(game, limits.SMALL)
    if count is None and engine:
        count = count_by_merging(engine)
    return count or histories_within(game, limits.COUNTED if engine else limits.SMALL)


def _of_the_tree(game: pyspiel.Game, seed: int) -> Iterator[tuple[str, object]]:
    count = exact_histories(game)
    size = TreeSize(count, count, count, True) if count else estimate_size(game, seed)
    yield "histories", size
    if not count or count > limits.SMALL or not game.get_type().provides_information_state_string:
        return
    yield "information_states", count_information_states(game)
    try:
        yield (
            "uniform_exploitability",
            best_response.measure(*best_response.on_tree(KeyedPolicy(game))).exploitability,
        )
    except ImperfectRecallError:
        return
    if game.num_players() == 2 and game.utility_sum() is not None:
        yield "value", proven_value(game)


def _by_search(game: pyspiel.Game, games: int, seed: int) -> Iterator[tuple[str, object]]:
    with quiet_openspiel():
        if game.num_players() < 2 or not Ismcts.fits(game):
            return
    fair, peeking = (
        functools.partial(Ismcts, simulations=SIMULATIONS, peek=each) for each in (False, True)
    )
    pairs: dict[str, tuple[BotFactory, BotFactory]] = {
        "skill": (fair, functools.partial(RandomAgent)),
        "peeking": (peeking, fair),
    }
    for name in ["skill"] if compiled_game.hides_nothing(game) else pairs:
        match = Match(game, [Entrant(game, bot) for bot in pairs[name]], games, seed)
        with Progress(name, match.games, "games") as progress:
            match.play(progress)
        yield name, match.scorers[0].figures()["score"]


def proven_value(game: pyspiel.Game) -> Estimate:
    target, solver = VALUE_SHARE * (game.max_utility() - game.min_utility()), Dcfr(game, 0)
    while solver.iterations < MAX_ITERATIONS and solver.measure().exploitability > target:
        solver.advance(1 + solver.iterations // 4)
    return value_proven_by(solver.average_policy())


def value_proven_by(policy: BatchedPolicy) -> Estimate:
    """Neither player's best response can do worse than the game's value."""
    tree, strategy = best_response.on_tree(policy)
    first, second = (best_response.respond(tree, strategy, seat)[1] for seat in (0, 1))
    low, high = sorted((policy.game.utility_sum() - second, first))
    return Estimate(min(max(best_response.measure(tree, strategy).value[0], low), high), low, high)
