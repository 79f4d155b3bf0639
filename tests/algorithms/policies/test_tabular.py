import copy

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from open_spiel.python.policy import Policy

import skull_spiel
from skull_spiel.algorithms.policies.rows import Rows, find_row
from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND

KEY = st.integers(-(2**63), 2**63 - 1) | st.integers(-5, 5)


@given(st.lists(KEY, unique=True), KEY)
def test_a_row_is_found_however_unevenly_the_keys_lie(keys, other):
    rows = Rows.joined(keys, np.full(len(keys), 2), [[0.25, 0.75]] * len(keys))
    starts = {key: 2 * place for place, key in enumerate(keys)}
    for key in (*keys, other):
        assert find_row(rows, key, 2) == starts.get(key, NOT_FOUND)


def test_openspiels_table_is_the_same_but_holds_no_tensors():
    policy = skull_spiel.solve("tiny_skull_roses", iterations=5).policy
    ours, theirs = policy.to_tabular(), Policy.to_tabular(policy)
    assert "state_in" not in vars(copy.copy(ours))
    assert ours.to_dict() == theirs.to_dict() and (
        ours.legal_actions_mask.sum() == theirs.legal_actions_mask.sum()
    )
    string = theirs.states_per_player[1][-1]
    assert (
        ours.state_in[ours.state_lookup[string]] == theirs.state_in[theirs.state_lookup[string]]
    ).all()
