import json
import pickle

import numpy as np
import pyspiel
import pytest

import skull_spiel
from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.algorithms.runtime.batches import GameBatch
from skull_spiel.algorithms.storage import files
from tests.exact import Quirky
from tests.support import ROOT, random_states

SKULL = pyspiel.load_game("skull_roses")
OPENING = SKULL.new_initial_state()
ROSE, SKULL_CARD = (OPENING.string_to_action(name) for name in ("rose", "skull"))


def at_opening(rows, key="observation"):
    return skull_spiel.table_policy(SKULL, rows, key).action_probabilities(OPENING)


@pytest.mark.parametrize("name", ["kuhn_poker", "tiny_skull_roses"])
def test_openspiels_table_has_openspiels_exploitability(name):
    game = pyspiel.load_game(name)
    solver = pyspiel.CFRSolver(game)
    for _ in range(3):
        solver.evaluate_and_update_policy()
    table = solver.tabular_average_policy()
    policy = skull_spiel.table_policy(game, table.policy_table())
    expected = pyspiel.exploitability(game, table)
    assert skull_spiel.exploitability(game, policy) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("key", ["information_state", "observation"])
@pytest.mark.parametrize(
    "name", ["skull_roses", "truco", "hanafuda", "mini_tichu", "truco_paulista"]
)
def test_a_large_game_plays_the_rows_and_is_uniform_elsewhere(name, key):
    game, rows = pyspiel.load_game(name), {}
    *states, last = [
        s for s in random_states(game, 3) if s.is_player_node() and s.legal_actions()[1:]
    ]
    for state in states:
        rows[getattr(state, f"{key}_string")()] = {state.legal_actions()[-1]: 1.0}
    rows.pop(getattr(last, f"{key}_string")(), None)
    policy = skull_spiel.table_policy(game, rows, key)
    policy.save("table.npz")
    for copy in (policy, skull_spiel.load_policy("table.npz"), pickle.loads(pickle.dumps(policy))):
        assert copy.action_probabilities(states[0])[states[0].legal_actions()[-1]] == 1
        assert len({*copy.action_probabilities(last).values()}) == 1
    other = "observation" if key == "information_state" else "information_state"
    with pytest.raises(ValueError, match="`key` says which kind"):
        skull_spiel.table_policy(game, rows, other)


@pytest.mark.slow
def test_a_table_by_observation_gets_the_certificate_of_a_network_that_plays_alike():
    def opens_with_a_rose(seen, legal):
        is_opening = (seen == OPENING.observation_tensor()).all(axis=1)
        odds = legal * np.where(is_opening[:, None], np.arange(legal.shape[1]) == ROSE, 1)
        return odds / odds.sum(axis=1, keepdims=True)

    policy = skull_spiel.table_policy(
        SKULL, {OPENING.observation_string(): {ROSE: 1}}, "observation"
    )
    found, expected, uniform = (
        skull_spiel.certificate(SKULL, each).high
        for each in (
            policy,
            skull_spiel.TensorPolicy(SKULL, opens_with_a_rose),
            pyspiel.UniformPolicy(),
        )
    )
    assert found == pytest.approx(expected, abs=1e-6) != uniform


def test_a_batch_gets_the_answers_of_its_states():
    states = [s for seed in range(9) for s in random_states(SKULL, seed) if s.is_player_node()]
    rows = {
        s.information_state_string(): Quirky(SKULL).action_probabilities(s) for s in states[::2]
    }
    policy = skull_spiel.table_policy(SKULL, rows)
    batch = GameBatch(engine_of(SKULL), len(states))
    batch.restore([state.history() for state in states])
    assert np.allclose(policy.in_batch(batch, batch.rows), policy.at_states(states))
    assert policy.action_probabilities(states[2]) == pytest.approx(
        rows[states[2].information_state_string()]
    )


def test_the_certificates_refusals_name_it():
    with pytest.raises(ValueError, match="table_policy"):
        skull_spiel.certificate(SKULL, Quirky(SKULL))
    with pytest.raises(TypeError, match="table_policy"):
        skull_spiel.certificate(SKULL, {})


def test_rows_as_people_type_and_save_them():
    string, row = OPENING.observation_string(), {ROSE: 0.25, SKULL_CARD: 0.75}
    assert at_opening(json.loads(json.dumps({string: row}))) == row
    typed = f" {string.upper().replace(' ', '  ')}\r\n"
    assert at_opening({typed: {" Rose": "0.25", "SKULL": np.float32(0.75)}}, " Observation") == row


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({ROSE: 0.5}, "must sum to 1"),
        ({ROSE: 1.5, SKULL_CARD: -0.5}, "none negative"),
        ({ROSE: float("nan")}, "must sum to 1"),
        ({}, "must sum to 1"),
        ({99: 1}, "'99', which is not an action"),
        ({ROSE: 0.5, "rose": 0.5}, "an action twice"),
        ({"pass": 1}, "where the legal actions are"),
        ([0.5, 0.5], "a dict of action to probability"),
    ],
)
def test_a_bad_row_is_refused(row, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        at_opening({OPENING.observation_string(): row})


def test_a_string_that_is_no_state_is_refused():
    with pytest.raises(ValueError, match="'0x' is not the information_state"):
        skull_spiel.table_policy("kuhn_poker", {"0x": {0: 1}})
    with pytest.raises(ValueError, match="is not the observation"):
        at_opening({"p0 roses=3 tulips=1": {0: 1}})


def test_files_of_format_1_still_open_and_damaged_ones_do_not():
    policy = skull_spiel.load_policy(ROOT / "tests/fixtures/policy_by_action_v1.npz")
    assert policy.action_probabilities(OPENING) == {ROSE: 0.25, SKULL_CARD: 0.75}
    arrays = policy._arrays | {"actions": policy._arrays["actions"] + 50}
    files.save("bad.npz", "policy by action", 1, SKULL, arrays, {"key": "observation"})
    with pytest.raises(ValueError, match="is damaged: an action is out of range"):
        skull_spiel.load_policy("bad.npz")
