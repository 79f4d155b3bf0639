"""A solved strategy plays on well after a move of its own that it would not make."""

import pytest

import skull_spiel
from skull_spiel.algorithms.per_game.truco.public.passes import Passes
from tests.algorithms.per_game.truco.test_match import SIX, solved
from tests.games.truco.paulista.table import steps

DECK = "deck=4o_4e_4p_6o_6e_Ko_Ke_Ao_2o_2e_3o_3e"
TRUCO = f"tiny_truco_paulista({DECK},top_value=3)"
AT_NINE = f"tiny_truco_paulista({DECK},top_value=12,payoff=win,score0=9,score1=9)"


def listed(game):
    policy = skull_spiel.solve(game, "public_cfr", target=0.01).policy
    return policy.table(values=True, reach=True).sort_index()


@pytest.mark.parametrize("game", ["tiny_truco", f"tiny_truco(deck={SIX},score0=22,score1=23)"])
def test_it_makes_a_best_response_off_its_plans_and_keeps_to_them(game, monkeypatch):
    table = listed(game)
    monkeypatch.setattr(Passes, "complete", lambda *given, **named: None)
    bare = listed(game)
    actions = [name.removeprefix("value of ") for name in table.filter(like="value of ")]

    def worst_loss(table):
        values = table[[f"value of {name}" for name in actions]].set_axis(actions, axis=1)
        losses = values.max(axis=1) - (values * table[actions]).sum(axis=1)
        return losses[table.reach == 0].max()

    assert worst_loss(table) < 0.05 < 0.5 < worst_loss(bare)
    assert table[actions][bare.reach > 0].equals(bare[actions][bare.reach > 0])


@pytest.mark.parametrize(
    ("game", "cards", "moves", "right"),
    [
        # It has hidden its 3, and only the 6 is left.
        (TRUCO, "3o 3e 6o, 4o Ko 2o, 2e", "3o 4o -3e Ko truco", "refuse"),
        # Any card beats the one that it has hidden, after a tie and in the last trick.
        (AT_NINE, "3o 2o 6o, 2e Ko 4o, 6e", "2o 2e -3o truco", "refuse"),
        (AT_NINE, "3o 3e 6o, 4o Ko 2o, 6e", "6o Ko 4o 3o -3e truco", "refuse"),
        # With the first trick won, a hidden card gives up only the second.
        (AT_NINE, "3o 3e 6o, 4o Ko 2o, 6e", "truco accept 3o 4o -6o seis", "accept"),
        # At 9 points nobody gains by a raise, and it must still win the trick.
        (AT_NINE, "3o 2o 6o, 2e Ko 4o, 6e", "6o truco seis nove accept Ko 2e", "3o"),
    ],
)
def test_it_plays_on_after_a_move_that_the_solver_leaves_out(game, cards, moves, right):
    state = skull_spiel.replay(game, steps(moves, cards))
    chances = solved(game).policy.action_probabilities(state)
    assert chances[state.string_to_action(right)] > 0.9
