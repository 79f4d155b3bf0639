"""Starts the actor as a given policy: with its weights if they fit, or else by imitating it."""

import numpy as np
import torch

from skull_spiel.algorithms.learning.networks import Network
from skull_spiel.algorithms.learning.options import Options
from skull_spiel.algorithms.learning.rollouts import Playground, log_policy
from skull_spiel.algorithms.learning.sparse import NO_OUTPUT
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.policies.network import NetworkPolicy
from skull_spiel.algorithms.runtime.batches import GameBatch

# Each step of the imitation learns from one choice in every game of a batch.
IMITATION_STEPS, LEARNING_RATE = 300, 0.005
# Keeps these deals apart from the training's.
_IMITATING = 3


def start_as(
    policy: BatchedPolicy, actor: Network, playground: Playground, options: Options, seed: int
) -> None:
    if isinstance(policy, NetworkPolicy) and policy.shape.items() <= options._asdict().items():
        playground.seating = policy.seating
        actor.fill(policy.layers)
    else:
        batch = GameBatch(playground.batch.engine, options.games, skips_forced=True)
        batch.seed(seed, _IMITATING)
        _imitate(policy, actor, playground, batch)


def _imitate(
    policy: BatchedPolicy, actor: Network, playground: Playground, batch: GameBatch
) -> None:
    """Lowers the cross-entropy of the policy's probabilities, in its games against itself."""
    optimiser, rows = torch.optim.Adam(actor.parameters(), LEARNING_RATE), batch.rows
    batch.start(rows)
    for _ in range(IMITATION_STEPS):
        batch.restart_finished(rows)
        chances = policy.probabilities(batch, rows)
        observation, legal, _ = playground.seen(batch, rows)
        targets = np.zeros((outputs := legal.padded()).shape, np.float32)
        targets[outputs != NO_OUTPUT] = chances[batch.legal[rows]]
        optimiser.zero_grad()
        with torch.enable_grad():
            logs = log_policy(actor, observation, legal)
            (-(logs.new_tensor(targets) * logs).sum(dim=1).mean()).backward()
        with actor.centred(actor.mean_inputs(observation)):
            optimiser.step()
        batch.play(rows, batch.draw(rows, chances))
