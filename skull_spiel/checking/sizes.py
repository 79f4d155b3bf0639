"""Whether a game from outside keeps to the sizes in its definition, told in that one's words."""

import pyspiel

from skull_spiel.algorithms.game_access.compiled_game import snapshot_of
from skull_spiel.games.core import views
from skull_spiel.games.core.contract import CHANCE, new_record
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.tensors import TENSOR
from skull_spiel.games.core.words import NEWS


class WrongSizeError(Exception):
    """It ends a check, as any later fault may only follow from it."""


def require_declared_sizes(state: pyspiel.State, engine: Engine) -> None:
    definition, now = engine.definition, snapshot_of(state, engine)
    chance_moves = sum(move.player == CHANCE for move in state.full_history())
    counts = [
        (chance_moves, "chance moves", "max_chance_nodes"),
        (len(now.history) - chance_moves, "decisions", "max_decisions"),
    ]
    for player in range(definition.players):
        counts.append((len(now.words(player)), f"words told to player {player}", "max_words"))
        summary = new_record(NEWS)
        views.summarise(engine.record, now.position, player, summary)
        recent = len(now.words(player, perfect_recall=False)) - summary.count
        counts.append((recent, f"words told to player {player} in a chapter", "max_recent_words"))
    for count, things, field in counts:
        if count > getattr(definition, field):
            raise WrongSizeError(f"{count} {things}, but {field} is {getattr(definition, field)}")

    names = definition.names_for(now.to_act, len(now.history))
    if (highest := max(now.legal_actions(), default=-1)) >= len(names):
        field = "chance_names" if now.to_act == CHANCE else "action_names"
        raise WrongSizeError(f"the id {highest} is offered, but {field} has {len(names)} entries")
    for player in range(definition.players):
        tensor, size = new_record(TENSOR), engine.record.pieces_size
        try:
            definition.rules.write_tensor(now.fields, definition.tables, player, tensor)
        except Exception:
            # Through the engine it fails again, and names the line.
            now.tensor(player)
            raise
        if tensor.offset != size:
            raise WrongSizeError(
                f"write_tensor wrote {tensor.offset} entries, but pieces has {size}"
            )
