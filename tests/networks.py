"""A stand-in for a researcher's network."""

import functools

import numpy as np


@functools.cache
def weights(inputs, actions, seed):
    return np.random.default_rng(seed).normal(size=(inputs, actions))


class Linear:
    """A softmax over random weights. `calls` holds the size of each batch that it was given."""

    def __init__(self, scale=0.5, seed=0):
        self.scale, self.seed, self.calls = scale, seed, []

    def __call__(self, observation, mask):
        self.calls.append(len(mask))
        logits = observation @ weights(observation.shape[1], mask.shape[1], self.seed)
        odds = np.exp(self.scale * logits) * mask
        return odds / odds.sum(axis=1, keepdims=True)
