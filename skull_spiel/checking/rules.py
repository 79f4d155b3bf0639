"""Promise 1: actions, chances, returns and sizes are what the game declares."""

import math
from collections import Counter

import pyspiel

from skull_spiel.algorithms.game_access.compiled_game import snapshot_of
from skull_spiel.checking.report import Agreement, Findings
from skull_spiel.checking.resampling import FALSE_ALARM
from skull_spiel.games.core import dispatch, views
from skull_spiel.games.core.contract import CHANCE, new_record
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.randomness import new_random
from skull_spiel.games.core.tensors import TENSOR
from skull_spiel.games.core.words import NEWS

TOLERANCE = 1e-9
DRAWS = 2000
# Of several moves that are drawn at once, the later ones are tested after so many equal starts.
LEAST_DRAWS = 30


class RulesCheck:
    def __init__(self, game: pyspiel.Game, findings: Findings) -> None:
        self._game, self._expect = game, findings.expect
        self._sum = game.utility_sum()
        findings.offers("a constant sum of returns", self._sum is not None)
        self._texts = Agreement(findings, 1, "str(state) does not identify the history")

    def inspect(self, state: pyspiel.State, history: tuple[int, ...]) -> None:
        self._texts.add(str(state), history, state, history)
        if state.is_terminal():
            self._inspect_ending(state)
            return
        game, expect, actions = self._game, self._expect, state.legal_actions()
        if not expect(actions, 1, "no action is legal", state):
            return
        expect(actions == sorted(set(actions)), 1, "legal actions are not ascending", state)
        ids = game.max_chance_outcomes() if state.is_chance_node() else game.num_distinct_actions()
        expect(min(actions) >= 0 and max(actions) < ids, 1, "an action id is out of range", state)
        names = set(map(state.action_to_string, actions))
        expect(len(names) == len(actions), 1, "two actions have one name", state)
        if state.is_chance_node():
            chances = [chance for _, chance in state.chance_outcomes()]
            expect(min(chances) > 0, 1, "a chance outcome is impossible", state)
            expect(abs(math.fsum(chances) - 1) < TOLERANCE, 1, "chances do not sum to 1", state)

    def _inspect_ending(self, state: pyspiel.State) -> None:
        game, expect, returns = self._game, self._expect, state.returns()
        if self._sum is not None:
            is_balanced = abs(math.fsum(returns) - self._sum) < TOLERANCE
            expect(is_balanced, 1, f"returns do not sum to {self._sum:g}", state)
        low, high = game.min_utility() - TOLERANCE, game.max_utility() + TOLERANCE
        expect(low <= min(returns) <= max(returns) <= high, 1, "a return is out of range", state)
        moves = state.full_history()
        decisions = sum(move.player >= 0 for move in moves)
        expect(decisions <= game.max_game_length(), 1, "longer than max_game_length", state)
        fits = len(moves) - decisions <= game.max_chance_nodes_in_history()
        expect(fits, 1, "more chance nodes than max_chance_nodes_in_history", state)


def inspect_random_moves(state: pyspiel.State, findings: Findings, seed: int) -> None:
    now, random, drawn = snapshot_of(state), new_random(seed), new_record(OPTIONS)
    is_chance, runs = state.is_chance_node(), Counter[tuple[int, ...]]()
    rule = "random_outcomes" if is_chance else "random_action"
    if state.is_terminal() or not now.engine.record[rule]:
        return
    draw = dispatch.draw_outcomes if is_chance else dispatch.draw_action
    legal = state.legal_actions()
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


class WrongSizeError(Exception):
    """It ends a check, as any later fault may only follow from it."""


def require_declared_sizes(state: pyspiel.State, engine: Engine) -> None:
    definition, now = engine.definition, snapshot_of(state, engine)
    chance_moves = sum(move.player == CHANCE for move in state.full_history())
    counts = [
        (chance_moves, "chance moves", "max_chance_nodes"),
        (len(now.history) - chance_moves, "decisions", "max_decisions"),
    ]
    for player in range(definition.players):
        counts.append((len(now.words(player)), f"words told to player {player}", "max_words"))
        summary = new_record(NEWS)
        views.summarise(engine.record, now.position, player, summary)
        recent = len(now.words(player, perfect_recall=False)) - summary.count
        counts.append((recent, f"words told to player {player} in a chapter", "max_recent_words"))
    for count, things, field in counts:
        if count > getattr(definition, field):
            raise WrongSizeError(f"{count} {things}, but {field} is {getattr(definition, field)}")

    names = definition.names_for(now.to_act, len(now.history))
    if (highest := max(now.legal_actions(), default=-1)) >= len(names):
        field = "chance_names" if now.to_act == CHANCE else "action_names"
        raise WrongSizeError(f"the id {highest} is offered, but {field} has {len(names)} entries")
    for player in range(definition.players):
        tensor, size = new_record(TENSOR), engine.record.pieces_size
        try:
            definition.rules.write_tensor(now.fields, definition.tables, player, tensor)
        except Exception:
            # Through the engine it fails again, and names the line.
            now.tensor(player)
            raise
        if tensor.offset != size:
            raise WrongSizeError(
                f"write_tensor wrote {tensor.offset} entries, but pieces has {size}"
            )
