"""`subgame`."""

import pyspiel

from skull_spiel.algorithms.arguments.checks import as_seat
from skull_spiel.algorithms.game_access.compiled_game import starts_with_secrets
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.game_access.requirements import require_replayable, require_solvable
from skull_spiel.algorithms.policies.base import AnyPolicy
from skull_spiel.algorithms.subgames.forest import Forest, LeafValue
from skull_spiel.algorithms.subgames.game import Subgame, subgame_of
from skull_spiel.algorithms.subgames.roots import roots_of
from skull_spiel.api.bots import enter
from skull_spiel.system.stopping import keyboard_interrupts


@keyboard_interrupts()
def subgame(
    state: pyspiel.State,
    policy: AnyPolicy | str | None = None,
    *,
    leaf_value: LeafValue | None = None,
    safe_for: int | None = None,
) -> Subgame:
    """Makes the rest of a game, from a public state, into a game of its own.

    Chance first picks one of the histories that an onlooker cannot tell from `state`. There may be
    up to 2 million. Where each hand is dealt afresh, only the present hand's secrets vary.

    Args:
        state: An unfinished state of one of our games, or of another with a public observer.
        policy: How everyone has played so far: an OpenSpiel `Policy`, or a bot that is one, such as
            `"network"`. By default, uniformly.
        leaf_value: With this, the subgame ends with the present round, hand or trick; in other
            games than ours, at the next chance node. It takes the whole game's state there, and
            gives each player's return, on that game's scale and the same each time.
        safe_for: In a two-player zero-sum game, the player whose strategy is to be replaced. Roots
            are then weighted by chance and that player alone, and the opponent may opt out for
            what a best response to `policy` would win.

    Returns:
        A `pyspiel.Game`, with the whole game's actions, information states and tensors.
    """
    game = require_subgame_at(state, "subgame")
    if not (leaf_value is None or callable(leaf_value)):
        raise TypeError(f"leaf_value must be a function of a state, not {leaf_value!r}")
    weighed, offered = list(range(game.num_players())), None
    if safe_for is not None:
        if game.num_players() != 2 or game.utility_sum() != 0:
            raise ValueError(f"safe_for needs a two-player zero-sum game, not {short_name(game)}")
        weighed = [as_seat(safe_for, 2)]
        offered = 1 - weighed[0]
    entrant = enter(game, "random" if policy is None else policy)
    if entrant.policy is None:
        raise ValueError(
            f"a subgame needs a policy's probabilities, and {entrant.name} is no policy"
        )
    roots = roots_of(state, entrant.policy, weighed)
    return subgame_of(Forest(roots, leaf_value, offered), entrant.policy)


def require_subgame_at(state: pyspiel.State, call: str) -> pyspiel.Game:
    if not isinstance(state, pyspiel.State):
        raise TypeError(
            f"{call} takes a state, not a {type(state).__name__}: replay(game, actions) makes one"
        )
    require_solvable(game := state.get_game())
    if state.is_terminal():
        raise ValueError(f"there is no {call}: the game is over")
    require_replayable(state)
    if starts_with_secrets(game):
        raise ValueError(
            "start_at fixes the hidden cards: make the state with replay(game, actions)"
        )
    return game
