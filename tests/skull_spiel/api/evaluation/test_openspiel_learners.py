"""The manual's wrappers of Deep CFR and NFSP, against those learners' own answers."""

import numpy as np
import pyspiel
import pytest
from open_spiel.python import rl_environment
from open_spiel.python.policy import tabular_policy_from_callable

import skull_spiel
from tests.support import needs_torch

pytestmark = needs_torch
GAME = pyspiel.load_game("tiny_skull_roses")


def by_openspiel(answer):
    table = tabular_policy_from_callable(GAME, answer).to_dict()
    return pyspiel.exploitability(GAME, table)


@pytest.mark.slow
def test_deep_cfr():
    from open_spiel.python.pytorch.deep_cfr import DeepCFRSolver

    from docs.examples.openspiel_learners import deep_cfr_policy

    solver = DeepCFRSolver(
        GAME,
        (8,),
        (8,),
        num_iterations=1,
        num_traversals=2,
        batch_size_advantage=2,
        batch_size_strategy=2,
        memory_capacity=500,
    )
    solver.solve()

    def scaled(state):
        odds = solver.action_probabilities(state)
        return {
            action: float(each) / sum(map(float, odds.values())) for action, each in odds.items()
        }

    with pytest.raises(ValueError, match=r"Deep CFR's does, see docs/measuring\.md"):
        skull_spiel.exploitability(GAME, solver)
    found = skull_spiel.exploitability(GAME, deep_cfr_policy(GAME, solver))
    assert found == pytest.approx(by_openspiel(scaled), abs=1e-6)


@pytest.mark.slow
def test_nfsp():
    from open_spiel.python.pytorch import nfsp

    from docs.examples.openspiel_learners import nfsp_policy

    sizes = GAME.information_state_tensor_size(), GAME.num_distinct_actions()
    agents = [nfsp.NFSP(seat, *sizes, [8], 100, 0.1, seed=seat) for seat in range(2)]

    def own_answer(state):
        seat, legal = state.current_player(), state.legal_actions()
        seen = {
            "info_state": {seat: state.information_state_tensor()},
            "legal_actions": {seat: legal},
        }
        step = rl_environment.TimeStep(seen | {"current_player": seat}, None, None, None)
        with agents[seat].temp_mode_as(nfsp.MODE.AVERAGE_POLICY):
            chances = agents[seat].step(step, is_evaluation=True).probs[legal].astype(float)
        return dict(zip(legal, chances / np.sum(chances), strict=True))

    found = skull_spiel.exploitability(GAME, nfsp_policy(GAME, agents))
    assert found == pytest.approx(by_openspiel(own_answer), abs=1e-6)
