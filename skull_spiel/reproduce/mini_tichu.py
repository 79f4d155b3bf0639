"""Mini-Tichu: the paper's two worked examples, and what each part of its player is worth."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import pandas as pd
import pyspiel

from skull_spiel.algorithms.bots.agent import CompiledAgent
from skull_spiel.algorithms.per_game.mini_tichu.parts import Parts
from skull_spiel.algorithms.per_game.mini_tichu.study import study_hand
from skull_spiel.games.mini_tichu.combinations import FOUR, PASS, combinations
from skull_spiel.games.mini_tichu.position import TEAMS
from skull_spiel.reproduce.report import Effort, Report, Section

PAPER = (
    "Vlachou-Konchylaki and Vassos, Combining Deliberation and Reactive Behavior for AI Players "
    "in the Mini-Tichu Card-game (FDG 2013)"
)
PLAYER = "tichu_fsm"
# In each match. The paper gives no sample size.
GAMES, FULL_GAMES = 700, 2000


class ShedsLowest(CompiledAgent):
    """A baseline: it passes on its partner, and otherwise plays its lowest cards, bombs last."""

    name = "sheds_lowest"

    def __init__(self, game: pyspiel.Game, player: int, seed: int) -> None:
        super().__init__(game, player, seed)
        self._costs = {
            action: (play.kind >= FOUR, min(play.ranks), -play.length)
            for action, play in enumerate(combinations(self._parameters))
            if action != PASS
        }

    def choose(self, state: pyspiel.State) -> int:
        actions, owner = state.legal_actions(), self.snapshot(state).fields["owner"]
        if PASS in actions and owner % TEAMS == self.player % TEAMS:
            return PASS
        plays = (action for action in actions if action in self._costs)
        return min(plays, key=self._costs.__getitem__, default=actions[0])


def reproduce(effort: Effort) -> Report:
    return Report.gather(PAPER, _sections(effort))


def _sections(effort: Effort) -> Iterator[Section]:
    yield _examples()
    yield from _baselines(effort)
    yield from _parts(effort)


def _examples() -> Section:
    splits = study_hand("5c 5d 5h 9c 9d").decompositions
    kings_win = study_hand("Kc Kd", played="Ac Ad Ah").rivals["KK"] == 0
    rows = [
        ("decompositions of a full house", "3", str(len(splits))),
        ("KK is trick-winning with three aces gone", "yes", "yes" if kings_win else "no"),
    ]
    table = pd.DataFrame(rows, columns=["example", "paper", "ours"])
    return Section("The paper's examples", table, ["These are all the figures that it publishes."])


def _baselines(effort: Effort) -> Iterator[Section]:
    opponents = {"random": "random", ShedsLowest.name: ShedsLowest}
    notes = [
        "Points are the player's team's score less the other team's, in one deal. Each deal is "
        "played twice, with the teams swapped, and counts as one sample. Draws are left out of "
        "the win rate.",
        "sheds_lowest passes on its partner and otherwise plays if it can: the longest combination "
        "that holds its lowest playable card, and a bomb only if there is nothing else.",
    ]
    rows = []
    for name, bot in opponents.items():
        rows.append({"against": name, **_play(bot, effort)})
        yield Section(f"{PLAYER} against simple bots", pd.DataFrame(rows), notes)


def _parts(effort: Effort) -> Iterator[Section]:
    notes = [
        "Positive points mean that the part helps. An interval that holds 0 shows no effect at "
        "this sample size. The rows share their deals, and are not corrected for their number.",
        "The paper says that the reactive part makes the difference, and gives no figure. The rows "
        "machines, aggressive and pass_state test that claim.",
        "The paper has no thresholds and describes only part of one machine. The rest is our "
        "reconstruction and is untuned, so these figures need not hold for the authors' program.",
        "Without evaluation no part scores above the mean, so defensive play never holds a part "
        "back. Holding back is what makes that row negative.",
        "The paper only proposes the endgame search. Suit steps matter only in a hand with a "
        "straight flush.",
    ]
    rows = []
    for part in dataclasses.fields(Parts):
        rows.append({"without": part.name, **_play(f"{PLAYER}({part.name}=false)", effort)})
        yield Section(f"{PLAYER} against itself without one part", pd.DataFrame(rows), notes)


def _play(opponent: Any, effort: Effort) -> dict[str, Any]:
    games, bots = effort.games(GAMES, FULL_GAMES), [PLAYER, opponent]
    result = effort.match("mini_tichu", bots, games, effort.seed, len(dataclasses.fields(Parts)))
    return {"games": result.games, "points": result.mean_return, "win rate": result.win_rate}
