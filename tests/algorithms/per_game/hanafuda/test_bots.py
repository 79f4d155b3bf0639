import itertools
import math
import random
import signal
import statistics
from collections import Counter

import pyspiel
import pytest
from hypothesis import given
from hypothesis import strategies as st

import skull_spiel
from skull_spiel.algorithms.game_access.compiled_game import snapshot_of
from skull_spiel.algorithms.per_game.hanafuda.expectiminimax import (
    cut_value,
    expected_values,
    value_after,
)
from skull_spiel.algorithms.per_game.hanafuda.strategy import value_of
from skull_spiel.games.cards.flower_cards import CARD_NAMES, MONTHS, NO_CARD
from skull_spiel.games.cards.sets import card_set
from skull_spiel.games.core.randomness import new_random
from skull_spiel.games.hanafuda.matching import MOVES
from skull_spiel.games.hanafuda.scoring import score
from tests.support import random_action, random_states, recorded

SMALL = "hanafuda(months=susuki_kiku_yanagi,hand_size=2,table_size=3"
SPECS = (
    "greedy",
    "greedy_shiko",
    "greedy_nanatan",
    "cut_expectiminimax(depth=2)",
    "cut_expectiminimax(open=true)",
    "expectiminimax(depth=1,samples=1)",
)
# The authors' Greedy treats this score as a win, and this one as out of reach.
WINNING, UNREACHABLE = 600, 9998


def action_of(card, taken):
    return MOVES.index((card, NO_CARD if taken is None else taken))


def values_of(spec, state, actions):
    bot = skull_spiel.make_bot(spec, state.get_game(), state.current_player())
    position, tables = bot.snapshot(state).fields, bot.engine.definition.tables
    return [value_of(bot.strategy, position, tables, action) for action in actions]


def recorded_choices(games):
    """Each step with a choice: its record, its state, both piles and its options in scan order."""
    for record in recorded("ame_games.jsonl")[games]:
        game = pyspiel.load_game("hanafuda", {"ending": record["ending"], "instant_win": False})
        deal = [card for cards in (record["table"], *record["hands"]) for card in sorted(cards)]
        state, arrivals, piles = skull_spiel.replay(game, deal), list(record["table"]), [[], []]
        for step in record["steps"]:
            cards = record["hands"][step["p"]]
            if step["from"] == "stock":
                state.apply_action(step["card"])
                cards = [step["card"]]
            if len(step["legal"]) > 1:
                scan = map(list, itertools.product(cards, [*arrivals, None]))
                yield step, state, piles, [option for option in scan if option in step["legal"]]
            state.apply_action(action_of(step["card"], step["take"]))
            if step["take"] is None:
                arrivals.append(step["card"])
            else:
                piles[step["p"]] += [step["card"], step["take"]]


def with_greedys_quirks(step, piles, options, values):
    """The authors' choice, from our values."""
    if options[0][1] is not None:
        enough = WINNING + (step["from"] == "stock")
        for option, value in zip(options, values, strict=True):
            if value >= enough:
                return option
    else:
        for pile in piles:
            is_spoilt = False
            for index, (card, _) in enumerate(options):
                is_spoilt |= score(card_set([*pile, card])) >= WINNING
                values[index] += is_spoilt * (UNREACHABLE - score(card_set(pile)))
    return options[values.index(max(values))]


@pytest.mark.parametrize(
    "games", [slice(0, None, 4), pytest.param(slice(None), marks=pytest.mark.slow)]
)
def test_the_authors_recorded_choices(games):
    checked = Counter()
    for step, state, piles, options in recorded_choices(games):
        actions = [action_of(*option) for option in options]
        greedy = values_of("greedy", state, actions)
        assert with_greedys_quirks(step, piles, options, greedy) == step["greedy"]
        checked["greedy"] += 1
        values = values_of("cut_expectiminimax(depth=3)", state, actions)
        # Their code crashes on an empty table, and takes a value of -1 for no value.
        if step["em"] is not None and not any(math.isclose(value, -1) for value in values):
            assert values[options.index(step["em"])] >= max(values) - 0.001
            checked["em"] += 1
    assert checked["em"] > 0.95 * checked["greedy"] > 700


def choices(spec, table, hand):
    """All the first moves that it makes with this hand, over many seeds."""
    game = pyspiel.load_game("hanafuda", {"hand_size": len(hand), "table": "_".join(table)})
    state = skull_spiel.replay(game, sorted(map(CARD_NAMES.index, hand)))
    while state.is_chance_node():
        state.apply_action(state.legal_actions()[0])
    bots = (skull_spiel.make_bot(spec, game, 0, seed) for seed in range(20))
    return {state.action_to_string(bot.step(state)) for bot in bots}


@pytest.mark.parametrize(
    ("spec", "move"),
    [
        ("greedy", "ume-warbler takes ume-plain1"),
        ("greedy_shiko", "ume-warbler takes ume-plain1"),
        ("greedy_nanatan", "fuji-cuckoo takes fuji-ribbon"),
    ],
)
def test_a_target_card_comes_before_points(spec, move):
    assert choices(spec, ["ume-plain1", "fuji-ribbon"], ["ume-warbler", "fuji-cuckoo"]) == {move}


def test_a_chaser_spends_the_wild_card_only_for_want_of_another_way():
    table = ["matsu-crane", "ume-warbler"]
    assert choices("greedy_shiko", table, ["matsu-plain1", "yanagi-poet"]) == {
        "matsu-plain1 takes matsu-crane"
    }
    assert choices("greedy_shiko", table, ["ume-ribbon", "yanagi-poet"]) == {
        "yanagi-poet takes matsu-crane"
    }


@pytest.mark.parametrize("spec", ["greedy", "cut_expectiminimax", "expectiminimax"])
def test_ties_are_broken_at_random(spec):
    assert len(choices(spec, ["kiri-plain1", "kiri-plain2"], ["kiri-phoenix"])) == 2


def test_the_open_search_sees_the_other_hand_and_says_so():
    game, spec = pyspiel.load_game("hanafuda"), "cut_expectiminimax(open=true)"
    state = next(state for state in random_states(game, 0) if state.is_player_node())
    twin = state.resample_from_infostate(0, random.Random(0).random)
    actions = state.legal_actions()
    assert values_of(spec, state, actions) != values_of(spec, twin, actions)
    assert skull_spiel.make_bot(spec, game, 0).peeks


def plain_expectiminimax(state, depth, seat):
    """Through OpenSpiel's calls alone."""
    facts = state.to_dict()
    is_hand_step = facts["phase"] == "hand step"
    if state.is_terminal() or (is_hand_step and depth == 0):
        return facts["players"][seat]["score"] - facts["players"][1 - seat]["score"]
    if state.is_chance_node():
        return sum(
            chance * plain_expectiminimax(state.child(card), depth, seat)
            for card, chance in state.chance_outcomes()
        )
    best = max if state.current_player() == seat else min
    return best(plain_values(state, depth, seat))


def plain_values(state, depth, seat):
    depth -= state.to_dict()["phase"] == "hand step"
    children = map(state.child, state.legal_actions())
    return [plain_expectiminimax(child, depth, seat) for child in children]


@pytest.mark.parametrize("ending", ["full", "benchmark"])
@pytest.mark.parametrize("depth", [1, 2, 3])
def test_expectiminimax_agrees_with_a_plain_one(depth, ending):
    game = pyspiel.load_game(f"{SMALL},ending={ending})")
    for state in filter(lambda state: state.is_player_node(), random_states(game, depth)):
        snapshot, seat = snapshot_of(state), state.current_player()
        position, tables = snapshot.fields, snapshot.engine.definition.tables
        values = [
            value_after(position, tables, move, depth, seat) for move in state.legal_actions()
        ]
        assert values == pytest.approx(plain_values(state, depth, seat))


def test_expectiminimax_averages_over_the_hands_that_the_opponent_might_hold():
    game = pyspiel.load_game(f"{SMALL})")
    state = next(state for state in random_states(game, 1) if state.is_player_node())
    known = state.history()[:-2]
    unseen = [card for card in range(len(CARD_NAMES)) if CARD_NAMES[card].split("-")[0] in SMALL]
    hands = itertools.combinations(sorted(set(unseen) - set(known)), 2)
    worlds = [plain_values(skull_spiel.replay(game, [*known, *hand]), 2, 0) for hand in hands]
    assert len(worlds) == math.comb(7, 2)
    samples = 400
    found = expected_values(snapshot_of(state), 2, samples, new_random(0))
    for value, by_hand in zip(found, zip(*worlds, strict=True), strict=True):
        error = statistics.pstdev(by_hand) / math.sqrt(samples)
        assert value == pytest.approx(statistics.mean(by_hand), abs=4 * error)


@st.composite
def games(draw):
    months = draw(st.lists(st.sampled_from(MONTHS), min_size=1, unique=True))
    hand_size = draw(st.integers(1, len(months)))
    room = min(2 * len(months), 4 * (len(months) - hand_size))
    parameters = {
        "months": "_".join(months),
        "hand_size": hand_size,
        "table_size": draw(st.integers(0, room)),
        "instant_win": draw(st.booleans()),
        "ending": draw(st.sampled_from(["full", "benchmark"])),
    }
    return pyspiel.load_game("hanafuda", parameters)


@given(games(), st.sampled_from(SPECS), st.integers(0, 1000))
def test_every_move_is_legal_in_any_game(game, spec, seed):
    state, rng = game.new_initial_state(), random.Random(seed)
    bots = [skull_spiel.make_bot(spec, game, seat, seed) for seat in (0, 1)]
    while not state.is_terminal():
        if state.is_chance_node():
            action = random_action(state, rng)
        else:
            action = bots[state.current_player()].step(state)
            assert action in state.legal_actions()
        state.apply_action(action)


@pytest.mark.parametrize(
    ("spec", "game", "cause"),
    [
        ("greedy", "koi_koi", "greedy plays hanafuda"),
        ("cut_expectiminimax(depth=0)", "hanafuda", "depth must be from 1 to 24"),
        ("cut_expectiminimax(depth=9)", "hanafuda", "leaves for one move"),
        ("expectiminimax(depth=5,samples=1)", "hanafuda", "leaves for one move"),
        ("expectiminimax(samples=0)", "hanafuda", "samples must be from 1"),
    ],
)
def test_what_cannot_be_played_is_refused(spec, game, cause):
    with pytest.raises(ValueError, match=cause):
        skull_spiel.make_bot(spec, game, 0)


def test_a_small_game_can_be_searched_to_its_end():
    result = skull_spiel.match(
        f"{SMALL})", ["expectiminimax(depth=24)", "random"], games=100, workers=1
    )
    assert result.mean_return.mean > 0


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
@pytest.mark.parametrize("search", ["expectiminimax", "cut"])
def test_a_signal_stops_a_search_that_would_never_end(search):
    game = pyspiel.load_game("hanafuda")
    state = next(state for state in random_states(game, 0) if state.is_player_node())
    snapshot, action = snapshot_of(state), state.legal_actions()[0]
    arguments = snapshot.fields, snapshot.engine.definition.tables, action
    value = value_after if search == "expectiminimax" else cut_value
    value(*arguments, 1, 0)
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
            value(*arguments, 16, 0)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
