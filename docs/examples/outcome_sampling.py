"""Outcome sampling (Lanctot and others, 2009) in NumPy, on a `VectorEnv` that has a `key`.

Each row of the batch learns for one player. A state's regrets are its `gains` less its baseline.
"""

import numpy as np

import skull_spiel


def outcome_sampling(env, rounds, steps=100, exploration=0.6, room=1_000_000):
    """Gives the average policy, and how many steps it learned from."""
    gains, totals = np.zeros((2, room, env.game.num_distinct_actions()))
    baselines, rng, rows = np.zeros(room), np.random.default_rng(0), np.arange(env.games)
    learner, played = rows % env.game.num_players(), 0
    for _ in range(rounds):
        batch, reach, counts, trail = env.reset(), np.ones(env.games), rows >= 0, []
        while counts.any():  # games that begin in the first `steps` are played to their end
            states, legal = batch.infostate, batch.legal_action_mask
            weights = (gains[states] - baselines[states, None]).clip(min=0) * legal + 1e-12 * legal
            is_own, drawn = batch.current_player == learner, rng.random((2, env.games))
            explores = is_own & (drawn[0] < exploration)
            ends = np.where(explores[:, None], legal, weights).cumsum(axis=1)
            actions = (ends > drawn[1, :, None] * ends[:, -1:]).argmax(axis=1)
            chance = weights[rows, actions] / weights.sum(axis=1)
            sampled = exploration / legal.sum(axis=1) + (1 - exploration) * chance
            np.add.at(totals, (states, actions), (counts & ~is_own) / reach)
            batch = env.step(actions)
            trail.append((states, actions, counts & is_own, chance, sampled, reach, batch))
            reach = np.where(batch.terminated, 1, np.where(is_own, reach * sampled, reach))
            played += counts.sum()
            counts = counts & ~(batch.terminated & (len(trail) >= steps))
        value = np.zeros(env.games)
        for states, actions, learns, chance, sampled, reach, after in reversed(trail):
            value = np.where(after.terminated, after.rewards[rows, learner], value)
            gain = learns * value / sampled / reach
            np.add.at(gains, (states, actions), gain)
            np.add.at(baselines, states, gain * chance)
            value = np.where(learns, value * chance / sampled, value)
    return env.policy(totals), played


if __name__ == "__main__":
    env = skull_spiel.VectorEnv("tiny_skull_roses", 256, key="information_state", view=None)
    policy, _ = outcome_sampling(env, rounds=500, steps=1)
    print(skull_spiel.exploitability(env.game, policy))
