"""The actions that a search chooses among."""

from skull_spiel.games.core.snapshot import Snapshot


def sensible_actions(snapshot: Snapshot) -> list[int]:
    """All but the needless ones, such as a fold, which noise would often rank first."""
    definition = snapshot.engine.definition
    guide = definition.guide
    needless = guide.needless(snapshot.fields, definition.tables) if guide else ()
    return [action for action in snapshot.legal_actions() if action not in needless]
