import random

import numpy as np
import pyspiel
import pytest

import skull_spiel
from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.algorithms.policies.foreign import as_policy
from skull_spiel.algorithms.runtime.batches import GameBatch
from skull_spiel.algorithms.search.chapter_values import FittedValues
from skull_spiel.algorithms.search.improvement import improve
from skull_spiel.algorithms.search.lookahead import Simulations
from tests.support import random_action


class Scripted:
    """Each action's return is its mean, plus noise. Each simulation of one is a node."""

    def __init__(self, means, unevenness=0.0):
        self.means, self.unevenness, self.nodes = np.array(means), unevenness, 0
        self.rng = np.random.default_rng(0)

    def simulate(self, actions, count):
        self.nodes += count * len(actions)
        noise = self.rng.normal(0, 0.3, (count, len(actions)))
        log_weights = self.rng.normal(0, self.unevenness, count)
        return Simulations(log_weights, self.means[actions] + noise)


def improved(simulator, prior, simulations=10**6, nodes=5000):
    actions, prior = range(len(prior)), np.array(prior)
    return improve(simulator, actions, prior, 1, 0.001, simulations=simulations, nodes=nodes)


def test_a_clear_gain_overrules_the_prior_and_ends_the_search():
    simulator = Scripted([0, 0.3, -0.5])
    assert improved(simulator, [0.98, 0.0, 0.02]).tolist() == [0, 1, 0]
    assert simulator.nodes < 1000


def test_the_prior_stands_where_few_samples_carry_the_weight():
    chances = improved(Scripted([0, 0.3], unevenness=100), [0.8, 0.2])
    assert chances == pytest.approx([0.8, 0.2], abs=0.02)


def test_either_budget_holds():
    by_nodes, by_simulations = Scripted([0, 0]), Scripted([0, 0])
    improved(by_nodes, [0.5, 0.5], nodes=1000)
    improved(by_simulations, [0.5, 0.5], simulations=70)
    assert 900 < by_nodes.nodes <= 1000
    assert by_simulations.nodes == 140


@pytest.mark.parametrize("name", ["hanafuda", "skull_roses(players=3)"])
def test_the_networks_quick_answers_are_its_usual_ones(name):
    game = pyspiel.load_game(name)
    policy, batch = skull_spiel.make_bot("network", game, 0).policy, GameBatch(engine_of(game), 50)
    batch.seed(0)
    batch.start(batch.rows)
    for _ in range(5):
        chances = policy.in_batch(batch, batch.rows)
        assert as_policy(game, policy).for_search()(batch, batch.rows) == pytest.approx(
            chances, abs=1e-4
        )
        batch.play(batch.rows, batch.draw(batch.rows, chances))


def test_a_scores_value_is_what_play_from_it_earns():
    """The fit is additive in the two scores, so it is only near."""
    game = pyspiel.load_game("truco(target=6,envido=false,flor=false)")
    policy, rng = skull_spiel.make_bot("random", game, 0).policy, random.Random(0)
    values = FittedValues(engine_of(game), as_policy(game, policy).for_search())
    batch = GameBatch(engine_of(game), 1)
    found = []
    for folds in range(1, 4):  # of player 0
        state = game.new_initial_state()
        while state.to_dict()["hands_played"] < folds:
            if state.is_chance_node():
                state.apply_action(random_action(state, rng))
            elif state.current_player() == 0:
                state.apply_action(state.string_to_action("fold"))
            else:
                state.apply_action(state.legal_actions()[0])
        batch.restore([state.history()])
        returns = []
        for _ in range(400):
            played = state.clone()
            while not played.is_terminal():
                played.apply_action(random_action(played, rng))
            returns.append(played.returns())
        found.append(values(batch, batch.rows)[0])
        assert found[-1] == pytest.approx(np.mean(returns, axis=0), abs=0.15)
    assert found[0][0] > found[1][0] > found[2][0]


@pytest.mark.parametrize(
    ("spec", "game", "cause"),
    [
        ("network_search", "tiny_truco", "network_search plays hanafuda, koi_koi"),
        ("network_search(nodes=-1)", "truco", "nodes must be from 0"),
        ("network_search(temperature=0)", "truco", "temperature must be a positive"),
    ],
)
def test_mistakes_are_named(spec, game, cause):
    with pytest.raises(ValueError, match=cause):
        skull_spiel.make_bot(spec, game, 0)


@pytest.mark.slow
def test_it_beats_the_network_in_truco():
    bots = ["network_search(nodes=2000)", "network"]
    assert skull_spiel.match("truco", bots, games=100, seed=1, workers=1).win_rate.low > 0.5
