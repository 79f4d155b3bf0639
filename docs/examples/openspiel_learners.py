"""OpenSpiel's Deep CFR and NFSP, in PyTorch, as policies that can be measured in batches."""

import torch

import skull_spiel


def deep_cfr_policy(game, solver):
    """Its network gives some probability to illegal actions, so the rest is scaled up."""

    @torch.no_grad()
    def function(tensors, legal):
        odds = solver._policy_network(torch.tensor(tensors)).clamp(min=1e-30).numpy() * legal
        return odds / odds.sum(axis=1, keepdims=True)

    return skull_spiel.TensorPolicy(game, function, "information_state")


def nfsp_policy(game, agents):
    """Each seat's average network. In our games a tensor starts with its player, one-hot."""

    @torch.no_grad()
    def function(tensors, legal):
        logits = torch.stack([agent._avg_network(torch.tensor(tensors)) for agent in agents])
        own = logits[tensors[:, : len(agents)].argmax(axis=1), range(len(tensors))]
        return own.masked_fill(~torch.tensor(legal), -torch.inf).softmax(dim=1).numpy()

    return skull_spiel.TensorPolicy(game, function, "information_state")
