"""Matches in which a network plays, and so is called in batches."""

import numpy as np
import pyspiel
import pytest
from open_spiel.python.policy import python_policy_to_pyspiel_policy

import skull_spiel
from skull_spiel import TensorPolicy
from tests.networks import Linear

GAME = "tiny_skull_roses"


def exact_return(first, second):
    game = pyspiel.load_game(GAME)
    tables = [python_policy_to_pyspiel_policy(each.to_tabular()) for each in (first, second)]
    seatings = enumerate([tables, tables[::-1]])
    start = game.new_initial_state()
    return np.mean(
        [pyspiel.expected_returns(start, seats, -1, False)[seat] for seat, seats in seatings]
    )


OTHER_KINDS = "observations", "python policy", "bot"


@pytest.mark.parametrize(
    "kind",
    ["network", "table", *(pytest.param(kind, marks=pytest.mark.slow) for kind in OTHER_KINDS)],
)
def test_the_mean_return_is_the_exact_one(kind):
    function = Linear(seed=1)
    ours, theirs = TensorPolicy(GAME, function), TensorPolicy(GAME, Linear(seed=2), "position")
    if kind == "observations":
        theirs = skull_spiel.solve(GAME, "outcome_mccfr", key="observation", iterations=999).policy
    elif kind != "network":
        theirs = skull_spiel.solve(GAME, iterations=5).policy
    entrant = {
        "python policy": theirs.to_tabular,
        "bot": lambda: lambda game, player, seed: skull_spiel.make_bot(theirs, game, player, seed),
    }.get(kind, lambda: theirs)()
    games = 2000 if kind in ("python policy", "bot") else 20_000
    found = skull_spiel.match(GAME, [ours, entrant], games=games, workers=1).mean_return
    assert np.mean(function.calls) > 5
    assert abs(found.mean - exact_return(ours, theirs)) < found.high - found.low


def test_the_two_games_of_a_deal_share_its_cards():
    def lowest_action(observation, mask):
        return np.eye(mask.shape[1])[mask.argmax(axis=1)]

    policy = TensorPolicy("mini_tichu", lowest_action, "position")
    result = skull_spiel.match("mini_tichu", [policy, policy], games=40, rows=True)
    assert result.mean_return.mean == 0 and result.rows["return"].nunique() > 5


def test_a_bot_beside_a_network_hears_every_move_of_its_own_game():
    class Follower(pyspiel.Bot):
        def __init__(self, game, player, seed):
            super().__init__()
            self.heard = None

        def restart(self):
            self.heard = []

        def inform_action(self, state, player, action):
            self.heard.append(action)

        def step(self, state):
            assert self.heard == state.history()
            self.heard.append(state.legal_actions()[0])
            return self.heard[-1]

    game = "skull_roses(players=3)"
    bots = [TensorPolicy(game, Linear()), Follower]
    result = skull_spiel.match(game, bots, games=60, workers=1, rows=True)
    assert result.games == 60 and result.rows.length.nunique() > 5


def test_a_failing_bot_is_named_with_its_state():
    class Clumsy(pyspiel.Bot):
        def __init__(self, game, player, seed):
            super().__init__()

        def step(self, state):
            return 99 if state.move_number() > 8 else state.legal_actions()[0]

    bots = [TensorPolicy("skull_roses", Linear()), Clumsy]
    with pytest.raises(skull_spiel.BotError, match=r"Clumsy failed.*illegal action 99") as error:
        skull_spiel.match("skull_roses", bots, workers=1)
    assert len(error.value.history) >= 8


@pytest.mark.slow
def test_any_number_of_workers_gives_the_same_result():
    bots = [TensorPolicy(GAME, Linear()), "random"]
    first, second = (skull_spiel.match(GAME, bots, games=3000, workers=count) for count in (1, 2))
    assert first == second
