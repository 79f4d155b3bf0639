"""`by_strength`."""

from skull_spiel.algorithms.per_game.truco.stand_ins import StandInPolicy
from skull_spiel.algorithms.policies.tensor import TensorPolicy


def by_strength(policy: TensorPolicy) -> TensorPolicy:
    """Hides the suits from a network, so that its exploitability in a hand of Truco is exact.

    The network is shown fixed stand-ins for the cards, chosen from the information state alone:
    of each strength, the deck's first cards go to its own hand, and the next to the cards that the
    opponent plays. What it gives to a strength is split evenly among such cards in the real hand.

    Args:
        policy: A `TensorPolicy`, such as `ppo` trains, for one hand of two-player `truco` that
            is paid in points, without envido or flor.

    Returns:
        A policy over the real cards. It is another policy than the one given, unless that already
        treats cards of equal strength alike.
    """
    if not isinstance(policy, TensorPolicy):
        raise TypeError(f"by_strength takes a TensorPolicy, not {type(policy).__name__}")
    return StandInPolicy(policy.game, policy)
