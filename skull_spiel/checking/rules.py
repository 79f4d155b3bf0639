"""Promise 1: actions, chances, returns and lengths are what the game declares."""

import math

import pyspiel

from skull_spiel.checking.report import Agreement, Findings

TOLERANCE = 1e-9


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
