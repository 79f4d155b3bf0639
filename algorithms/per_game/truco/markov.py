"""The bot `truco_markov`: how it bets, when it learns, and its file.

It follows Rossato, Silva and Assunção, "A Markovian model for the Game of Truco" (2020).
"""

import random

import numpy as np
import pyspiel

from skull_spiel.algorithms.bots.agent import CompiledAgent
from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.game_access.compiled_game import family_of
from skull_spiel.algorithms.per_game.truco.hands import BETTING_MODULES
from skull_spiel.algorithms.per_game.truco.knowledge import (
    MODULE_OF_CALL,
    TRUCO_CALLS,
    Knowledge,
    hands_played,
    last_card_wins,
    score,
)
from skull_spiel.algorithms.per_game.truco.modules import (
    HIGHEST_CHANCE,
    LOWEST_CHANCE,
    BettingModule,
    CardModule,
)
from skull_spiel.algorithms.storage import files
from skull_spiel.games.cards.sets import holds
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array, require_range
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.truco.bets import RAISES
from skull_spiel.games.truco.parameters import MAX_CARDS
from skull_spiel.games.truco.position import ACCEPT, ENVIDO, NO_CALL, REFUSE
from skull_spiel.system.atomic import PathLike

FORMAT = "truco_markov memory"
VERSION = 1
MAX_RADIUS = 1000


class TrucoMarkov(CompiledAgent):
    """The Truco paper's Markov agent, which learns from every hand."""

    name = "truco_markov"
    games = "truco for two players with three cards"
    learns = True

    def __init__(
        self,
        game: pyspiel.Game,
        player: int,
        seed: int,
        *,
        learn: bool = True,
        rate: float = 0.1,
        radius: int = 0,
        path: str = "",
    ) -> None:
        super().__init__(game, player, seed)
        if not 0 < rate < 1:
            raise ValueError(f"rate must be above 0 and below 1, not {rate}")
        require_range("radius", radius, 0, MAX_RADIUS)
        self.learns, self._rate, self._radius = learn, rate, radius
        self._rng = random.Random(seed)
        self._bets = {name: BettingModule(name) for name in BETTING_MODULES}
        self._cards = CardModule()
        self.restart()
        if path:
            self._load(path)

    @classmethod
    def fits(cls, game: pyspiel.Game) -> bool:
        if family_of(game) != "truco":
            return False
        return game.num_players() == 2 and compiled_game.parameters_of(game).cards == MAX_CARDS

    @property
    def matrices(self) -> dict[str, Array]:
        """All that it has learned, by module. These are the arrays in use, not copies."""
        bets = {name: module.matrix for name, module in self._bets.items()}
        return {**bets, "play_card": self._cards.matrix}

    def save(self, path: PathLike) -> None:
        """Writes what it has learned, for the option `path`."""
        files.save(path, FORMAT, VERSION, self.game, self.matrices, compress=True)

    def restart(self) -> None:
        # The match as far as it has been followed, and whether each bet of this hand was won.
        self._followed: Snapshot | None = None
        self._won: dict[str, bool] = {}

    def choose(self, state: pyspiel.State) -> int:
        snapshot = self.snapshot(state)
        if not self.learns:
            return self._decide(snapshot)
        self._catch_up(snapshot)
        action = self._decide(snapshot)
        # Nobody tells a bot of its own move, which may be the last of the match.
        self._follow(action)
        return action

    def choose_with_policy(self, state: pyspiel.State) -> tuple[dict[int, float], int]:
        snapshot = self.snapshot(state)
        if self.learns:
            self._catch_up(snapshot)
        return self._policy(snapshot), self.choose(state)

    def inform_action(self, state: pyspiel.State, player: int, action: int) -> None:
        if self.learns and player not in (CHANCE, self.player):
            snapshot = self.snapshot(state)
            if not snapshot.is_legal(action):
                raise pyspiel.SpielError(
                    f"{self.name} was told of the illegal action {action}; "
                    "inform_action takes the state before the move"
                )
            self._catch_up(snapshot)
            self._follow(action)

    def _decide(self, snapshot: Snapshot) -> int:
        known, legal = Knowledge.of(snapshot, self.player), snapshot.legal_actions()
        if ENVIDO in legal and self._draw(self._bets["envido"].chance(known)):
            return ENVIDO
        wins = last_card_wins(snapshot, self.player, known)
        if known.pending != NO_CALL:
            return self._answer(known, legal, wins)
        for call in TRUCO_CALLS:
            if call in legal and (wins or self._draw(self._bets["truco"].chance(known))):
                return call
        return self._cards.choose(known, self._rng)

    def _answer(self, known: Knowledge, legal: list[int], wins: bool | None) -> int:
        chance = self._chance_to_accept(known, wins)
        if not self._draw(chance):
            return REFUSE
        raises = _raises(known, legal)
        return raises[0] if raises and self._draw(chance**2) else ACCEPT

    def _policy(self, snapshot: Snapshot) -> dict[int, float]:
        """The probabilities by which `_decide` draws."""
        known, legal = Knowledge.of(snapshot, self.player), snapshot.legal_actions()
        wins = last_card_wins(snapshot, self.player, known)
        if known.pending != NO_CALL:
            chance = self._chance_to_accept(known, wins)
            policy = {ACCEPT: chance, REFUSE: 1 - chance}
            for call in _raises(known, legal)[:1]:
                policy |= {ACCEPT: chance - chance**3, call: chance**3}
        else:
            policy = self._cards.chances(known)
            for call in set(TRUCO_CALLS) & set(legal):
                policy = _first(call, 1.0 if wins else self._bets["truco"].chance(known), policy)
        if ENVIDO in legal:
            policy = _first(ENVIDO, self._bets["envido"].chance(known), policy)
        return policy

    def _chance_to_accept(self, known: Knowledge, wins: bool | None) -> float:
        module = self._bets[MODULE_OF_CALL[known.pending]]
        return module.chance(known) if wins is None else float(wins)

    def _draw(self, chance: float) -> bool:
        return self._rng.random() < chance

    def _catch_up(self, snapshot: Snapshot) -> None:
        """Follows the moves that nobody told it of, or starts afresh in another match."""
        history = snapshot.history.tolist()
        followed = None if self._followed is None else self._followed.history.tolist()
        if followed is None or history[: len(followed)] != followed:
            self._followed, self._won = snapshot, {}
            return
        for action in history[len(followed) :]:
            self._follow(action)

    def _follow(self, action: int) -> None:
        """No move settles two disputes, so the score shows who won."""
        before = self._followed
        assert before is not None
        after = self._followed = before.child(action)
        if before.to_act == CHANCE or score(after) == score(before):
            return
        won = score(after)[self.player] > score(before)[self.player]
        known = Knowledge.of(before, self.player).with_move(action, before.to_act == self.player)
        hand_is_decided = hands_played(after) > hands_played(before)
        if hand_is_decided:
            self._cards.learn(known, self._change(won))
            if known.truco_was_called:
                self._won["truco"] = won
        else:
            self._won[MODULE_OF_CALL[known.pending]] = won
        if hand_is_decided or after.to_act == GAME_OVER:
            for name, bet_was_won in self._won.items():
                self._bets[name].learn(known, self._change(bet_was_won), self._radius)
            self._won = {}

    def _change(self, won: bool) -> float:
        return self._rate if won else -self._rate

    def _load(self, path: str) -> None:
        for name, matrix in files.read_once((path, FORMAT), lambda: self._read(path)).items():
            self.matrices[name][:] = matrix

    def _read(self, path: str) -> dict[str, Array]:
        """The states are those of the whole deck, so any game's file suits any other."""
        saved, matrices = files.Saved(path, {FORMAT: VERSION}), {}
        for name, own in self.matrices.items():
            matrix = matrices[name] = saved.array(name, np.float64, own.shape)
            saved.require(
                matrix.min() >= LOWEST_CHANCE and matrix.max() <= HIGHEST_CHANCE,
                f"{name} is not between {LOWEST_CHANCE} and {HIGHEST_CHANCE}",
            )
        return matrices


def _raises(known: Knowledge, legal: list[int]) -> list[int]:
    return [call for call in legal if holds(RAISES[known.pending], call)]


def _first(action: int, chance: float, otherwise: dict[int, float]) -> dict[int, float]:
    """The policy that takes the action with this chance, and otherwise follows another."""
    policy = {each: (1 - chance) * share for each, share in otherwise.items()}
    return policy | {action: chance + policy.get(action, 0.0)}
