"""Recorded playthroughs, which pin action ids and strings.

To record one after a deliberate change: python -m tests.playthrough GAME
"""

import hashlib
import sys

import numpy as np
import pyspiel

import skull_spiel  # noqa: F401  (registers the games)
from tests.support import ROOT, random_states

FOLDER = ROOT / "tests" / "games" / "playthroughs"
SEED = 1
# Whole views are written out this many times; the rest are pinned by a checksum.
SNAPSHOTS = 4


def views_checksum(states):
    checksum = hashlib.sha256()
    for state in states:
        checksum.update(
            f"{state} {state.to_json()} {state.legal_actions()} {state.returns()}".encode()
        )
        player = state.move_number() % state.num_players()
        checksum.update(state.information_state_string(player).encode())
        checksum.update(state.observation_string(player).encode())
        checksum.update(np.array(state.information_state_tensor(player), np.float32).tobytes())
        checksum.update(np.array(state.observation_tensor(player), np.float32).tobytes())
    return checksum.hexdigest()


def playthrough(name):
    game = pyspiel.load_game(name)
    states = list(random_states(game, SEED))
    names = [game.action_to_string(0, action) for action in range(game.num_distinct_actions())]
    lines = [
        str(game),
        f"actions: {len(names)}, sha256 {hashlib.sha256(str(names).encode()).hexdigest()}",
        f"tensors: {game.information_state_tensor_shape()} {game.observation_tensor_shape()}",
    ]
    decisions = [index for index, state in enumerate(states) if state.is_player_node()]
    snapshots = decisions[:: -(-len(decisions) // SNAPSHOTS)]
    for index, action in enumerate(states[-1].history()):
        state, player = states[index], states[index].current_player()
        if index in snapshots:
            lines += ["", str(state).rpartition("\nHistory:")[0]]
            lines += [f"knows: {state.information_state_string()}"]
            lines += [f"sees: {state.observation_string()}", ""]
        legal = f" of {state.legal_actions()}" if player >= 0 else ""
        legal = legal if len(legal) < 80 else f" of {len(state.legal_actions())} actions"
        mover = f"player {player}" if player >= 0 else "chance"
        lines.append(f"{mover}: {state.action_to_string(action)} = {action}{legal}")
    lines += ["", str(states[-1]).rpartition("\nHistory:")[0], f"returns: {states[-1].returns()}"]
    lines.append(f"views: sha256 {views_checksum(states[:: 1 + len(states) // 60])}")
    return "\n".join(line.rstrip() for line in "\n".join(lines).splitlines()) + "\n"


if __name__ == "__main__":
    for name in sys.argv[1:]:
        (FOLDER / f"{name}.txt").write_text(playthrough(name), encoding="utf-8")
