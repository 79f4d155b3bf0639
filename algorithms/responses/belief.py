"""What a learned response remembers of earlier chapters: a belief about the others' secrets.

Once a chapter, its old belief and the words heard since are its evidence. In practice games it is
told the others' summaries, and keeps the mean of a few bits of their hash for that evidence. Those
means, rounded, are its new belief. In a game that is scored it is told nothing, and looks them up.
"""

import numpy as np

from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND, Table, find, find_or_add, has_room
from skull_spiel.algorithms.runtime.keys import extend, seal
from skull_spiel.games.core import dispatch, views
from skull_spiel.games.core.contract import Array, Record, record_type
from skull_spiel.games.core.words import CHAPTER_MARK, NEWS, hears, word_of
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import scratch

# The evidence's cells hold a mean for each bit, and then the count of its games.
BITS = 7
LEVELS = 6
# Evidence that was met less often gives no belief.
LEAST_GAMES = 4

# As of this point in the log.
BELIEF = record_type(key=np.int64, log_end=np.int64)


@compiled
def update_belief(
    engine: Record, position: Array, log: Array, table: Table, belief: Record, learns: bool
) -> None:
    if CHAPTER_MARK not in log[max(belief.log_end, 1) :]:
        return
    player, cells = dispatch.to_act(position), BITS + 1
    evidence = _with_summary(belief.key, engine, position, player)
    for entry in log[belief.log_end :]:
        if hears(player, entry):
            evidence = extend(evidence, word_of(entry))
    evidence = seal(evidence, player)
    adds = learns and has_room(table, 1, cells)
    start = find_or_add(table, evidence, cells // 2) if adds else find(table, evidence)
    belief.key, belief.log_end = 0, len(log)
    if start == NOT_FOUND:
        return
    means = table.cells[start : start + cells]
    if means[BITS] >= LEAST_GAMES:
        for bit in range(BITS):
            belief.key = extend(belief.key, 1 + int(means[bit] * LEVELS + 0.5))
    if learns:
        secrets = 0
        for other in range(engine.players):
            if other != player:
                secrets = _with_summary(secrets, engine, position, other)
        means[BITS] += 1
        for bit in range(BITS):
            means[bit] += ((secrets >> bit & 1) - means[bit]) / means[BITS]


@compiled
def _with_summary(key: int, engine: Record, position: Array, player: int) -> int:
    summary = scratch(NEWS)
    views.summarise(engine, position, player, summary)
    for word in summary.entries[: summary.count]:
        key = extend(key, word + 1)
    return key
