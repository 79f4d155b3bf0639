"""The trained response's options. PyTorch is imported only when it is made."""

from skull_spiel.algorithms.arguments.specs import read_choice, read_options
from skull_spiel.algorithms.bots.entrants import Entrant
from skull_spiel.algorithms.evaluation.responses.response import Response
from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.learning.options import Options
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.policies.network import NetworkPolicy
from skull_spiel.system.interrupts import interrupt_deferred

# A trained response starts as the policy that it answers, or with random weights.
STARTS = ("policy", "random")
# A network that already plays well takes smaller steps.
FROM_A_NETWORK = {"learning_rate": 0.005, "entropy": 0.1, "gae_lambda": 0.8}


def trained_response(
    opponent: Entrant, spec: str, seed: int, policy: BatchedPolicy | None
) -> Response:
    """Its opponent stands still, so it can take larger steps than self-play can.

    `policy` is the opponent's, as it was given.
    """
    history = compiled_game.engine_of(opponent.game).record["history"]
    is_quick = opponent.policy is not None and opponent.policy.is_quick
    defaults = Options(
        width=64,
        depth=2,
        entropy=0.3,
        barrier=0.0,
        magnet=0.0,
        earlier=0.0,
        # A memory pays, but not one so long that its words are written in binary.
        view="position" if history["is_binary"] else "information_state",
        learning_rate=0.02,
        decay=10,
        gae_lambda=0.95,
        games=1024 if is_quick else 64,
        steps=16 if is_quick else 8,
        epochs=1,
        device="cpu",
        threads=1,
    )
    # Its opponent is given, so it plays no earlier version of itself.
    offered = {name: value for name, value in defaults._asdict().items() if name != "earlier"}
    given = read_options(spec, offered | {"start": STARTS[0]})
    if read_choice("start", given.pop("start", STARTS[0]), STARTS) == "random":
        policy = None
    elif isinstance(policy, NetworkPolicy):
        given = {**policy.shape, **FROM_A_NETWORK, **given}
    options = defaults._replace(**given).checked()
    with interrupt_deferred():
        from skull_spiel.algorithms.learning.responder import TrainedResponse

    return TrainedResponse(
        opponent, options, seed, None if policy and policy.is_uniform else policy
    )
