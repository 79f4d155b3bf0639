"""`profile` and `compare`: the size and shape of any sequential OpenSpiel game."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pandas as pd
import pyspiel

from skull_spiel.algorithms.arguments.checks import as_count
from skull_spiel.algorithms.game_access import compiled_game, limits, requirements
from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game, short_name
from skull_spiel.algorithms.reporting.results import Printable, pickled_by_name
from skull_spiel.algorithms.reporting.tables import Table, as_text
from skull_spiel.algorithms.runtime.playouts import random_play
from skull_spiel.algorithms.solvers.run import Limits
from skull_spiel.algorithms.statistics.estimates import Estimate
from skull_spiel.algorithms.storage.files import Facts
from skull_spiel.algorithms.trees import size_estimate
from skull_spiel.algorithms.trees.foreign_walk import ImperfectRecallError
from skull_spiel.algorithms.trees.size import count_information_states, histories_within
from skull_spiel.algorithms.trees.size_estimate import TreeSize
from skull_spiel.api.evaluation.exact import best_response, exploitability
from skull_spiel.api.solvers.solve import set_up
from skull_spiel.system.stopping import INTERRUPT, until_interrupted, warn_stopped

# Ours are counted in compiled code, and others in Python.
MAX_COUNTED = {True: limits.COUNTED, False: limits.SMALL}
RANDOM_GAMES = {True: 20_000, False: 2_000}
# The value is sought to this share of the payoff range.
VALUE_SHARE, MAX_ITERATIONS = 1e-6, 5_000
MEANINGS = {
    "players": "how many play",
    "actions": "distinct actions",
    "tensor_size": "entries in the information-state tensor",
    "observation_size": "entries in the observation tensor",
    "length": "decisions in a random game",
    "branching": "legal actions at a decision",
    "chance_share": "share of moves that are chance's",
    "first_player_edge": "player 0's return less the mean",
    "histories": "nodes in the tree",
    "information_states": "over all players",
    "uniform_exploitability": "of uniform random play",
    "value": "player 0's, in an equilibrium",
}
NOTE = (
    "Brackets are 95% intervals under random play, but a value's are proven bounds. "
    "A blank has no meaning in that game, or the game is too large for it."
)


@pickled_by_name
@dataclass(frozen=True, repr=False)
class Profile(Printable):
    """The size and shape of a game.

    A figure is None where the game is too large for it, where it has no meaning, or where Ctrl-C
    came first.

    Attributes:
        game: The game string, without its default parameters.
        players: How many play.
        actions: The number of distinct actions.
        tensor_size: The length of the information-state tensor.
        observation_size: The length of the observation tensor.
        length: The players' decisions in a game. This and the next three are under uniform random
            play, with 95% intervals.
        branching: The legal actions at a decision.
        chance_share: The share of the moves that chance makes.
        first_player_edge: Player 0's return less the mean of everyone's.
        histories: The size of the tree, counted or estimated.
        information_states: Their number, over all players.
        uniform_exploitability: That of the uniform random policy.
        value: Player 0's in a two-player constant-sum game. Its interval is proven, not sampled.
        stopped_by: `"interrupt"` if Ctrl-C cut the profile short.
    """

    game: str
    players: int
    actions: int
    tensor_size: int | None
    observation_size: int | None
    length: Estimate | None = None
    branching: Estimate | None = None
    chance_share: Estimate | None = None
    first_player_edge: Estimate | None = None
    histories: TreeSize | None = None
    information_states: int | None = None
    uniform_exploitability: float | None = None
    value: Estimate | None = None
    stopped_by: str | None = None

    def to_dict(self) -> Facts:
        """Gives the facts, for a table or for JSON.

        Returns:
            The fields by name, with `stopped_by` only if it is set.
        """
        return {name: each for name, each in vars(self).items() if name != "stopped_by" or each}

    def __str__(self) -> str:
        figures = {name: value for name, value in vars(self).items() if value is not None}
        lines = [
            f"  {name.replace('_', ' '):<24}{as_text(value)}" for name, value in figures.items()
        ]
        return "\n".join([self.game, *lines[1:]])


def profile(game: GameLike, *, games: int | None = None, seed: int = 0) -> Profile:
    """Measures one game. Ctrl-C returns the figures that are ready.

    Args:
        game: Any sequential game, or its string.
        games: How many random games to play; by default 20,000 of ours, or 2,000 of another.
        seed: The same seed gives the same figures.

    Returns:
        Its size, length, branching and chance and, if it is small, its value.
    """
    found = _profile(as_game(game), None if games is None else as_count("games", games), seed)
    if found.stopped_by:
        warn_stopped("profile", found.stopped_by, "some of its figures")
    return found


def _profile(game: pyspiel.Game, games: int | None, seed: int) -> Profile:
    requirements.require_playable(game)
    seed, kind = as_count("seed", seed, least=0), game.get_type()
    figures: Facts = {}
    with until_interrupted() as stop:
        for name, figure in _figures(game, games, seed):
            figures[name] = figure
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
        stopped_by=INTERRUPT if stop.was_interrupted else None,
        **figures,
    )


def _figures(game: pyspiel.Game, games: int | None, seed: int) -> Iterator[tuple[str, object]]:
    """Each by its name, as soon as it is known."""
    kind, is_ours = game.get_type(), compiled_game.is_ours(game)
    play = random_play(game, games or RANDOM_GAMES[is_ours], seed)
    for name in ("length", "branching", "chance_share", "first_player_edge"):
        yield name, getattr(play, name)
    if (count := histories_within(game, MAX_COUNTED[is_ours])) is None:
        yield "histories", size_estimate.estimate_size(game, seed)
        return
    yield "histories", TreeSize(count, count, count, True)
    if count > limits.SMALL or not kind.provides_information_state_string:
        return
    yield "information_states", count_information_states(game)
    try:
        yield "uniform_exploitability", exploitability(game, pyspiel.UniformPolicy())
    except ImperfectRecallError:
        return
    if game.num_players() == 2 and game.utility_sum() is not None:
        yield "value", _value(game)


def _value(game: pyspiel.Game) -> Estimate:
    target = VALUE_SHARE * (game.max_utility() - game.min_utility())
    run = set_up(game, "dcfr", Limits(MAX_ITERATIONS, target=target or None))
    run.go()
    if run.stopped_by == INTERRUPT:
        raise KeyboardInterrupt
    # Neither player's best response can do worse than the game's value.
    policy = run.solver.average_policy()
    first, second = (best_response(game, policy, seat).value for seat in (0, 1))
    low, high = sorted((game.utility_sum() - second, first))
    return Estimate(min(max(run.measure().value[0], low), high), low, high)


def compare(
    games: Iterable[GameLike], *, random_games: int | None = None, seed: int = 0
) -> pd.DataFrame:
    """Profiles several games.

    Args:
        games: Games, or game strings.
        random_games: How many random games to play of each; by default, as in `profile`.
        seed: The same seed gives the same figures.

    Returns:
        A row for each game, and a column for each field of `Profile`. A sampled cell is an
        `Estimate`. After Ctrl-C it has the games that were begun, and the column `stopped_by`.
    """
    if isinstance(games, str | pyspiel.Game):
        raise TypeError("compare takes a list of games; profile takes one")
    if random_games is not None:
        random_games = as_count("random_games", random_games)
    loaded = list(map(as_game, games))
    if not loaded:
        raise ValueError("there are no games to compare")
    for game in loaded:
        requirements.require_playable(game)
    rows = []
    for game in loaded:
        found = _profile(game, random_games, seed)
        rows.append(found.to_dict())
        if found.stopped_by:
            warn_stopped("compare", found.stopped_by, f"{len(rows) - 1} of {len(loaded)} games")
            rows = [{**row, "stopped_by": row.get("stopped_by")} for row in rows]
            break
    table = Table(rows, dtype=object).set_index("game")
    table.attrs = {"meanings": MEANINGS, "note": NOTE}
    return table
