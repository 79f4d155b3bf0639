"""A subgame's states and observers, which pass each question on to the whole game's."""

from typing import Any, NamedTuple

import numpy as np
import pyspiel

from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.game_access.parts import ENTER, OPT_OUT
from skull_spiel.games.core.contract import CHANCE, GAME_OVER
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.core.words import CHAPTER_MARK

_ANSWERS = {ENTER: "enter", OPT_OUT: "opt out"}
# It ends a player's information state while the offer is open.
OFFER = " enter?"


class _Node(NamedTuple):
    """It never changes, so clones share it."""

    mover: int = CHANCE
    root: int = 0
    inner: pyspiel.State | None = None
    is_offer: bool = False
    # In one of our games that ends at its leaves, this shows where a chapter begins.
    snapshot: Snapshot | None = None

    def __deepcopy__(self, memo: object) -> "_Node":
        return self


class SubgameState(pyspiel.State):
    def __init__(self, game: pyspiel.Game) -> None:
        super().__init__(game)
        self._node = _Node()

    @property
    def inner(self) -> pyspiel.State:
        return self._node.inner

    @property
    def is_offer(self) -> bool:
        return self._node.is_offer

    def current_player(self) -> int:
        return self._node.mover

    def is_terminal(self) -> bool:
        return self._node.mover == GAME_OVER

    def _legal_actions(self, player: int) -> list[int]:
        return list(_ANSWERS) if self.is_offer else self.inner.legal_actions()

    def chance_outcomes(self) -> list[tuple[int, float]]:
        if self.inner is None:
            return list(enumerate(self.get_game().forest.roots.chances.tolist()))
        return self.inner.chance_outcomes()

    def _apply_action(self, action: int) -> None:
        node, game = self._node, self.get_game()
        forest = game.forest
        if action not in (range(len(forest.roots)) if node.inner is None else self.legal_actions()):
            raise pyspiel.SpielError(f"Illegal action {action} after {self.history()}")
        if node.inner is None:
            inner, is_offer = forest.roots.state(action), forest.offered is not None
            has_chapters = forest.leaf_value and game.is_compiled
            snapshot = compiled_game.snapshot_of(inner) if has_chapters else None
            mover = forest.offered if is_offer else inner.current_player()
            self._node = _Node(mover, action, inner, is_offer, snapshot)
        elif node.is_offer:
            mover = node.inner.current_player() if action == ENTER else GAME_OVER
            self._node = node._replace(mover=mover, is_offer=action == OPT_OUT)
        else:
            inner = node.inner.child(action)
            snapshot = node.snapshot and node.snapshot.child(action)
            if snapshot and node.snapshot:
                is_leaf = CHAPTER_MARK in snapshot.log[len(node.snapshot.log) :]
            else:
                is_leaf = forest.leaf_value and inner.is_chance_node() and node.mover != CHANCE
            mover = GAME_OVER if is_leaf else inner.current_player()
            self._node = _Node(mover, node.root, inner, False, snapshot)

    def _action_to_string(self, player: int, action: int) -> str:
        if self.inner is None and player == CHANCE:
            return f"root {action}"
        if self.is_offer:
            return _ANSWERS[action]
        return (self.inner or self.get_game().whole).action_to_string(player, action)

    def returns(self) -> list[float]:
        game = self.get_game()
        if not self.is_terminal():
            return [0.0] * game.num_players()
        if self.is_offer:
            return game.opt_out_returns[:, self._node.root].tolist()
        return (
            self.inner.returns()
            if self.inner.is_terminal()
            else game.forest.leaf_returns([self.inner.clone()])[0].tolist()
        )

    def __str__(self) -> str:
        if self.inner is None:
            return "Chance picks a root"
        offer = "\nOpted out" if self.is_terminal() else f"\n{OFFER.strip()}"
        return f"{self.inner}{offer * self.is_offer}"

    def __reduce__(self) -> tuple[object, ...]:
        return self.get_game().state_after, (self.history(),)


class SubgameObserver:
    """Before chance has picked a root, nothing is seen. During an offer the tensor is negated."""

    def __init__(self, whole: Any) -> None:
        self._whole = whole
        self.tensor, self.dict = whole.tensor, whole.dict

    def set_from(self, state: SubgameState, player: int) -> None:
        if state.inner is None:
            self.tensor.fill(0)
            return
        self._whole.set_from(state.inner, player)
        if state.is_offer:
            np.negative(self.tensor, out=self.tensor)

    def string_from(self, state: SubgameState, player: int) -> str:
        if state.inner is None:
            return ""
        return self._whole.string_from(state.inner, player) + OFFER * state.is_offer
