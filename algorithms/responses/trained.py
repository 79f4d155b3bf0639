"""The response that trains a network by PPO. PyTorch is imported only when it is made."""

from skull_spiel.algorithms.arguments.specs import read_choice, read_options
from skull_spiel.algorithms.learning.options import (
    Options,
    has_torch,
    require_room,
    with_gpu_defaults,
)
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.policies.network import NetworkPolicy
from skull_spiel.algorithms.responses.opponent import Opponent
from skull_spiel.algorithms.responses.response import Response
from skull_spiel.algorithms.runtime.batches import AnyBatch, GameBatch
from skull_spiel.games.core.contract import Array
from skull_spiel.system import memory
from skull_spiel.system.interrupts import interrupt_deferred

# A trained response starts as the policy that it answers, or with random weights.
STARTS = ("policy", "random")
# A network that already plays well takes smaller steps.
FROM_A_NETWORK = {"learning_rate": 0.005, "entropy": 0.1, "gae_lambda": 0.8}


class TrainedResponse(Response):
    """One network responds on every side, and takes its likeliest action."""

    spec, name, training_share = "ppo", "ppo", 0.85

    def __init__(self, opponent: Opponent, sides: Array, seed: int, spec: str = "ppo") -> None:
        super().__init__(opponent, sides, seed)
        options, start = _read(spec, opponent)
        require_room(opponent.engine, options, memory.budget())
        with interrupt_deferred():
            from skull_spiel.algorithms.learning.device_rollouts import playground_for
            from skull_spiel.algorithms.learning.ppo import Ppo

        policy_now = (lambda: opponent.entrant.policy) if _plays_on_a_gpu(opponent) else None
        playground = playground_for(opponent.game, options, seed, opponent, sides, policy_now)
        self._ppo = Ppo(playground, options, seed, start)

    @classmethod
    def from_spec(cls, spec: str, opponent: Opponent, sides: Array, seed: int) -> Response:
        return cls(opponent, sides, seed, spec)

    @staticmethod
    def suits(opponent: Opponent) -> bool:
        """It needs many games, and a table learns all of a small game."""
        return has_torch() and opponent.is_quick and not opponent.is_small

    def train(self) -> None:
        with interrupt_deferred():
            self._ppo.iterate()

    def __call__(self, batch: AnyBatch, rows: Array) -> Array:
        assert isinstance(batch, GameBatch)
        return self._ppo.likeliest_actions(batch, rows)


def _plays_on_a_gpu(opponent: Opponent) -> bool:
    policy = opponent.entrant.policy
    return isinstance(policy, NetworkPolicy) or bool(policy and policy.is_uniform)


def _read(spec: str, opponent: Opponent) -> tuple[Options, BatchedPolicy | None]:
    """Its opponent stands still, so it can take larger steps than self-play can."""
    history = opponent.engine.record["history"]
    is_quick = opponent.is_quick
    policy = opponent.entrant.policy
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
    # It plays no earlier version of itself.
    offered = {name: value for name, value in defaults._asdict().items() if name != "earlier"}
    given = read_options(spec, offered | {"start": STARTS[0]})
    if read_choice("start", given.pop("start", STARTS[0]), STARTS) == "random":
        policy = None
    elif isinstance(policy, NetworkPolicy):
        given = {**policy.shape, **FROM_A_NETWORK, **given}
    elif policy:
        policy = None if policy.is_uniform else opponent.policy
    if _plays_on_a_gpu(opponent):
        given = with_gpu_defaults(given)
    return defaults._replace(**given).checked(), policy
