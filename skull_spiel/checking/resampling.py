"""Promise 5: a resampled state is a fair guess from the information state alone."""

import random
from collections import Counter, defaultdict

import pyspiel

from skull_spiel.api.render import render
from skull_spiel.checking.report import Agreement, Findings
from skull_spiel.checking.views import PublicCheck, View, Viewer, remember
from skull_spiel.system.quiet import quiet_openspiel

# The frequency test looks at a few information states, each with a few possible deals.
STATES_COUNTED = 8
MAX_DEALS = 40
DRAWS_A_DEAL = 40
# A fair resampler fails it about once in a billion times.
FALSE_ALARM = 1e-9
# Drawing is slow, so only this share of information states have their pictures compared.
PICTURE_SHARE = 0.03

Deal = tuple[int, ...]


class ResamplingCheck:
    def __init__(
        self,
        game: pyspiel.Game,
        findings: Findings,
        viewer: Viewer,
        public: PublicCheck | None,
        seed: int,
    ) -> None:
        self._public = public
        self._game, self._findings, self._viewer, self._seed = game, findings, viewer, seed
        self._draws = public is not None
        self._is_offered: bool | None = None
        self._blind = Agreement(findings, 5, "the resampler peeks: it depends on hidden moves")
        self._deals: dict[str, dict[Deal, float]] = defaultdict(dict)
        self._examples: dict[str, tuple[int, ...]] = {}

    def inspect(
        self, state: pyspiel.State, history: tuple[int, ...], player: int, view: View, past: int
    ) -> None:
        if view.string is None or not self._offers(state, player):
            return
        # States that share a string get the same draws, so they must get the same answer.
        sampler = random.Random(f"{self._seed} {view.string}").random
        try:
            guess = state.resample_from_infostate(player, sampler)
        except pyspiel.SpielError as error:
            if "Illegal action" not in str(error):
                raise
            self._findings.expect(
                False, 5, f"resample wrote an illegal history for player {player}", state
            )
            return
        guessed = tuple(guess.history())
        self._blind.add(view.string, guessed, state, history)

        def expect(holds: bool, promise: int, fault: str) -> bool:
            return self._findings.expect(holds, promise, fault, state, guessed)

        guessed_past = self._past_of(guessed, player)
        if not expect(guessed_past is not None, 5, "a resampled history is illegal"):
            return
        other = self._viewer.view(guess, player)
        changed = "resampling changes the string: it leaks, or the resampler is wrong"
        if expect(other.string == view.string, 2, changed):
            expect(other.tensor == view.tensor, 3, "resampling changes the tensor (a leak)")
            expect(other[2:] == view[2:], 4, "resampling changes the observation (a leak)")
            if self._public and player == state.current_player():
                self._public.inspect(guess, guessed, [player])
            if self._draws and random.Random(view.string).random() < PICTURE_SHARE:
                is_same = render(guess, player) == render(state, player)
                expect(is_same, 2, "resampling changes the picture (a leak)")
            forgets = "resampling changes the player's own past (no perfect recall)"
            expect(guessed_past == past, 2, forgets)
        if player == state.current_player():
            same_choice = guess.current_player() == player
            same_choice &= guess.legal_actions() == state.legal_actions()
            expect(same_choice, 5, "resampling changes the choice at hand")

    def _offers(self, state: pyspiel.State, player: int) -> bool:
        if self._is_offered is None:
            try:
                with quiet_openspiel():
                    state.resample_from_infostate(player, random.Random(self._seed).random)
                self._is_offered = True
            except pyspiel.SpielError as error:
                # Any other error comes up again, where it can be reported.
                self._is_offered = self._findings.offers(
                    "resampling", "implemented" not in str(error)
                )
        return self._is_offered

    def _past_of(self, history: tuple[int, ...], player: int) -> int | None:
        """None if the history cannot be played."""
        state, past = self._game.new_initial_state(), 0
        for action in history:
            if action not in state.legal_actions():
                return None
            if state.current_player() == player:
                past = remember(past, state.information_state_string(player), action)
            state.apply_action(action)
        return past

    def note_deal(self, string: str, history: tuple[int, ...], deal: Deal, chance: float) -> None:
        """Records that this opening deal can lead to the acting player's string."""
        self._deals[string][deal] = chance
        self._examples.setdefault(string, history)

    def count_frequencies(self) -> None:
        """After a whole walk: deals must come up in proportion to their chances."""
        from scipy import stats

        if not self._is_offered:
            return
        rng = random.Random(self._seed)
        strings = [string for string, deals in self._deals.items() if 1 < len(deals) <= MAX_DEALS]
        for string in rng.sample(strings, min(len(strings), STATES_COUNTED)):
            deals = self._deals[string]
            state = self._game.new_initial_state()
            for action in self._examples[string]:
                state.apply_action(action)
            draws, total = DRAWS_A_DEAL * len(deals), sum(deals.values())
            drawn = Counter(
                opening_deal(state.resample_from_infostate(state.current_player(), rng.random))
                for _ in range(draws)
            )
            is_fair = drawn.keys() <= deals.keys() and all(
                stats.binomtest(drawn[deal], draws, chance / total).pvalue
                > FALSE_ALARM / len(deals)
                for deal, chance in deals.items()
            )
            self._findings.expect(is_fair, 5, "resampled deals do not follow their chances", state)


def opening_deal(state: pyspiel.State) -> Deal:
    """The chance moves before the first decision."""
    moves = state.full_history()
    end = next((index for index, move in enumerate(moves) if move.player >= 0), len(moves))
    return tuple(move.action for move in moves[:end])
