"""`profile`: the size and shape of any sequential OpenSpiel game."""

from dataclasses import dataclass, field

from skull_spiel.algorithms.bots.entrants import Entrant, EntrantLike
from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game, short_name
from skull_spiel.algorithms.profiles.figures import Effort, figures
from skull_spiel.algorithms.reporting.progress import LongCall
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.reporting.tables import as_text
from skull_spiel.algorithms.statistics.estimates import Estimate
from skull_spiel.algorithms.storage.exports import Exportable
from skull_spiel.algorithms.storage.files import Facts
from skull_spiel.algorithms.trees.size import TreeSize
from skull_spiel.api.matches.match import enter_all
from skull_spiel.api.shipped import solvable
from skull_spiel.games.core.contract import Array


@pickled_by_name
@dataclass(frozen=True, repr=False)
class Profile(Exportable):
    """The size and shape of a game.

    A figure is None where the game is too large for it, where it has no meaning, or where Ctrl-C
    came first.

    Attributes:
        game: The game string, without its default parameters.
        players: How many play.
        actions: The number of distinct actions.
        tensor_size: The length of the information-state tensor.
        observation_size: The length of the observation tensor.
        length: The players' decisions in a game. This, the next three, `hidden_bits` and `luck` are
            sampled from the games of `bot`, with 95% intervals.
        branching: The legal actions at a decision.
        chance_share: The share of the moves that chance makes.
        first_player_edge: Player 0's return less the mean of everyone's.
        histories: The size of the tree, counted or estimated.
        information_states: Their number, over all players.
        uniform_exploitability: That of the uniform random policy, for one seat that deviates alone.
        value: Player 0's in a two-player constant-sum game. Its interval is proven, not sampled.
        stopped_by: `"interrupt"` if Ctrl-C cut the profile short.
        bot: Who played the sampled games.
        hidden_bits: The mean, over all decisions, of log₂ of the number of histories in the acting
            player's information state. Where each hand is dealt afresh, only this one counts.
        hidden_bits_by_move: An array of that for a game's first decision, its second, and so on.
        luck: The share of the variance of player 0's return that arises at chance nodes.
        skill: With `search_games`, the `score` of `ismcts(simulations=1000)` against `random`.
        peeking: Likewise, that of the same search with `peek=true` against the fair one.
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
    bot: str = "random"
    hidden_bits: Estimate | None = None
    hidden_bits_by_move: Array | None = field(default=None, compare=False)
    luck: Estimate | None = None
    skill: Estimate | None = None
    peeking: Estimate | None = None

    def __str__(self) -> str:
        figures = {name: value for name, value in vars(self).items() if value is not None}
        figures.pop("hidden_bits_by_move", None)
        if self.players > 2 and self.uniform_exploitability is not None:
            figures["uniform_exploitability"] = f"{self.uniform_exploitability:.6g}, for one seat"
        lines = [
            f"  {name.replace('_', ' '):<24}{as_text(value)}" for name, value in figures.items()
        ]
        return "\n".join([self.game, *lines[1:]])


def profile(
    game: GameLike,
    *,
    games: int | None = None,
    bot: EntrantLike = "random",
    search_games: int | None = None,
    seed: int = 0,
) -> Profile:
    """Measures one game. Ctrl-C returns the figures that are ready.

    Args:
        game: Any sequential game, or its string.
        games: How many to sample, which also scales the work on `hidden_bits` and `luck`. By
            default 20,000 of ours at random; otherwise 2,000, or 200 by a bot that is no policy.
            `luck` then goes on until it is known to ±0.05, for up to 30 times its first work at
            random in our games, or otherwise 5 times.
        bot: Who plays them, in every seat.
        search_games: How many to play for `skill`, and again for `peeking`. By default, none.
        seed: The same seed gives the same figures.

    Returns:
        Its size, length, hidden information and luck and, if it is small or solved, its value.
    """
    effort = Effort(games, search_games, seed).checked("games")
    entrant, found = player_in(game, bot), Facts()
    with LongCall("profile", unit="figures", can_be_empty=True) as call:
        for name, figure in figures(entrant, effort):
            found[name] = figure
            call.update()
    return profile_of(entrant, found, call.stopped_by)


def player_in(game: GameLike, bot: EntrantLike) -> Entrant:
    (entrant,) = enter_all(as_game(game), [bot])
    return entrant


def profile_of(entrant: Entrant, found: Facts, stopped_by: str | None) -> Profile:
    game, kind = entrant.game, entrant.game.get_type()
    if "value" not in found and (solved := solvable(game)) and solved.value:
        found["value"] = solved.value()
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
        stopped_by=stopped_by,
        bot=entrant.name,
        **found,
    )
