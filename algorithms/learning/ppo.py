"""Proximal policy optimisation (Schulman, Wolski, Dhariwal, Radford and Klimov, 2017).

Advantages are generalised (Schulman et al., 2016), with a value for every player, as a return may
come on another's turn. Self-play would cycle, so the loss has up to three regularisers:

- alpha: an entropy bonus.
- beta: a pull towards a magnet policy (Sokota et al., 2023). The magnet is a moving average of the
  actor's weights, and it is also the policy that training returns.
- mu: a log barrier (Agarwal, Kakade, Lee and Mahajan, 2021). It keeps bad actions in play, so that
  the answers to them are learned too, and a best response cannot stray to untrained states.
"""

import copy

import numpy as np
import torch
from torch import Tensor

from skull_spiel.algorithms.learning.networks import Network, device_named, own_settings
from skull_spiel.algorithms.learning.options import Options
from skull_spiel.algorithms.learning.rollouts import Playground, Rollout, log_policy
from skull_spiel.algorithms.learning.sparse import NO_OUTPUT, Dense
from skull_spiel.algorithms.learning.starting import start_as
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.runtime.batches import GameBatch
from skull_spiel.games.core.contract import Array

EPSILON = 0.2
MAX_GRADIENT_NORM = 0.5
MINIBATCH = 2048
# A GPU takes about as long for a small minibatch as for a large one.
MOST_MINIBATCHES_ON_A_GPU = 8
CENTRING_SAMPLE = 1024
# The average covers about this share of the iterations so far.
AVERAGED_SHARE = 0.1
# An actor that starts as a policy waits so many iterations for the critic, which starts at random.
WARM_UP = 8
# Keeps a division finite where all advantages are equal.
TINY = 1e-8


class Ppo:
    def __init__(
        self,
        playground: Playground,
        options: Options,
        seed: int,
        start: BatchedPolicy | None = None,
    ) -> None:
        self.playground, self.options, self._seed = playground, options, seed
        self.iterations = 0
        with own_settings(options.threads):
            self._set_up(start)

    def _set_up(self, start: BatchedPolicy | None) -> None:
        playground, options, seed = self.playground, self.options, self._seed
        definition, hidden = playground.batch.engine.definition, [options.width] * options.depth
        generator = torch.Generator().manual_seed(seed % 2**63)
        self.actor = Network(
            [playground.observation_size, *hidden, len(definition.action_names)], generator
        )
        self.critic = Network([playground.state_size, *hidden, definition.players], generator)
        self._warm_up = WARM_UP if start else 0
        if start:
            start_as(start, self.actor, playground, options, seed)
        self.average = copy.deepcopy(self.actor).requires_grad_(False)
        self.networks = torch.nn.ModuleList([self.actor, self.critic, self.average])
        self.networks.to(device_named(playground.device))
        playground.send()
        trained = [*self.actor.parameters(), *self.critic.parameters()]
        self.optimiser = torch.optim.Adam(trained, eps=1e-6, fused=True)
        # A step on zeros moves nothing, and makes the state that a checkpoint fills.
        for weights in trained:
            weights.grad = torch.zeros_like(weights)
        self.optimiser.step()

    def iterate(self) -> None:
        with own_settings(self.options.threads):
            self._update()
        self.iterations += 1

    def likeliest_actions(self, batch: GameBatch, rows: Array) -> Array:
        observation, legal, actions = self.playground.seen(batch, rows)
        with own_settings(self.options.threads):
            best = log_policy(self.average, observation, legal).argmax(dim=1)
        return actions[legal.starts[:-1] + best.cpu().numpy()]

    def _update(self) -> None:
        options, fading = self.options, (1 + self.iterations / self.options.decay) ** -0.5
        self.optimiser.param_groups[0]["lr"] = options.learning_rate * fading

        rollout = self.playground.play(self.actor, options.steps)
        advantages, targets = self._estimate_advantages(rollout)
        rng, size = np.random.default_rng([self._seed, self.iterations]), len(advantages)
        sample = rng.permutation(size)[:CENTRING_SAMPLE]
        actor_means = self.actor.mean_inputs(rollout.observations.take(sample))
        critic_means = self.critic.mean_inputs(rollout.states.take(sample))
        parts = -(-size // MINIBATCH)
        if isinstance(rollout.states, Dense):
            parts = min(parts, MOST_MINIBATCHES_ON_A_GPU)
        for _ in range(options.epochs):
            for chosen in np.array_split(rng.permutation(size), parts):
                self.optimiser.zero_grad()
                with torch.enable_grad():
                    loss = self._actor_loss(rollout, chosen, advantages[chosen], fading)
                    (loss * (self.iterations >= self._warm_up)).backward()
                    values = self.critic(rollout.states.take(chosen))
                    (values - targets[chosen]).square().mean().backward()
                for network in (self.actor, self.critic):
                    torch.nn.utils.clip_grad_norm_(network.parameters(), MAX_GRADIENT_NORM)
                with self.actor.centred(actor_means), self.critic.centred(critic_means):
                    self.optimiser.step()

        share = 1 / (1 + AVERAGED_SHARE * self.iterations)
        for mean, latest in zip(self.average.parameters(), self.actor.parameters(), strict=True):
            mean.lerp_(latest.detach(), share)
        outputs = (
            self.actor(rollout.observations.take(sample)),
            self.critic(rollout.states.take(sample)),
        )
        if not all(each.isfinite().all() for each in (*outputs, *self.networks.parameters())):
            raise ValueError(
                f"ppo has diverged in iteration {self.iterations + 1}: its networks' numbers are "
                "no longer finite. Lower learning_rate. A checkpoint stays as it was last written"
            )

    def _actor_loss(
        self, rollout: Rollout, chosen: Array, advantage: Tensor, fading: float
    ) -> Tensor:
        seen = rollout.observations.take(chosen), rollout.legal.take(chosen)
        log_pi = log_policy(self.actor, *seen)
        log_pi_taken = log_pi.gather(1, rollout.choices[chosen, None])[:, 0]
        ratio = (log_pi_taken - rollout.log_probabilities[chosen]).exp()
        clipped = ratio.clamp(1 - EPSILON, 1 + EPSILON)
        surrogate = torch.minimum(ratio * advantage, clipped * advantage)

        options = self.options
        alpha, beta, mu = options.entropy * fading, options.magnet, options.barrier * fading**2
        penalty = alpha * log_pi
        if beta:
            penalty = penalty + beta * (log_pi - log_policy(self.average, *seen))
        # `softmax` is `exp` here, and several times as fast where most entries underflow.
        loss = (log_pi.softmax(dim=1) * penalty).sum(dim=1) - surrogate
        if mu:
            is_legal = torch.as_tensor(seen[1].padded() != NO_OUTPUT, device=log_pi.device)
            loss = loss - mu * (is_legal * log_pi).sum(dim=1) / is_legal.sum(dim=1)
        return loss.mean()

    def _estimate_advantages(self, rollout: Rollout) -> tuple[Tensor, Tensor]:
        """The acting player's advantages, standardised, and every player's lambda-returns."""
        steps, games, lambda_ = self.options.steps, self.options.games, self.options.gae_lambda
        values = (
            self.critic(rollout.states)
            .gather(1, rollout.seats.argsort())
            .view(steps + 1, games, -1)
        )
        rewards = rollout.rewards.float().view(steps, games, -1)
        goes_on = (~rollout.terminated).float().view(steps, games, 1)
        advantages = torch.zeros_like(values)
        for t in reversed(range(steps)):
            delta = rewards[t] + goes_on[t] * values[t + 1] - values[t]
            advantages[t] = delta + lambda_ * goes_on[t] * advantages[t + 1]
        advantages, targets = (
            each[:steps].flatten(0, 1) for each in (advantages, advantages + values)
        )
        own = advantages.gather(1, rollout.players[:, None])[:, 0]
        standardised = (own - own.mean()) / (own.std(correction=0) + TINY)
        return standardised, targets.gather(1, rollout.seats[: len(targets)])
