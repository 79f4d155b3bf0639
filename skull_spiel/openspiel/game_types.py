"""Our games in OpenSpiel's terms, for both backends."""

import math
from collections.abc import Mapping
from dataclasses import asdict, fields

import pyspiel

from skull_spiel.games.core.contract import ONLY_IF_SET, Listing, Parameters
from skull_spiel.games.core.definition import Definition


def game_type(listing: Listing, definition: Definition | None = None) -> pyspiel.GameType:
    """The type of one loaded game or, without a definition, of the game with its defaults."""
    kinds = pyspiel.GameType
    deterministic = not definition.chance_ids if definition else listing.deterministic_by_default
    return pyspiel.GameType(
        short_name=listing.name,
        long_name=listing.long_name,
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=(
            kinds.ChanceMode.DETERMINISTIC
            if deterministic
            else kinds.ChanceMode.EXPLICIT_STOCHASTIC
        ),
        information=(
            kinds.Information.PERFECT_INFORMATION
            if listing.perfect_information
            else kinds.Information.IMPERFECT_INFORMATION
        ),
        utility=kinds.Utility.ZERO_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=listing.max_players,
        min_num_players=listing.min_players,
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=asdict(listing.defaults),
    )


def tensor_shape(pieces: Mapping[str, tuple[int, ...]]) -> list[int]:
    """As in OpenSpiel, a lone piece keeps its shape and several are flattened."""
    shapes = list(pieces.values())
    return list(shapes[0]) if len(shapes) == 1 else [sum(map(math.prod, shapes))]


def written(listing: Listing, parameters: Parameters) -> dict[str, object]:
    """Those that the game string holds."""
    usual, values = asdict(listing.defaults), asdict(parameters)
    optional = {each.name for each in fields(parameters) if each.metadata == ONLY_IF_SET}
    return {
        name: value
        for name, value in values.items()
        if name not in optional or value != usual[name]
    }
