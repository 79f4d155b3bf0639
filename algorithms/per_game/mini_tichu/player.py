"""The bot that joins the parts."""

import pyspiel

from skull_spiel.algorithms.bots.agent import CompiledAgent
from skull_spiel.algorithms.game_access.compiled_game import family_of
from skull_spiel.algorithms.per_game.mini_tichu import tactics
from skull_spiel.algorithms.per_game.mini_tichu.decomposition import splitter_for
from skull_spiel.algorithms.per_game.mini_tichu.endgame import (
    MAX_SAMPLES,
    action_values,
    hand_sizes,
)
from skull_spiel.algorithms.per_game.mini_tichu.evaluation import Hand
from skull_spiel.algorithms.per_game.mini_tichu.machines import Advice, advise
from skull_spiel.algorithms.per_game.mini_tichu.parts import Parts
from skull_spiel.games.core.contract import require_range
from skull_spiel.games.core.randomness import new_random
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.mini_tichu.combinations import PASS
from skull_spiel.games.mini_tichu.position import NOBODY
from skull_spiel.games.mini_tichu.suits import mask_zero, open_rank


class TichuFsm(CompiledAgent):
    """The Mini-Tichu paper's player: hand decomposition, state machines and an endgame search."""

    name = "tichu_fsm"
    games = "mini_tichu"

    def __init__(
        self,
        game: pyspiel.Game,
        player: int,
        seed: int,
        *,
        decomposition: bool = True,
        guarantees: bool = True,
        evaluation: bool = True,
        winning_hand: bool = True,
        machines: bool = True,
        aggressive: bool = True,
        pass_state: bool = True,
        suit_steps: bool = True,
        endgame: bool = True,
        samples: int = 20,
    ) -> None:
        super().__init__(game, player, seed)
        require_range("samples", samples, 1, MAX_SAMPLES)
        self._parts = Parts(
            decomposition=decomposition,
            guarantees=guarantees,
            evaluation=evaluation,
            winning_hand=winning_hand,
            machines=machines,
            aggressive=aggressive,
            pass_state=pass_state,
            suit_steps=suit_steps,
            endgame=endgame,
        )
        self._splitter = splitter_for(self._parameters)
        self._samples, self._random = samples, new_random(seed)

    @classmethod
    def fits(cls, game: pyspiel.Game) -> bool:
        return family_of(game) == cls.games

    def advice(self, state: pyspiel.State) -> Advice:
        """The machine in use, its state and the tactic that it asks for."""
        return self._advice(self._own_turn(state))

    def endgame_values(self, state: pyspiel.State) -> dict[int, float]:
        """The search's mean return for each legal action. Empty before the endgame."""
        return action_values(self._own_turn(state), self._samples, self._random)

    def choose(self, state: pyspiel.State) -> int:
        actions = state.legal_actions()
        if len(actions) == 1:
            return actions[0]
        snapshot = self.snapshot(state)
        by_rule = self._by_rule(snapshot, actions)
        if not self._parts.endgame:
            return by_rule
        values = action_values(snapshot, self._samples, self._random)
        # Open cards make many moves look alike, so the search overrules only for a gain.
        return max(values, key=lambda action: (values[action], action == by_rule), default=by_rule)

    def _by_rule(self, snapshot: Snapshot, actions: list[int]) -> int:
        """Of the other hands, this reads only the sizes."""
        table, tables = snapshot.fields, self._splitter.tables
        cards, played = int(table["hand"][self.player]), int(table["played"])
        hand = Hand(self._splitter, cards, played, self._parts)
        if (unfinished := int(table["unfinished"])) != PASS:
            if not self._parts.suit_steps:
                return actions[0]
            candidates, rank = int(table["candidates"]), open_rank(table, tables)
            return mask_zero(table, tables) + tactics.choose_suits(
                hand, unfinished, candidates, rank
            )
        owner, plays = int(table["owner"]), [action for action in actions if action != PASS]
        owner_holds = 0 if owner == NOBODY else hand_sizes(snapshot)[owner]
        tactic = self._advice(snapshot).tactic
        return tactics.choose_play(hand, tactic, plays, int(table["top"]), owner_holds)

    def _advice(self, snapshot: Snapshot) -> Advice:
        owner = int(snapshot.fields["owner"])
        return advise(hand_sizes(snapshot), self.player, owner, self._parts)

    def _own_turn(self, state: pyspiel.State) -> Snapshot:
        snapshot = self.snapshot(state)
        if snapshot.to_act != self.player:
            raise pyspiel.SpielError(f"{self.name} is player {self.player}, and it is not its turn")
        return snapshot
