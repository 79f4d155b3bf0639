"""Plays a game of one move through a new build of the bridge: bridge_trial.py LIBRARY PATH...

A mismatch with OpenSpiel's own build shows as a crash, so this runs in a process of its own. It
imports nothing of ours, which would take seconds.
"""

import ctypes
import json
import sys

_Words = ctypes.POINTER(ctypes.c_int64)
_Rule = ctypes.CFUNCTYPE(ctypes.c_int64, _Words, ctypes.c_void_p, ctypes.c_void_p)
_GAME_OVER, _HOST_BYTES = -4, 1024


def _agree(*unused: object) -> int:
    return 1


def _offer_one(position: object, tables: int, options: int) -> int:
    (ctypes.c_int64 * 2).from_address(options)[:] = [1, 0]  # the count, and the action
    return 0


def _end(position: list[int], *unused: object) -> int:
    position[0] = _GAME_OVER
    return 0


def main(library_path: str) -> None:
    import pyspiel

    ctypes.CDLL(
        pyspiel.__file__, ctypes.RTLD_GLOBAL if sys.platform == "darwin" else ctypes.RTLD_LOCAL
    )
    library = ctypes.CDLL(library_path)
    kind = pyspiel.load_game("kuhn_poker").get_type().__getstate__()
    library.skull_spiel_connect(ctypes.create_string_buffer(_HOST_BYTES), kind.encode())
    # As in the bridge's `Engine`: tables, start, the two listings, is_legal, apply and returns.
    rules = list(map(_Rule, (_agree, _agree, _offer_one, _offer_one, _agree, _end, _agree)))
    engine = (_Rule * len(rules))(*rules)
    block = {"address": ctypes.addressof(engine), "size": ctypes.sizeof(engine)}
    layout = {"pieces": [], "shape": [1]}
    description = {
        **dict.fromkeys(
            ("handle", "deal_length", "max_chance_nodes", "min_return", "max_return"), 0
        ),
        **{name: ["move"] for name in ("words", "action_names", "chance_names", "deal_names")},
        "type": kind,
        "parameters": {},
        "engine": block,
        "tables": block,
        "position_size": 1,
        "players": 2,
        "max_decisions": 1,
        "information_state": layout,
        "observation": layout,
    }
    library.skull_spiel_prepare(json.dumps(description).encode())
    start = pyspiel.load_game("kuhn_poker").new_initial_state()
    end = start.child(0)
    if (start.legal_actions(), end.history(), end.is_terminal(), end.returns()) != (
        [0],
        [0],
        True,
        [0, 0],
    ):
        sys.exit("error: a move through the bridge went wrong")


if __name__ == "__main__":
    sys.path[:] = sys.argv[2:]
    main(sys.argv[1])
