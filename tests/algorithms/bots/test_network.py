from collections import Counter, defaultdict

import numpy as np
import pytest

import skull_spiel
from skull_spiel.algorithms.bots import network
from skull_spiel.algorithms.game_access.game_strings import as_game
from skull_spiel.algorithms.statistics.estimates import RatioTally
from tests.games.koi_koi.test_rules import replay_round
from tests.support import recorded

GAMES = ["truco", "truco_paulista", "mini_tichu", "hanafuda", "koi_koi"]
GAMES += [f"skull_roses(players={seats})" for seats in range(3, 7)]


@pytest.mark.parametrize("name", GAMES)
def test_it_beats_random_play_and_its_file_says_how_it_was_made(name):
    game = as_game(name)
    par = 1 / game.num_players() if "skull" in name else 0.5
    assert skull_spiel.match(game, ["network", "random"], games=300).win_rate.low > par
    training = skull_spiel.make_bot("network", game, 0).policy.training
    assert training["steps"] > 10**6 and {"options", "seed"} < training.keys()


def test_the_files_are_small_and_all_in_use():
    sizes = [path.stat().st_size for path in network.FILES.values()]
    assert len(sizes) == len(GAMES) and max(sizes) < 2e6


@pytest.mark.parametrize("name", ["skull_roses", "truco(target=12)", "tiny_hanafuda"])
def test_on_other_parameters_it_gives_the_command_that_trains_one(name):
    with pytest.raises(ValueError, match="not trained") as error:
        skull_spiel.make_bot("network", name, 0)
    assert f"skull-spiel solve '{name}' --algorithm ppo" in str(error.value)


def test_it_agrees_with_recorded_koi_koi_players_more_than_chance_does():
    """Run with -s for the figures in the manual."""
    policy, choices = skull_spiel.make_bot("network", "koi_koi", 0).policy, defaultdict(list)
    for match in recorded("koikoi_matches.jsonl"):
        seats = (1, 0) if match["rounds"][0]["dealer"] else (0, 1)
        end = skull_spiel.replay("koi_koi", [])
        for record in match["rounds"]:
            replay_round(end, record, seats, Counter())
        state, made = policy.game.new_initial_state(), defaultdict(list)
        for action in end.history():
            if state.is_player_node() and len(state.legal_actions()) > 1:
                verb = state.action_to_string(action).split()[0]
                made[verb if verb in ("play", "take") else "call"].append((state.clone(), action))
            state.apply_action(action)
        for kind, moves in made.items():
            states, actions = zip(*moves, strict=True)
            agreed = (policy.at_states(states).argmax(axis=1) == actions).sum()
            by_chance = sum(1 / len(state.legal_actions()) for state in states)
            choices[kind].append((agreed, by_chance, len(moves)))
    for kind, by_match in choices.items():
        agreed, by_chance, total = np.array(by_match).T
        tally = RatioTally()
        tally.add_many(agreed, total)
        chance = by_chance.sum() / total.sum()
        print(f"{kind}: {tally.proportion():.1%} of {total.sum():.0f}; by chance {chance:.1%}")
        assert tally.proportion().low > chance


def test_it_plays_from_any_score():
    result = skull_spiel.match("truco(score0=5,score1=8)", ["network", "random"], games=200)
    assert result.win_rate.low > 0.5
