"""`profile` and `compare`: the size and shape of any sequential OpenSpiel game."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyspiel

from skull_spiel.algorithms.runtime.playouts import random_play
from skull_spiel.algorithms.support import compiled_game
from skull_spiel.algorithms.support.estimates import Estimate
from skull_spiel.algorithms.support.results import Printable, as_count
from skull_spiel.algorithms.trees import size_estimate
from skull_spiel.algorithms.trees.foreign_walk import ImperfectRecallError
from skull_spiel.algorithms.trees.size import count_information_states, histories_within
from skull_spiel.algorithms.trees.size_estimate import TreeSize
from skull_spiel.api.evaluation.exact import best_response, exploitability
from skull_spiel.api.loading import GameLike, as_game, short_name
from skull_spiel.api.solvers.solve import solve

# Ours are counted in compiled code, and others in Python.
MAX_COUNTED = {True: 60_000_000, False: 1_000_000}
RANDOM_GAMES = {True: 20_000, False: 2_000}
MAX_SOLVED = 1_000_000
# The value is sought to this share of the payoff range.
VALUE_SHARE, MAX_ITERATIONS = 1e-6, 5_000


@dataclass(frozen=True, repr=False)
class Profile(Printable):
    game: str
    players: int
    actions: int
    # The size of the information-state tensor, and of the observation tensor.
    tensor_size: int | None
    observation_size: int | None
    # These four are under uniform random play. Length counts players' decisions.
    length: Estimate
    branching: Estimate
    chance_share: Estimate
    # Player 0's return less the mean of everyone's.
    first_player_edge: Estimate
    histories: TreeSize
    # The rest are None where the game is too large, or where they have no meaning.
    information_states: int | None = None
    uniform_exploitability: float | None = None
    # Player 0's in a two-player constant-sum game. Its interval is proven, not sampled.
    value: Estimate | None = None

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))

    def __str__(self) -> str:
        figures = {name: value for name, value in vars(self).items() if value is not None}
        lines = [f"  {name.replace('_', ' '):<24}{shown(value)}" for name, value in figures.items()]
        return "\n".join([self.game, *lines[1:]])


def shown(figure: object) -> str:
    if isinstance(figure, float):
        return f"{figure:.6g}"
    return f"{figure:,}" if isinstance(figure, int) else "" if figure is None else str(figure)


def profile(game: GameLike, *, games: int | None = None, seed: int = 0) -> Profile:
    """Measures one game. `games` is the number of random games to play."""
    game = as_game(game)
    compiled_game.require_sequential(game)
    seed = as_count("seed", seed, least=0)
    kind, is_ours = game.get_type(), compiled_game.is_ours(game)
    play = random_play(game, RANDOM_GAMES[is_ours] if games is None else games, seed)
    has_tree = kind.chance_mode != pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC
    count = histories_within(game, MAX_COUNTED[is_ours]) if has_tree else None
    is_small = count is not None and count <= MAX_SOLVED and kind.provides_information_state_string
    return Profile(
        game=short_name(game),
        players=game.num_players(),
        actions=game.num_distinct_actions(),
        tensor_size=game.information_state_tensor_size()
        if kind.provides_information_state_tensor
        else None,
        observation_size=game.observation_tensor_size()
        if kind.provides_observation_tensor
        else None,
        length=play.length,
        branching=play.branching,
        chance_share=play.chance_share,
        first_player_edge=play.first_player_edge,
        histories=TreeSize(count, count, count, True)
        if count
        else size_estimate.estimate_size(game, seed),
        **(_exact_figures(game) if is_small else {}),
    )


def _exact_figures(game: pyspiel.Game) -> dict[str, Any]:
    figures: dict[str, Any] = {"information_states": count_information_states(game)}
    try:
        figures["uniform_exploitability"] = exploitability(game, pyspiel.UniformPolicy())
    except ImperfectRecallError:
        return figures
    if game.num_players() == 2 and game.utility_sum() is not None:
        target = VALUE_SHARE * (game.max_utility() - game.min_utility())
        found = solve(game, "dcfr", target=target, iterations=MAX_ITERATIONS)
        # Neither player's best response can do worse than the game's value.
        first, second = (best_response(game, found.policy, seat).value for seat in (0, 1))
        low, high = sorted((game.utility_sum() - second, first))
        figures["value"] = Estimate(min(max(found.value[0], low), high), low, high)
    return figures


def compare(
    games: Iterable[GameLike], *, random_games: int | None = None, seed: int = 0
) -> pd.DataFrame:
    """The games' profiles, one row a game. A sampled cell is an estimate, with its interval."""
    if isinstance(games, str | pyspiel.Game):
        raise TypeError("compare takes a list of games; profile takes one")
    if random_games is not None:
        random_games = as_count("random_games", random_games)
    loaded = list(map(as_game, games))
    if not loaded:
        raise ValueError("there are no games to compare")
    rows = [profile(game, games=random_games, seed=seed).to_dict() for game in loaded]
    return pd.DataFrame(rows, dtype=object).set_index("game")
