"""Each game's guide agrees with its pictures and its parameters."""

import random
import re
from collections import Counter

import pyspiel
import pytest

import skull_spiel
from skull_spiel.algorithms.game_access.compiled_game import engine_of, snapshot_of
from skull_spiel.algorithms.search.sensible import sensible_actions
from skull_spiel.api.narrate import moves_of, story_of
from skull_spiel.games.core.guide import Reader
from skull_spiel.games.core.words import ONLOOKER
from tests.games.every_game import TINY
from tests.support import random_states

WITH_ROUNDS = [
    "skull_roses(players=3)",
    "truco(players=4,envido=false)",
    "truco_paulista(top_value=3)",
    "mini_tichu",
    "koi_koi(rounds=3)",
]
GAMES = [*TINY, *WITH_ROUNDS, "hanafuda", "piskvorky(rows=4,cols=4,line=3,slip_percent=40)"]


def definition_of(name):
    return engine_of(pyspiel.load_game(name)).definition


def spots_in(svg):
    return Counter(re.findall('data-spot="([^"]*)"', svg))


def frames(state, reader, viewer):
    """What `play` would show of each ending."""
    definition = engine_of(state.get_game()).definition
    endings = [event for event in story_of(state, reader).events if event.ending is not None]
    return [
        (event.sentences, event.marks, definition.draw(event.ending, definition.tables, viewer))
        for event in endings
    ]


@pytest.mark.parametrize("name", GAMES)
def test_moves_have_their_own_labels_and_are_in_the_picture(name):
    definition = definition_of(name)
    for state in filter(pyspiel.State.is_player_node, random_states(pyspiel.load_game(name), 2)):
        position = snapshot_of(state).fields
        drawn = skull_spiel.render(state, state.current_player())
        moves = [
            definition.guide.move(position, definition.tables, a) for a in state.legal_actions()
        ]
        assert len({move.label for move in moves}) == len(moves)
        assert not any("_" in move.label for move in moves)
        assert all(Counter(move.spots) <= spots_in(drawn.svg) for move in moves)


@pytest.mark.slow
def test_a_suit_step_is_labelled_with_its_cards():
    game = "mini_tichu(players=2,ranks=5,suits=3,hand_size=6)"
    deal = [f"to {seat}" for seat in (0, 0, 1, 0, 1, 1, 0, 1, 1, 0, 1)]
    state = skull_spiel.replay(game, [*deal, "aside", "to 0", "aside", "aside", "T"])
    definition, position = definition_of(game), snapshot_of(state).fields
    assert [
        definition.guide.move(position, definition.tables, a) for a in state.legal_actions()
    ] == [
        ("Use the 10 of clubs", ["Tc"], ""),
        ("Use the 10 of diamonds", ["Td"], ""),
    ]


def test_a_taken_trick_counts_in_its_picture():
    *_, state = random_states(pyspiel.load_game("mini_tichu"), 1)
    totals = Counter()
    for sentences, _, (_, text) in frames(state, Reader(None, True), None):
        seat, points = re.search(r"(\d) took the trick, worth (\d+)", sentences[-1]).groups()
        totals[seat] += int(points)
        assert re.search(f"Player {seat} .*took {totals[seat]} points", text)
    assert totals.total() > 0


def test_the_poet_needs_a_fourth_bright():
    *_, state = random_states(pyspiel.load_game("koi_koi(rounds=1)"), 0)
    needs = re.findall(r"brights \d/(\d)", str(skull_spiel.render(state)))
    has_poet = ["yanagi-poet" in each["pile"] for each in state.to_dict()["players"]]
    assert any(has_poet) and needs == [str(3 + each) for each in has_poet]


def test_a_lost_card_is_accounted_for_in_its_picture():
    state = skull_spiel.replay("skull_roses", ["rose", "skull", "bid 2", "flip 1", "lose rose"])
    for seat, lost in enumerate(["rose", "card"]):
        ((sentences, _, (_, text)),) = frames(state, Reader(seat, False), seat)
        assert "kept 3" in sentences[-1] and f"Had these 4, lost a {lost}, kept 3" in text


@pytest.mark.parametrize("name", ["hanafuda", "koi_koi(rounds=1)"])
def test_flower_cards_are_named_in_words(name):
    states = list(random_states(pyspiel.load_game(name), 1))
    labels = [m.label for s in states if s.is_player_node() for m in moves_of(s).values()]
    faces = re.findall(">([^<]+)</text>", skull_spiel.render(states[30]).svg)
    for words in (labels, faces, skull_spiel.narrate(states[-1])):
        assert "plain" in " ".join(words) and not re.search(r"plain\d", " ".join(words))


@pytest.mark.parametrize(
    ("game", "bot"),
    [
        ("truco", "network_search(nodes=500)"),
        ("truco", "ismcts(simulations=20)"),
        ("truco(target=6)", "ismcts(simulations=20,prior=random)"),
    ],
)
@pytest.mark.parametrize("call", ["truco", "envido"])
def test_a_bot_whose_call_is_accepted_plays_on(game, bot, call):
    deal = [f"deal {card}" for card in ("4o", "4c", "5b", "1e", "1b", "7o")]
    state = skull_spiel.replay(game, [*deal, call, "accept"])
    moves = {skull_spiel.make_bot(bot, game, 0, seed).step(state) for seed in range(20)}
    assert moves < set(state.legal_actions()) and state.string_to_action("fold") not in moves


def test_a_fold_that_escapes_an_envido_is_not_needless():
    deal = [f"deal {card}" for card in ("4o", "4c", "5b", "1e", "1b", "7o")]
    state = skull_spiel.replay("truco", deal)
    assert sensible_actions(snapshot_of(state)) == state.legal_actions()


@pytest.mark.parametrize("name", GAMES)
def test_marks_are_in_their_frames_picture(name):
    definition, states = definition_of(name), list(random_states(pyspiel.load_game(name), 3))
    marked = [event for event in story_of(states[-1], Reader(1, False)).events if event.marks]
    for event in marked:
        position = snapshot_of(states[event.moves]).fields if event.ending is None else event.ending
        assert set(event.marks) <= set(spots_in(definition.draw(position, definition.tables, 1)[0]))
    assert marked


@pytest.mark.parametrize("name", WITH_ROUNDS)
def test_every_chapter_ends_in_a_frame_that_shows_no_secret(name):
    states = list(filter(pyspiel.State.is_player_node, random_states(pyspiel.load_game(name), 5)))
    state = states[len(states) * 3 // 4]
    chapters = state.information_state_string(0).split().count("|")
    shown, sampler = frames(state, Reader(0, False), 0), random.Random(0).random
    assert len(shown) == chapters - 1 > 0
    assert all(
        sentences and re.search("is over|takes the", text) for sentences, _, (_, text) in shown
    )
    twins = [state.resample_from_infostate(0, sampler) for _ in range(3)]
    assert any(twin.history() != state.history() for twin in twins)
    for twin in twins:
        assert frames(twin, Reader(0, False), 0) == shown


@pytest.mark.parametrize("name", [*WITH_ROUNDS, "hanafuda"])
def test_the_onlooker_is_shown_nobodys_secrets(name):
    definition, sampler = definition_of(name), random.Random(0).random
    states = list(filter(pyspiel.State.is_player_node, random_states(pyspiel.load_game(name), 6)))

    def shown(state):
        picture = definition.draw(snapshot_of(state).fields, definition.tables, ONLOOKER)
        sentences = [event.sentences for event in story_of(state, Reader(None, False)).events]
        return picture, sentences, frames(state, Reader(None, False), ONLOOKER)

    for state in states[:40:13]:
        for player in (0, 1):
            assert shown(state.resample_from_infostate(player, sampler)) == shown(state)


@pytest.mark.parametrize(
    ("name", "said", "unsaid"),
    [
        ("skull_roses", "3 roses and 1 skull", "drawn"),
        ("skull_roses(wins=5,max_rounds=9)", "win 5 rounds.*After 9 rounds", "win 2"),
        (
            "truco",
            "#1 the 1 of swords.*#7 the 1 of coins or cups.*#14 any 4.*equal counts",
            "team",
        ),
        ("tiny_truco", "#3 the 3 of swords or clubs.*truco \\(2\\)", "nvido|flor|retruco|Fold"),
        ("truco_paulista", "vira.*face down.*doze \\(12\\).*alone has 11", "nvido|Fold"),
        ("truco_paulista(target=6,top_value=3,face_down=false)", "has 5", "seis|face down"),
        ("mini_tichu(double_victory=7)", "full house.*bomb.*score 7 more", "200"),
        ("tiny_mini_tichu", "from jack up.*a pair", "bomb|team|triple|double|suits"),
        ("hanafuda", "wild.*Aotan.*Shiko or Nanatan", "last stock card"),
        ("hanafuda(months=ume_kiku,hand_size=1,table_size=2)", "After 1 turn", "wild|Combos|spot"),
        ("koi_koi(rounds=3,points=9)", "with 9 points.*After 3 rounds", "30"),
        ("piskvorky(surface=klein,line=4,slip_percent=7)", "4 in a line.*cross-cap.*7%", "5 in"),
        ("piskvorky(surface=plane)", "5 in a line", "joined|slips"),
    ],
)
def test_the_rules_follow_the_parameters(name, said, unsaid):
    rules = " ".join(definition_of(name).guide.rules)
    assert re.search(said, rules) and not re.search(unsaid, rules)
