"""The native backend: hands a game's compiled rules to the C++ bridge."""

import ctypes
import functools
import itertools
import json
from collections.abc import Callable
from ctypes import c_char_p, c_int, c_int64, c_void_p
from dataclasses import replace
from typing import Any

import numpy as np
import pyspiel

from skull_spiel.games.core import registry, snapshot
from skull_spiel.games.core.contract import Listing, Record
from skull_spiel.games.core.engine import ENGINE, Engine
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.words import NEWS, ONLOOKER
from skull_spiel.openspiel.bridge_build import BuildError
from skull_spiel.openspiel.game_types import game_type, tensor_shape, written
from skull_spiel.openspiel.memory_guard import guard
from skull_spiel.openspiel.state_dicts import read_state

PRIVATE_NAME = "skull_spiel_bridge"

_LONGS = ctypes.POINTER(ctypes.c_int64)
_Describe = ctypes.CFUNCTYPE(c_int, c_int64, _LONGS, _LONGS, c_int64, c_int, c_void_p)
_ReadState = ctypes.CFUNCTYPE(c_int, c_char_p, c_char_p, c_void_p)
_CheckMemory = ctypes.CFUNCTYPE(c_int, c_char_p, c_void_p)

# The parameters of each game loaded so far. The bridge knows a game by its handle.
_handles: dict[Any, int] = {}
_parameters: dict[int, Any] = {}
_numbers = itertools.count()


class Bridge:
    """The loaded bridge. There is one in a process, and it keeps alive what C++ points to."""

    def __init__(self, library: ctypes.CDLL, calls: list[Any]) -> None:
        self._library, self._calls = library, calls
        library.skull_spiel_reply.argtypes = c_void_p, c_char_p
        self._callbacks = (
            _Describe(self._describe),
            _ReadState(self._read_state),
            _CheckMemory(self._check_memory),
        )
        addresses = [call.address for call in calls]
        addresses += [ctypes.cast(function, c_void_p).value for function in self._callbacks]
        host = (c_void_p * len(addresses))(*addresses)
        _require_same_layout(library, ctypes.sizeof(host))
        listing = next(iter(registry.listings().values()))
        private = replace(listing, name=PRIVATE_NAME, long_name="Private to skull_spiel")
        library.skull_spiel_connect(host, game_type(private).__getstate__().encode())

    def load(self, listing: Listing, parameters: Any) -> pyspiel.Game:
        engine = registry.engine_for(parameters)
        self._library.skull_spiel_prepare(_description(listing, parameters, engine))
        return pyspiel.load_game(PRIVATE_NAME)

    def _describe(
        self, handle: int, position: Any, moves: Any, move_count: int, as_json: int, answer: int
    ) -> bool:
        def text() -> str:
            engine = registry.engine_for(_parameters[handle])
            fields = np.array(position[: engine.record.position_size], np.int64)
            flat = moves[: 2 * move_count] if move_count else []
            pairs = zip(flat[::2], flat[1::2], strict=True)
            if as_json:
                return json.dumps(snapshot.as_dict(engine, fields, pairs))
            return snapshot.describe(engine, fields, pairs)

        return self._reply(answer, text)

    def _read_state(self, game: bytes, facts: bytes, answer: int) -> bool:
        def history() -> str:
            state = read_state(pyspiel.load_game(game.decode()), facts.decode())
            return state.serialize()

        return self._reply(answer, history)

    def _check_memory(self, game: bytes, answer: int) -> bool:
        def check() -> str:
            guard.check(lambda: pyspiel.load_game(game.decode()))
            return "enough"

        return self._reply(answer, check)

    def _reply(self, answer: int, work: Callable[[], str]) -> bool:
        try:
            text, succeeded = work(), True
        except KeyboardInterrupt:  # ctypes would swallow it
            text, succeeded = "", False
        except BaseException as error:
            text = str(error) if isinstance(error, pyspiel.SpielError) else repr(error)
            succeeded = False
        self._library.skull_spiel_reply(answer, text.encode())
        return succeeded


def _require_same_layout(library: ctypes.CDLL, host_size: int) -> None:
    """In the order of `skull_spiel_layout`."""
    ours = {
        "the size of Options": OPTIONS.itemsize,
        "the size of News": NEWS.itemsize,
        "the size of Engine": dict(ENGINE.fields or {})["summarise"][1],
        "the size of Host": host_size,
        "the onlooker's seat": ONLOOKER,
    }
    theirs = (c_int64 * len(ours)).in_dll(library, "skull_spiel_layout")
    for (name, value), other in zip(ours.items(), theirs, strict=True):
        if value != other:
            raise BuildError(f"{name} is {other} in bridge.cc, and {value} in Python")


@functools.lru_cache(maxsize=16)
def _description(listing: Listing, parameters: Any, engine: Engine) -> bytes:
    """What `BridgeGame` is made from. Unpickling a state loads its game, so this is cached."""
    definition = engine.definition
    handle = _handles.setdefault(parameters, next(_numbers))
    _parameters[handle] = parameters
    description = {
        "handle": handle,
        "type": game_type(listing, definition).__getstate__(),
        "parameters": written(listing, parameters),
        "engine": _memory(engine.record),
        "tables": _memory(definition.tables),
        "position_size": int(engine.record.position_size),
        "words": [engine.words.get(number, "") for number in range(max(engine.words) + 1)],
        "action_names": list(definition.action_names),
        "chance_names": list(definition.chance_names),
        "deal_names": list(definition.deal_names),
        "deal_length": definition.deal_length,
        "information_state": _layout(engine, perfect_recall=True),
        "observation": _layout(engine, perfect_recall=False),
        "players": definition.players,
        "max_decisions": definition.max_decisions,
        "max_chance_nodes": definition.max_chance_nodes,
        "min_return": definition.min_return,
        "max_return": definition.max_return,
    }
    # A definition's numbers may be NumPy's.
    return json.dumps(description, default=np.generic.item).encode()


def _memory(record: Record) -> dict[str, int]:
    memory = np.frombuffer(record, np.uint8)
    return {"address": memory.ctypes.data, "size": memory.size}


def _layout(engine: Engine, perfect_recall: bool) -> dict[str, Any]:
    pieces = engine.pieces(perfect_recall)
    return {"pieces": list(pieces.items()), "shape": tensor_shape(pieces)}
