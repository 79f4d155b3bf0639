"""The Python backend: OpenSpiel subclasses over the same compiled rules."""

import itertools
import json
import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pyspiel

from skull_spiel.games.core import registry, snapshot
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Listing
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.core.words import ONLOOKER
from skull_spiel.openspiel import pickling
from skull_spiel.openspiel.game_types import game_type, tensor_shape, written
from skull_spiel.openspiel.memory_guard import STATES_APART, guard
from skull_spiel.openspiel.state_dicts import read_state

_SEED_BITS = 53
_states_made = itertools.count()


class PythonGame(pyspiel.Game):
    def __init__(self, listing: Listing, parameters: Any) -> None:
        self.engine = registry.engine_for(parameters)
        self.start = _Shared(Snapshot.after(self.engine))
        definition = self.engine.definition
        info = pyspiel.GameInfo(
            num_distinct_actions=len(definition.action_names),
            max_chance_outcomes=definition.chance_ids,
            num_players=definition.players,
            min_utility=definition.min_return,
            max_utility=definition.max_return,
            utility_sum=0.0,
            max_game_length=definition.max_decisions,
        )
        super().__init__(game_type(listing, definition), info, written(listing, parameters))

    def new_initial_state(self, facts: str | dict[str, Any] | None = None) -> "PythonState":
        """The start, or the state that `to_dict` or `to_json` described."""
        if facts is None:
            return PythonState(self)
        if not isinstance(facts, str | dict):
            raise pyspiel.SpielError("The Python backend reads a state from a dict or from JSON")
        text = facts if isinstance(facts, str) else json.dumps(facts, default=np.generic.item)
        return read_state(self, text)

    def state_after(self, actions: Iterable[int]) -> "PythonState":
        state = PythonState(self)
        for action in actions:
            state.apply_action(action)
        return state

    def deserialize_state(self, text: str) -> "PythonState":
        """Reads either backend's text, and never the pickle in it."""
        if text.startswith("history="):
            return self.state_after(map(int, re.findall(r":(\d+)", text.partition("\n")[0])))
        return self.state_after(map(int, text.split()))

    def max_chance_nodes_in_history(self) -> int:
        return self.engine.definition.max_chance_nodes

    def information_state_tensor_shape(self) -> list[int]:
        return tensor_shape(self.engine.pieces(perfect_recall=True))

    def observation_tensor_shape(self) -> list[int]:
        return tensor_shape(self.engine.pieces(perfect_recall=False))

    def action_to_string(self, player: int, action: int) -> str:
        return _action_name(self.engine, player, action, move_number=0)

    def make_py_observer(
        self, kind: Any = None, params: Any = None
    ) -> "PythonObserver | PrivateObserver | None":
        if isinstance(kind, dict):  # `make_observer(params)` passes them in the type's place
            kind, params = None, kind
        if params and params != {"name": "single_tensor"}:
            raise pyspiel.SpielError(
                "This game's observers take no parameters but name=single_tensor"
            )
        kind = kind or pyspiel.IIGObservationType(perfect_recall=False)
        wants_all_secrets = kind.private_info == pyspiel.PrivateInfoType.ALL_PLAYERS
        has_secrets = self.engine.definition.rules.resample is not None
        if has_secrets and wants_all_secrets:
            return None
        is_public = kind.private_info == pyspiel.PrivateInfoType.NONE
        if not kind.public_info:
            return PrivateObserver(kind.perfect_recall) if has_secrets and not is_public else None
        pieces = self.engine.pieces(kind.perfect_recall)
        if params:
            pieces = {
                "info_state" if kind.perfect_recall else "observation": tuple(tensor_shape(pieces))
            }
        return PythonObserver(pieces, kind.perfect_recall, is_public)

    def __reduce__(self) -> Any:
        return pickling.reduce_game(self)

    def __hash__(self) -> int:
        return hash(str(self))


class _Shared:
    """A state's one attribute. OpenSpiel deep-copies it to clone, and pickles it to serialise."""

    def __init__(self, now: Snapshot) -> None:
        self.now = now

    def __deepcopy__(self, memo: Any) -> "_Shared":
        return self

    def __reduce__(self) -> Any:
        """Only the format's version is stored: the history beside it says the rest."""
        return int, (pickling.FORMAT_VERSION,)


class PythonState(pyspiel.State):
    def __init__(self, game: PythonGame) -> None:
        super().__init__(game)
        self._shared: _Shared | int = game.start
        if next(_states_made) % STATES_APART == 0:  # a clone is made here too
            guard.check(lambda: game)

    @property
    def _now(self) -> Snapshot:
        if not isinstance(self._shared, _Shared):
            pickling.check_version(self._shared)
            self._shared = _Shared(self.get_game().state_after(self.history())._now)
        return self._shared.now

    def current_player(self) -> int:
        return self._now.to_act

    def is_terminal(self) -> bool:
        return self._now.to_act == GAME_OVER

    def is_chance_node(self) -> bool:
        return self._now.to_act == CHANCE

    def legal_actions(self, player: int | None = None) -> list[int]:
        now = self._now
        if player is None or player == now.to_act:
            return now.legal_actions()
        if player != CHANCE:
            _check_player(now.engine, player)
        return []

    def _legal_actions(self, player: int) -> list[int]:
        return self._now.legal_actions()

    def legal_actions_mask(self, player: int | None = None) -> list[int]:
        player = self.current_player() if player is None else player
        definition = self._now.engine.definition
        mask = [0] * (definition.chance_ids if player == CHANCE else len(definition.action_names))
        for action in self.legal_actions(player):
            mask[action] = 1
        return mask

    def chance_outcomes(self) -> list[tuple[int, float]]:
        if not self.is_chance_node():
            raise pyspiel.SpielError("Only a chance node has chance outcomes")
        return self._now.chance_outcomes()

    def apply_action(self, action: int) -> None:
        if action == pyspiel.INVALID_ACTION:  # OpenSpiel refuses it first, and less clearly
            raise self._refusal(action)
        super().apply_action(action)

    apply_action_with_legality_check = apply_action

    def _apply_action(self, action: int) -> None:
        now = self._now
        if not now.is_legal(action):
            raise self._refusal(action)
        self._shared = _Shared(now.child(action))

    def undo_action(self, player: int, action: int) -> None:
        raise pyspiel.SpielError(
            "undo_action needs the native backend, as OpenSpiel keeps a Python state's history "
            "out of reach. Keep a clone() from before the move, or use child()"
        )

    def _refusal(self, action: int) -> Exception:
        if self.is_terminal():
            return pyspiel.SpielError(f"Illegal action {action}: the game is over")
        legal = ", ".join(
            f"{each} ({self.action_to_string(each)})" for each in self.legal_actions()
        )
        return pyspiel.SpielError(f"Illegal action {action}; the legal actions are {legal}")

    def _action_to_string(self, player: int, action: int) -> str:
        return _action_name(self._now.engine, player, action, self.move_number())

    def returns(self) -> list[float]:
        return self._now.returns()

    def information_state_string(self, player: int | None = None) -> str:
        return self._now.text(self._viewer(player), perfect_recall=True)

    def observation_string(self, player: int | None = None) -> str:
        return self._now.text(self._viewer(player), perfect_recall=False)

    # OpenSpiel's own tensor methods share one buffer between threads.
    def information_state_tensor(self, player: int | None = None) -> list[float]:
        guard.check(self.get_game)
        return self._now.tensor(self._viewer(player), perfect_recall=True).tolist()

    def observation_tensor(self, player: int | None = None) -> list[float]:
        guard.check(self.get_game)
        return self._now.tensor(self._viewer(player), perfect_recall=False).tolist()

    def _viewer(self, player: int | None) -> int:
        player = self.current_player() if player is None else player
        _check_player(self._now.engine, player)
        return int(player)

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "PythonState":
        player = self._viewer(player)
        if self._now.engine.definition.rules.resample is None:
            return self.clone()
        if self.is_chance_node():
            raise pyspiel.SpielError("Cannot resample at a chance node")
        draw = sampler()
        if not 0 <= draw <= 1:
            raise pyspiel.SpielError("The sampler must give numbers from 0 to 1")
        history = self._now.resampled_history(player, int(draw * 2**_SEED_BITS))
        return self.get_game().state_after(history)

    def serialize(self) -> str:
        return "\n".join(map(str, self.history())) + "\n"

    def _moves(self) -> list[snapshot.Move]:
        return [(move.player, move.action) for move in self.full_history()]

    def _to_struct(self) -> dict[str, Any]:
        return snapshot.as_dict(self._now.engine, self._now.position, self._moves())

    def __str__(self) -> str:
        return snapshot.describe(self._now.engine, self._now.position, self._moves())

    def __reduce__(self) -> Any:
        return pickling.reduce_state(self)


class PythonObserver:
    def __init__(
        self, pieces: Mapping[str, tuple[int, ...]], perfect_recall: bool, is_public: bool
    ) -> None:
        self._perfect_recall, self._is_public = perfect_recall, is_public
        ends = np.cumsum([math.prod(shape) for shape in pieces.values()])
        self.tensor = np.zeros(ends[-1], np.float32)
        self.dict = {
            name: part.reshape(shape)
            for (name, shape), part in zip(
                pieces.items(), np.split(self.tensor, ends[:-1]), strict=True
            )
        }

    def set_from(self, state: PythonState, player: int) -> None:
        guard.check(state.get_game)
        self.tensor[:] = state._now.tensor(self._viewer(state, player), self._perfect_recall)

    def string_from(self, state: PythonState, player: int) -> str:
        return state._now.text(self._viewer(state, player), self._perfect_recall)

    def _viewer(self, state: PythonState, player: int) -> int:
        return ONLOOKER if self._is_public else state._viewer(player)


class PrivateObserver(NamedTuple):
    """The words of a player's view that the public one lacks."""

    perfect_recall: bool
    tensor: None = None

    def string_from(self, state: PythonState, player: int) -> str:
        own, known = (
            state._now.text(each, self.perfect_recall).split()
            for each in (state._viewer(player), ONLOOKER)
        )
        for word in known:
            if word in own:
                own.remove(word)
        return " ".join(own)


def _check_player(engine: Engine, player: int) -> None:
    players = engine.definition.players
    if not 0 <= player < players:
        raise pyspiel.SpielError(f"Bad player {player}: need player >= 0 and player < {players}")


def _action_name(engine: Engine, player: int, action: int, move_number: int) -> str:
    if player != CHANCE:
        _check_player(engine, player)
    names = engine.definition.names_for(player, move_number)
    if not 0 <= action < len(names):
        raise pyspiel.SpielError(f"No action has the id {action}")
    return names[action]
