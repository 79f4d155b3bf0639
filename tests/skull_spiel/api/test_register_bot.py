import argparse

import pyspiel
import pytest
from absl.flags import argparse_flags

import skull_spiel
from skull_spiel.api.bots import BOTS
from skull_spiel.cli import games


class Nth(pyspiel.Bot):
    """Takes one place in the list."""

    def __init__(self, game, player, seed, place=0):
        super().__init__()
        self.place = place

    def step(self, state):
        return state.legal_actions()[self.place]


@pytest.fixture(autouse=True)
def registered():
    skull_spiel.register_bot("nth", Nth)
    yield
    del BOTS["nth"]


def test_a_spec_gives_the_options():
    # In Kuhn poker, a bet always beats a player who never bets or calls.
    result = skull_spiel.match("kuhn_poker", ["nth(place=1)", "nth"], games=20)
    assert (result.wins, result.bots) == (20, ("nth(place=1)", "nth"))
    with pytest.raises(ValueError, match="place"):
        skull_spiel.make_bot("nth(plaec=1)", "kuhn_poker", 0)


@pytest.mark.parametrize("name", ["random", "ISMCTS", *pyspiel.registered_bots()])
def test_shipped_names_are_refused(name):
    with pytest.raises(ValueError, match="ships with"):
        skull_spiel.register_bot(name, Nth)


def test_a_users_name_can_be_registered_again():
    skull_spiel.register_bot("nth", lambda game, player, seed: Nth(game, player, seed, 1))
    assert skull_spiel.make_bot("nth", "kuhn_poker", 0).place == 1


def test_the_list_shows_it(capsys):
    parser = argparse.ArgumentParser()
    commands = parser.add_subparsers(parser_class=argparse_flags.ArgumentParser)
    games.add_commands(commands)
    arguments = parser.parse_args(["list"])
    arguments.command(arguments)
    shown = capsys.readouterr().out
    assert "place=0" in shown.partition("nth")[2]
    assert "Takes one place in the list." in shown
