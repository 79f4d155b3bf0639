import functools
import pickle
import random

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import mcts
from open_spiel.python.algorithms.minimax import alpha_beta_search

import skull_spiel
from tests.support import random_states

OPENING = "skull_roses", ["rose", "rose"]


def move(state, spec="ismcts(simulations=100)", seed=0, **options):
    bot = skull_spiel.make_bot(spec, state.get_game(), state.current_player(), seed, **options)
    return state.action_to_string(bot.step(state))


def level(state):
    return [0] * state.num_players()


@pytest.mark.parametrize("name", ["rose", "skull", "bid 1"])
def test_it_follows_the_evaluator(name):
    state = skull_spiel.replay(*OPENING)
    action = state.string_to_action(name)

    def evaluate(state):
        value = 1 if state.history()[2] == action else -1
        return [value, -value]

    assert move(state, "ismcts(simulations=30)", evaluator=evaluate) == name


@pytest.mark.parametrize("name", ["rose", "skull", "bid 1"])
def test_it_follows_an_openspiel_evaluators_prior(name):
    state = skull_spiel.replay(*OPENING)
    liked = state.string_to_action(name)

    class Evaluator(mcts.Evaluator):
        evaluate = staticmethod(level)

        def prior(self, state):
            odds = {action: 1 + 20 * (action == liked) for action in state.legal_actions()}
            return [(action, each / sum(odds.values())) for action, each in odds.items()]

    assert move(state, "ismcts(simulations=30)", evaluator=Evaluator()) == name


@pytest.mark.parametrize(("card", "answer"), [("rose", "bid 2"), ("skull", "pass")])
def test_the_prior_says_what_a_bet_means(card, answer):
    def prior(state):
        """Player 0 opens the bidding only on that card."""
        actions, known = state.legal_actions(), state.information_state_string()
        if known in ("p0 | 0:rose 1:card", "p0 | 0:skull 1:card") and card not in known:
            actions = actions[:1]
        return dict.fromkeys(actions, 1 / len(actions))

    state = skull_spiel.replay("tiny_skull_roses", ["rose", "rose", "bid 1"])
    assert move(state, "ismcts(simulations=300)", prior=prior) == answer


def test_it_finds_the_best_move_where_nothing_is_hidden():
    game = pyspiel.load_game("tiny_piskvorky(surface=plane)")
    evaluator = mcts.RandomRolloutEvaluator(1, np.random.RandomState(0))
    for seed in range(5):
        state = list(random_states(game, seed))[4]
        child = state.child(state.string_to_action(move(state, evaluator=evaluator)))
        before, after = (alpha_beta_search(game, s, maximizing_player_id=0) for s in (state, child))
        assert before[0] == after[0]


@pytest.mark.parametrize(
    "guides", ["prior=network", "prior=network,evaluator=network", "evaluator=greedy"]
)
def test_it_never_peeks_and_its_copies_play_alike(guides):
    game, sampler = pyspiel.load_game("hanafuda"), random.Random(0).random
    bot = skull_spiel.make_bot(f"ismcts(simulations=8,{guides})", game, 0)
    copies = bot.clone(), pickle.loads(pickle.dumps(bot))
    for state in [each for each in random_states(game, 0) if each.current_player() == 0][:5]:
        twin = state.resample_from_infostate(0, sampler)
        assert {copy.step(twin) for copy in copies} == {bot.step(state)}


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"prior": "netwrok"}, ValueError, "Did you mean network"),
        ({"evaluator": 3}, TypeError, "evaluator must be a bot's spec, a Policy"),
        ({"evaluator": lambda state: 0.5}, ValueError, "a finite return for each of the 2"),
        ({"prior": lambda state: {0: 0.5}}, ValueError, "must sum to 1|illegal"),
        ({"priors": level}, ValueError, "no option 'priors'; its options are simulations"),
        ({"simulations": 3}, ValueError, "simulations is given twice"),
    ],
)
def test_mistakes_are_named(options, error, cause):
    with pytest.raises(error, match=cause):
        move(skull_spiel.replay(*OPENING), **options)


@pytest.mark.slow
def test_workers_get_the_guides():
    spec = "ismcts(simulations=8,prior=skull_equilibrium)"
    bots = [spec, functools.partial(skull_spiel.make_bot, spec, evaluator=level)]
    here, there = (skull_spiel.match("skull_roses", bots, games=8, workers=n) for n in (1, 2))
    assert (here.wins, here.length) == (there.wins, there.length)
