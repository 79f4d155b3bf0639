"""The native backend: hands a game's compiled rules to the C++ bridge."""

import ctypes
import functools
import json
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pyspiel

from skull_spiel.games.core import registry, snapshot
from skull_spiel.games.core.contract import Listing, Record
from skull_spiel.games.core.engine import Engine
from skull_spiel.openspiel.bridge_build import load_bridge
from skull_spiel.openspiel.game_types import game_type, tensor_shape
from skull_spiel.openspiel.native_calls import compile_calls

PRIVATE_NAME = "skull_spiel_bridge"

_LONGS = ctypes.POINTER(ctypes.c_int64)
_Describe = ctypes.CFUNCTYPE(
    ctypes.c_int, ctypes.c_char_p, _LONGS, _LONGS, ctypes.c_int64, ctypes.c_int, ctypes.c_void_p
)


class Bridge:
    """The loaded bridge. There is one in a process, and it keeps alive what C++ points to."""

    def __init__(self) -> None:
        self._library = load_bridge()
        self._library.skull_spiel_reply.argtypes = ctypes.c_void_p, ctypes.c_char_p
        self._calls = compile_calls()
        self._callback = _Describe(self._describe)
        python = ctypes.pythonapi
        borrowed = (
            self._callback,
            python.PyGILState_Check,
            python.PyErr_CheckSignals,
            python.PyErr_Clear,
        )
        host = [call.address for call in self._calls]
        host += [ctypes.cast(function, ctypes.c_void_p).value for function in borrowed]
        listing = next(iter(registry.listings().values()))
        private = replace(listing, name=PRIVATE_NAME, long_name="Private to skull_spiel")
        self._library.skull_spiel_connect(
            (ctypes.c_void_p * len(host))(*host),
            game_type(private, loadable=False).__getstate__().encode(),
        )

    def load(self, listing: Listing, parameters: Any) -> pyspiel.Game:
        engine = registry.engine_for(parameters)
        self._library.skull_spiel_prepare(_description(listing, parameters, engine))
        return pyspiel.load_game(PRIVATE_NAME)

    def _describe(
        self, game: bytes, position: Any, moves: Any, move_count: int, as_json: int, answer: int
    ) -> bool:
        try:
            engine = _engine_named(game)
            fields = np.array(position[: engine.record.position_size], np.int64)
            flat = moves[: 2 * move_count] if move_count else []
            pairs = zip(flat[::2], flat[1::2], strict=True)
            if as_json:
                text = json.dumps(snapshot.as_dict(engine, fields, pairs))
            else:
                text = snapshot.describe(engine, fields, pairs)
            succeeded = True
        except BaseException as error:  # ctypes would swallow it
            text = "Interrupted" if isinstance(error, KeyboardInterrupt) else repr(error)
            succeeded = False
        self._library.skull_spiel_reply(answer, text.encode())
        return succeeded


@functools.lru_cache(maxsize=16)
def _engine_named(game: bytes) -> Engine:
    values = pyspiel.game_parameters_from_string(game.decode())
    return registry.engine_for(registry.read_parameters(values.pop("name"), values))


@functools.lru_cache(maxsize=16)
def _description(listing: Listing, parameters: Any, engine: Engine) -> bytes:
    """What `BridgeGame` is made from. Unpickling a state loads its game, so this is cached."""
    definition = engine.definition
    description = {
        "type": game_type(listing, definition).__getstate__(),
        "parameters": asdict(parameters),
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
    return json.dumps(description).encode()


def _memory(record: Record) -> dict[str, int]:
    memory = np.frombuffer(record, np.uint8)
    return {"address": memory.ctypes.data, "size": memory.size}


def _layout(engine: Engine, perfect_recall: bool) -> dict[str, Any]:
    pieces = engine.pieces(perfect_recall)
    return {"pieces": list(pieces.items()), "shape": tensor_shape(pieces)}
