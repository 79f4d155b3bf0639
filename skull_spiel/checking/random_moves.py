"""Promise 1, for the rules that draw a move without listing the options: they draw fairly."""

from collections import Counter

import pyspiel

from skull_spiel.algorithms.game_access.compiled_game import snapshot_of
from skull_spiel.checking.report import Findings
from skull_spiel.checking.resampling import FALSE_ALARM
from skull_spiel.games.core import dispatch
from skull_spiel.games.core.contract import new_record
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.randomness import new_random

DRAWS = 2000
# Of several moves that are drawn at once, the later ones are tested after so many equal starts.
LEAST_DRAWS = 30


def inspect_state(state: pyspiel.State, findings: Findings, seed: int) -> None:
    now, random, drawn = snapshot_of(state), new_random(seed), new_record(OPTIONS)
    is_chance, runs = state.is_chance_node(), Counter[tuple[int, ...]]()
    rule = "random_outcomes" if is_chance else "random_action"
    if state.is_terminal() or not now.engine.record[rule]:
        return
    draw, legal = (
        dispatch.draw_outcomes if is_chance else dispatch.draw_action,
        state.legal_actions(),
    )
    for _ in range(DRAWS):
        if answer := draw(now.engine.record, now.position, random, drawn):
            runs[tuple(drawn["actions"][: drawn["count"]].tolist())] += 1
            is_counted = is_chance or answer == len(legal)
            findings.expect(is_counted, 1, f"{rule} miscounts the legal actions", state)
    findings.expect(_are_fair(state, runs), 1, f"{rule} does not draw by the listed odds", state)


def _are_fair(state: pyspiel.State, runs: Counter[tuple[int, ...]]) -> bool:
    from scipy.stats import binom

    if runs.total() < LEAST_DRAWS:
        return True
    legal = state.legal_actions()
    rests = {action: Counter[tuple[int, ...]]() for action in legal}
    for run, count in runs.items():
        if not run or run[0] not in rests:
            return False
        rests[run[0]][run[1:]] += count
    is_chance = state.is_chance_node()
    odds = [chance for _, chance in state.chance_outcomes()] if is_chance else 1 / len(legal)
    counts, expected = [rest.total() for rest in rests.values()], binom(runs.total(), odds)
    if min(*expected.cdf(counts), *expected.sf([count - 1 for count in counts])) < FALSE_ALARM:
        return False
    for rest in rests.values():
        del rest[()]
    return all(_are_fair(state.child(action), rest) for action, rest in rests.items() if rest)
