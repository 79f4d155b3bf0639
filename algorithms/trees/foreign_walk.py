"""Walks any sequential OpenSpiel game into sequence form, and verifies its perfect recall."""

from array import array
from typing import NamedTuple

import numpy as np
import pyspiel

from skull_spiel.algorithms.reporting.progress import Progress
from skull_spiel.algorithms.runtime.keys import key_of
from skull_spiel.algorithms.trees.arrays import Found


class ImperfectRecallError(ValueError):
    """A game has no sequence form."""


class _Known(NamedTuple):
    owner: int
    parent: int
    actions: list[int]
    first_sequence: int
    history: list[int]


def walk_foreign(game: pyspiel.Game, histories: int) -> Found:
    players = game.num_players()
    known: dict[str, _Known] = {}
    next_sequence, terminals, payoffs, chances = [1] * players, array("I"), array("d"), array("d")
    waiting = [(game.new_initial_state(), (0,) * players, 1.0)]
    with Progress("walking the tree", histories, "histories") as bar:
        while waiting:
            state, sequences, chance = waiting.pop()
            bar.update()
            if state.is_terminal():
                terminals.extend(sequences)
                payoffs.extend(chance * payoff for payoff in state.returns())
                chances.append(chance)
                continue
            if state.is_chance_node():
                outcomes = reversed(state.chance_outcomes())
                waiting += [
                    (state.child(each), sequences, chance * odds) for each, odds in outcomes
                ]
                continue
            mover, actions = state.current_player(), state.legal_actions()
            string, has_choice = state.information_state_string(), len(actions) > 1
            if string not in known:
                first = next_sequence[mover]
                known[string] = _Known(mover, sequences[mover], actions, first, state.history())
                next_sequence[mover] += len(actions) * has_choice
            here = known[string]
            if here[:3] != (mover, sequences[mover], actions):
                raise _refusal(state, here)
            for index in reversed(range(len(actions))):
                own = here.first_sequence + index if has_choice else sequences[mover]
                after = (*sequences[:mover], own, *sequences[mover + 1 :])
                waiting.append((state.child(actions[index]), after, chance))
    states = {string: each for string, each in known.items() if len(each.actions) > 1}
    return Found(
        owners=np.array([each.owner for each in states.values()], np.int64),
        keys=np.array([key_of(text, len(each.actions)) for text, each in states.items()], np.int64),
        parents=np.array([each.parent for each in states.values()], np.int64),
        sizes=np.array([len(each.actions) for each in states.values()], np.int64),
        terminals=np.asarray(terminals).reshape(-1, players).T,
        payoffs=np.asarray(payoffs).reshape(-1, players).T,
        chances=np.asarray(chances),
    )


def _refusal(state: pyspiel.State, first: _Known) -> ImperfectRecallError:
    if first.owner != state.current_player():
        fault = "two players share an information state"
    elif first.actions != state.legal_actions():
        fault = f"player {first.owner} has different actions in one information state"
    else:
        fault = f"player {first.owner} forgets what they saw or did"
    return ImperfectRecallError(
        f"{state.get_game()} lacks perfect recall: {fault}. The histories {first.history} and "
        f"{state.history()} both give {state.information_state_string()!r}"
    )
