"""Promise 6: games and states survive being saved, and illegal actions harm nothing."""

import pickle

import pyspiel

from skull_spiel.checking.report import Findings
from skull_spiel.system.quiet import quiet_openspiel


def inspect_game(game: pyspiel.Game, findings: Findings) -> None:
    start = game.new_initial_state()
    copies = {"pickling": pickle.loads(pickle.dumps(game))}
    if _is_registered(game, findings):
        copies["its string"] = pyspiel.load_game(str(game))
    for way, copy in copies.items():
        is_same = copy.get_parameters() == game.get_parameters()
        is_same &= str(copy.new_initial_state()) == str(start)
        findings.expect(is_same, 6, f"the game does not survive {way}", start)


def inspect_state(game: pyspiel.Game, state: pyspiel.State, findings: Findings) -> None:
    copies = {"cloning": state.clone(), "pickling": pickle.loads(pickle.dumps(state))}
    if _is_registered(game, findings):
        text = pyspiel.serialize_game_and_state(game, state)
        copies["serialize_game_and_state"] = pyspiel.deserialize_game_and_state(text)[1]
    for way, copy in copies.items():
        findings.expect(_facts(copy) == _facts(state), 6, f"a state does not survive {way}", state)


def try_illegal_actions(game: pyspiel.Game, state: pyspiel.State, findings: Findings) -> None:
    """Only for our games: on others an illegal action may crash."""
    ids = max(game.num_distinct_actions(), game.max_chance_outcomes())
    victim = state.clone()
    with quiet_openspiel():
        for action in set(range(-2, ids + 1)).difference(state.legal_actions()):
            try:
                victim.apply_action(action)
            except pyspiel.SpielError:
                continue
            findings.expect(False, 6, f"the illegal action {action} is accepted", state)
            return
    findings.expect(_facts(victim) == _facts(state), 6, "a refused action changes a state", state)


def _is_registered(game: pyspiel.Game, findings: Findings) -> bool:
    """A game that is built in code, as a subgame is, has no string to be loaded from."""
    is_known = game.get_type().short_name in pyspiel.registered_names()
    return findings.offers("loading from a string", is_known)


def _facts(state: pyspiel.State) -> tuple[object, ...]:
    return state.history(), str(state), state.legal_actions(), state.returns()
