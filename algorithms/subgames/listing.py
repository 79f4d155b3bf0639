"""Lists the histories that an onlooker cannot tell from one state.

It keeps the children that would have looked the same, and stops at the first moment that does. So
a play that takes several secret steps starts again.
"""

import functools
from collections.abc import Callable

import pyspiel
from open_spiel.python.observation import make_observation

from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.game_access.traversal import line_of
from skull_spiel.algorithms.reporting.progress import Progress
from skull_spiel.algorithms.trees.building import TooLargeError
from skull_spiel.algorithms.trees.enumerator import (
    Branches,
    CompiledEnumerator,
    Enumerator,
    Evidence,
    Nodes,
    StateEnumerator,
    joined,
)
from skull_spiel.algorithms.trees.size import roughly
from skull_spiel.games.core.contract import CHANCE
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.core.words import CHAPTER_MARK, MAX_PLAYERS, ONLOOKER

MAX_ROOTS = 2_000_000
# The most histories on the way to them, and the paths that estimate both: in our games, in others.
MAX_TRIED, PATHS = {True: 300_000_000, False: 10_000_000}, {True: 100_000, False: 10_000}
# An estimate may be this far too high.
ESTIMATE_SLACK = 1.5


def list_roots(state: pyspiel.State, branches: Branches) -> tuple[list[int], Nodes]:
    """Their common prefix, and the roots. `branches` weighs the moves of other people's games."""
    if engine := compiled_game.engine_if_ours(game := state.get_game()):
        line = line_to(state, engine)
        roots = CompiledEnumerator(
            engine, line[0].position[None], evidence_of(line, 0, len(line) - 1)
        )
        return line[0].history.tolist(), listed(game, roots)
    prefix, enumerator = _by_observer(state, branches)
    return prefix, listed(game, enumerator)


def listed(game: pyspiel.Game, enumerator: Enumerator) -> Nodes:
    """What it seeks. If that takes more than a moment, an estimate may refuse it first."""
    is_compiled = isinstance(enumerator, CompiledEnumerator)
    limit, estimate, tried = MAX_TRIED[is_compiled], 0, 0

    def require(roots: int, histories: int, slack: float = 1) -> None:
        if roots > slack * MAX_ROOTS or histories > slack * limit:
            what, count, most = (
                ("roots", estimate, MAX_ROOTS)
                if roots > MAX_ROOTS
                else ("histories on the way to its roots", tried, limit)
            )
            raise TooLargeError(
                f"this subgame of {short_name(game)} has an estimated "
                f"{roughly(max(count, most + 1))} {what}, and the limit is {most:,}. "
                "Take a later state, or use analyse(state)"
            )

    found, count = list[Nodes](), 0
    with Progress("listing roots", unit="histories") as bar:
        for met, roots in enumerator.walk():
            found += [roots] * bool(len(roots.heard) or not found)
            bar.update(met)
            if not tried and bar.done > PATHS[is_compiled]:
                tried, estimate = enumerator.estimate(PATHS[is_compiled])
                require(estimate, tried, ESTIMATE_SLACK)
            require(count := count + len(roots.heard), bar.done)
    return joined(found)


def line_to(state: pyspiel.State, engine: Engine) -> list[Snapshot]:
    """Each step to the state, from the last at which nothing was hidden."""
    line = [Snapshot.after(engine)]
    for action in state.history():
        after = line[-1].child(action)
        is_new = CHAPTER_MARK in after.log[len(line[-1].log) :]
        line = (
            [after] if is_new and not engine.definition.secrets_outlive_chapters else [*line, after]
        )
    return line


def evidence_of(line: list[Snapshot], first: int, last: int) -> Evidence:
    """What an onlooker learns between these steps. The cards shown later limit the deal too."""
    deal_length = next((step for step, each in enumerate(line) if each.to_act != CHANCE), 0)
    return Evidence(
        listener=ONLOOKER,
        words=line[last].words(ONLOOKER)[len(line[first].words(ONLOOKER)) :],
        movers=(CHANCE if line[last].to_act == CHANCE else 0, MAX_PLAYERS),
        deal_length=0 if first else deal_length,
        dealt=line[deal_length].position,
        now=line[-1].position,
    )


def public_string_in(game: pyspiel.Game) -> Callable[[pyspiel.State], str]:
    if compiled_game.hides_nothing(game):
        return pyspiel.State.history_str
    kind = pyspiel.IIGObservationType(
        perfect_recall=True, private_info=pyspiel.PrivateInfoType.NONE
    )
    try:
        return functools.partial(make_observation(game, kind).string_from, player=0)
    except (pyspiel.SpielError, AttributeError):  # it may be None
        raise ValueError(
            f"{short_name(game)} has no public observer, which a subgame needs"
        ) from None


def _by_observer(state: pyspiel.State, branches: Branches) -> tuple[list[int], Enumerator]:
    game = state.get_game()
    if compiled_game.hides_nothing(game):
        return state.history(), StateEnumerator(state.clone(), is_sought=lambda each: True)
    in_public = public_string_in(game)
    passed, last = set(map(in_public, line_of(game, state.history()))), in_public(state)
    return [], StateEnumerator(
        game.new_initial_state(),
        branches,
        is_sought=lambda each: (
            in_public(each) == last and (state.is_chance_node() or each.is_player_node())
        ),
        fits=lambda each: not each.is_terminal() and in_public(each) in passed,
    )
