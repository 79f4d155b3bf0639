"""The widget, through the messages that its JavaScript sends and the views that it gets."""

import re
import threading

import pyspiel
import pytest

import skull_spiel
from skull_spiel.api.bots import default_bot


def send(table, deed, value=None, position=None):
    position = table.view["position"] if position is None else position
    table._handle_custom_msg({"do": deed, "value": value, "position": position}, [])
    return table.view


def run_on(table):
    """The frames up to the present, as the timer and the button Continue would show them."""
    views = [table.view]
    while views[-1]["frame"] < views[-1]["last"]:
        views.append(send(table, "run", views[-1]["frame"] + 1))
    return views


def press(table, label):
    run_on(table)
    (move,) = [move for move in table.view["moves"] if move["label"] == label]
    return send(table, "move", move["action"])


def play_out(table):
    while not table.state.is_terminal():
        press(table, run_on(table)[-1]["moves"][-1]["label"])
    return run_on(table)[-1]


def log(view):
    return " ".join(text for text, _ in view["log"])


def test_a_round_ends_on_screen_and_waits():
    table = skull_spiel.play("skull_roses", "skull_equilibrium", seed=7)
    press(table, "Lay a skull")
    press(table, "Lay a rose")
    views = run_on(table)
    (ending,) = [view for view in views if "Round 1 is over" in view["picture"]]
    assert "Player 1 turned" in log(ending) and ending["prompt"] == ending["log"][-1][0]
    assert (ending["wait"], ending["moves"], ending["next"]["label"]) == (None, [], "Continue")
    assert all(view["wait"] for view in views[:-1] if view is not ending)
    assert [len(view["log"]) for view in views] == list(range(3, 3 + len(views)))
    assert "Round 2" in views[-1]["picture"] and views[-1]["moves"]


def test_a_finished_game_names_the_winner_shows_the_cards_and_steps_back():
    table = skull_spiel.play("tiny_mini_tichu", "random", seed=1)
    view = play_out(table)
    assert view["prompt"].startswith("You won" if table.state.returns()[0] > 0 else "Player 1 won")
    (mine, *_), (theirs, *_) = view["tables"]
    assert (mine[0], int(mine[1]) - int(theirs[1])) == ("You", table.state.returns()[0])
    assert view["picture"].replace(" (you)", "") == skull_spiel.render(table.state).svg
    first = send(table, "show", 0)
    assert "Player 1 got" in log(first)
    assert (first["wait"], first["tables"], first["moves"]) == (None, [], [])


def test_a_click_belongs_to_its_position():
    table = skull_spiel.play("skull_roses", "random", seed=1)
    position = table.view["position"]
    press(table, "Lay a rose")
    history = table.state.history()
    run_on(table)
    for deed in ("move", "undo"):
        send(table, deed, 0, position)
        assert table.state.history() == history


def test_no_move_is_made_in_an_earlier_frame():
    table = skull_spiel.play("skull_roses", "random", seed=1)
    press(table, "Lay a rose")
    history = table.state.history()
    send(table, "move", 0)
    assert table.state.history() == history


@pytest.mark.parametrize("bot", ["random", "ismcts(simulations=20)", "OpenSpiel's"])
def test_a_move_that_is_taken_back_gets_the_same_reply(bot):
    bot = pyspiel.make_uniform_random_bot(1, 0) if bot == "OpenSpiel's" else bot
    table = skull_spiel.play("piskvorky", bot, seed=3)
    replies = {"a1": set(), "b2": set()}
    for cell in [*replies] * 3:
        press(table, cell)
        replies[cell].add(tuple(table.state.history()))
        assert not send(table, "undo")["can_undo"]
    assert [len(each) for each in replies.values()] == [1, 1]


def test_undoing_does_not_reshuffle():
    table, deals = skull_spiel.play("truco(flor=false)", ["human", "human"], seed=3), set()
    for card in (0, 1):
        press(table, send(table, "uncover")["moves"][card]["label"])
        send(table, "uncover")
        press(table, "Fold, and lose 1")
        deals.add(tuple(table.state.history()[8:]))
        for _ in range(2):
            send(table, "undo")
    assert [len(deal) for deal in deals] == [6]


@pytest.mark.parametrize("name", ["truco", "leduc_poker"])
def test_the_next_persons_cards_are_hidden_until_they_ask(name):
    table = skull_spiel.play(name, ["human", "human"], seed=1)
    secret = "You got|Private"
    for seat in (0, 1):
        for view in run_on(table):
            assert not view["moves"] and not re.search(secret, log(view) + view["picture"])
            assert view["picture"].count("data-spot") <= seat  # the card that was played
        assert view["next"]["label"] == f"Show player {seat}'s cards"
        assert not send(table, "hint")["hint"]
        view = send(table, "uncover")
        assert re.search(secret, log(view))
        press(table, view["moves"][0]["label"])


def test_an_open_game_is_never_covered():
    table = skull_spiel.play("tiny_piskvorky", ["human", "human"])
    view = press(table, "b2")
    assert (view["prompt"], view["marks"]) == ("Your move, player 1.", ["b2"])


def test_a_failing_bot_loses_nothing():
    class Broken(pyspiel.Bot):
        def step(self, state):
            raise RuntimeError("<script>")

    table = skull_spiel.play("skull_roses", Broken())
    view = press(table, "Lay a rose")
    assert (table.state.history(), view["problem"]) == ([], "RuntimeError: <script>")
    assert view["moves"]


def test_typed_moves_are_names_or_labels():
    table = skull_spiel.play("piskvorky(rows=12,cols=12)", "random")
    assert not table.view["has_buttons"]
    assert "'z9' is not a legal move" in send(table, "type", "z9")["problem"]
    assert not send(table, "type", " L12")["problem"]
    assert table.state.history()[0] == 143
    table = skull_spiel.play("skull_roses", "random")
    send(table, "type", "lay a  SKULL")
    assert table.state.history()[0] == 1


@pytest.mark.parametrize(
    ("game", "scale"), [("tiny_skull_roses", "win"), ("tiny_mini_tichu", "points")]
)
def test_the_hint_is_analyse_of_the_tables_state(game, scale):
    table = skull_spiel.play(game, "random", seed=2)
    labels = {move["action"]: move["label"] for move in run_on(table)[-1]["moves"]}
    hint, found = send(table, "hint")["hint"], skull_spiel.analyse(table.state)
    shown = " ".join(str(found).split())
    for words in (*map(" ".join, hint["rows"]), *hint["notes"]):
        assert words in shown
    assert re.search(f"Probability is .*Value is .*Returns run from .*{scale}", shown)
    assert [labels[each] for each in hint["actions"]] == [
        label.removeprefix("* ") for label, *_ in hint["rows"][1:]
    ]
    assert not send(table, "move", hint["actions"][0])["hint"]


def test_nothing_is_undone_while_looking_back():
    table = skull_spiel.play("tiny_piskvorky", ["human", "human"])
    for cell in ("a1", "b2"):
        press(table, cell)
    assert not send(table, "show", 1)["can_undo"]
    send(table, "undo")
    assert table.state.history() == [0, 4]
    assert run_on(table)[-1]["can_undo"]


def test_a_bot_that_cannot_go_back_refuses_undo_and_the_game_stands():
    class Follower(pyspiel.Bot):
        def inform_action(self, state, player, action):
            pass

        def step(self, state):
            return state.legal_actions()[0]

    table = skull_spiel.play("tiny_piskvorky", Follower())
    press(table, "b2")
    assert "restart_at" in send(table, "undo")["problem"]
    assert table.state.history() == [4, 0]


@pytest.mark.parametrize(
    "game", ["tiny_skull_roses", "tiny_truco", "tiny_mini_tichu", "tiny_hanafuda"]
)
def test_you_stay_you_to_the_end_and_a_policy_is_called_one(game):
    policy = skull_spiel.make_bot("random", game, 0).policy
    table = skull_spiel.play(game, policy, player=1, seed=1)
    view = play_out(table)
    assert re.findall(r"Player \d \(you\)", view["picture"] + repr(table)) == ["Player 1 (you)"] * 2
    assert re.match(r"Returns: player 0 \(policy\) \S+ player 1 \(you\)", view["seats"])


def test_bots_alone_give_a_finished_game_also_of_a_foreign_game():
    table = skull_spiel.play("kuhn_poker", ["random", "mcts(peek=true)"])
    assert table.state.is_terminal() and " won" in table.view["prompt"]


def test_a_foreign_game_is_played_from_the_deal_to_the_end():
    view = play_out(skull_spiel.play("leduc_poker", seed=1, player=1))
    assert "Returns: player 0 (random)" in view["seats"] and "You: " in log(view)


@pytest.mark.parametrize(
    ("name", "bot"),
    [
        ("skull_roses", "skull_equilibrium"),
        ("piskvorky", "alpha_beta"),
        ("piskvorky(players=3)", "ismcts"),
        ("tiny_truco", "ismcts"),
        ("tic_tac_toe", "mcts"),
        ("kuhn_poker", "random"),
    ],
)
def test_the_default_opponent_is_the_strongest_that_does_not_peek(name, bot):
    assert default_bot(pyspiel.load_game(name)) == bot


def test_a_hint_in_a_live_game_is_never_from_the_opponents_cards():
    table = skull_spiel.play("tiny_skull_roses", "random", seed=0)
    press(table, table.view["moves"][0]["label"])
    assert [send(table, "show", frame)["can_hint"] for frame in range(3)] == [True, False, True]
    send(table, "show", 1)
    assert not send(table, "hint")["hint"]


def test_a_move_is_shown_while_a_slow_bot_thinks():
    class Slow(pyspiel.Bot):
        def step(self, state):
            assert shown.wait(60)
            return state.legal_actions()[0]

    table, shown, views = skull_spiel.play("tiny_skull_roses", Slow()), threading.Event(), []
    table.observe(lambda change: (views.append(change.new), shown.set()), "view")
    send(table, "move", 0)
    assert views[0]["is_busy"] and views[0]["prompt"] == "Player 1 is thinking…"
    assert views[0]["log"] == [["You laid a rose.", False]] and not views[0]["moves"]
    assert "is_busy" not in views[-1] and views[-1]["last"] == 2
