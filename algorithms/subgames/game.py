"""A subgame as a `pyspiel.Game`, and the gadget of Burch, Johanson and Bowling (2014)."""

import random
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyspiel
from open_spiel.python.observation import make_observation

from skull_spiel.algorithms.arguments.checks import as_seat
from skull_spiel.algorithms.evaluation import best_response
from skull_spiel.algorithms.game_access.compiled_game import hides_nothing, is_ours
from skull_spiel.algorithms.game_access.game_identity import identity
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.game_access.parts import PartOfGame
from skull_spiel.algorithms.game_access.traversal import after
from skull_spiel.algorithms.policies.base import AnyPolicy, BatchedPolicy
from skull_spiel.algorithms.policies.foreign import as_policy
from skull_spiel.algorithms.policies.rows import Rows
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.runtime.keys import key_of
from skull_spiel.algorithms.subgames.forest import Forest, entering
from skull_spiel.algorithms.subgames.graft import GraftedPolicy
from skull_spiel.algorithms.subgames.state import OFFER, SubgameObserver, SubgameState
from skull_spiel.algorithms.trees.arrays import Found
from skull_spiel.algorithms.trees.building import whole_tree
from skull_spiel.algorithms.trees.compiled_walk import Visitor
from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.cache import digest

_ANSWERS, _DIGESTED_GAMES = 2, 200
_COPIED = (
    *("dynamics", "utility", "max_num_players", "min_num_players"),
    *("provides_information_state_string", "provides_information_state_tensor"),
    *("provides_observation_string", "provides_observation_tensor"),
)


@pickled_by_name
class Subgame(PartOfGame):
    """What `subgame` returns: a `pyspiel.Game`. A state's `.inner` is the whole game's state.

    Attributes:
        whole: The game that it is part of.
    """

    def __init__(self, forest: Forest, policy: BatchedPolicy, offers: Array | None = None) -> None:
        """`offers` has what opting out pays, for each information state of the player who may."""
        roots, whole, offered = forest.roots, forest.roots.game, forest.offered
        kind, kinds = whole.get_type(), pyspiel.GameType
        own = pyspiel.GameType(
            short_name=f"subgame_of_{kind.short_name}",
            long_name=f"A subgame of {kind.long_name}",
            chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC,
            information=kind.information,
            reward_model=kinds.RewardModel.TERMINAL,
            parameter_specification={},
            **{name: getattr(kind, name) for name in _COPIED},
        )
        info = pyspiel.GameInfo(
            num_distinct_actions=max(whole.num_distinct_actions(), _ANSWERS),
            max_chance_outcomes=max(whole.max_chance_outcomes(), len(roots)),
            num_players=whole.num_players(),
            min_utility=whole.min_utility(),
            max_utility=whole.max_utility(),
            utility_sum=whole.utility_sum(),
            max_game_length=whole.max_game_length() + 1,
        )
        super().__init__(own, info, {})
        self.whole, self.forest, self.is_compiled = whole, forest, is_ours(whole)
        self._policy, self._offers = policy, offers
        self.how_to_shorten = "a later state" + " or leaf_value" * (forest.leaf_value is None)
        strings = [] if offered is None else roots.strings(offered)
        self.offer_keys = np.array([key_of(each + OFFER, _ANSWERS) for each in strings], np.int64)
        # By player and root.
        self.opt_out_returns = np.zeros((whole.num_players(), len(roots)))
        if offers is not None and offered is not None:
            self.opt_out_returns[offered] = offers[roots.infostates[:, offered]]
            self.opt_out_returns[1 - offered] = -self.opt_out_returns[offered]

    def ranges(self, player: int) -> pd.Series:
        """Lists what a player may know at the root.

        Args:
            player: The seat, from 0.

        Returns:
            Each of their information states there, with its probability, the likeliest first.
        """
        roots, player = self.forest.roots, as_seat(player, self.num_players())
        index = pd.Index(roots.strings(player), name="information_state")
        found = pd.Series(roots.range_of(player), index, name="probability")
        return found.sort_index().sort_values(ascending=False, kind="stable")

    def graft(self, solved: AnyPolicy, unsafe: bool = False) -> BatchedPolicy:
        """Puts a policy of this subgame into the whole game's.

        Args:
            solved: A policy of the subgame, such as the `.policy` of its solution.
            unsafe: Where something is hidden, a subgame without `safe_for` is refused unless this
                is true, as its solution can make even an equilibrium exploitable.

        Returns:
            A policy of the whole game. It follows `solved` here, and the subgame's `policy`
            elsewhere. With `safe_for`, only that player's part is replaced.
        """
        if self.forest.offered is None and not (unsafe or hides_nothing(self.whole)):
            raise ValueError(
                "this subgame trusts everyone to have come here by its policy, so grafting its "
                "solution can make that policy more exploitable. Make it with safe_for=PLAYER, "
                "or say graft(policy, unsafe=True)"
            )
        players = set(range(self.num_players())) - {self.forest.offered}
        tree, strategy = best_response.on_tree(as_policy(self, solved), players)
        own = np.concatenate([np.r_[tree.infostates_by(player)] for player in players])
        sizes = np.concatenate([tree.actions(player) for player in players])
        chances = (strategy[tree.sequences_by(player)] for player in players)
        return GraftedPolicy(self._policy, Rows.joined(tree.keys[own], sizes, chances))

    def _with_fair_offers(self) -> "Subgame":
        """Opting out pays what a best response to the policy would win by playing on."""
        offered = self.forest.offered
        assert offered is not None
        tree = whole_tree(self, "safe re-solving")
        rows = as_policy(self, self._policy).tabulate({1 - offered})
        values = best_response.best_values(tree, best_response.strategy_of(tree, rows), offered)
        order = np.argsort(tree.keys)
        entered = tree.starts[order[tree.keys.searchsorted(self.offer_keys, sorter=order)]]
        offers = values[entered] / self.forest.roots.range_of(offered)
        return Subgame(self.forest, self._policy, offers)

    def digest(self) -> str:
        roots, ends = self.forest.roots, (self.forest.offered, self.forest.leaf_value is None)
        rng, returns = random.Random(0), []
        for _ in range(_DIGESTED_GAMES):  # these show the leaves' values
            state = self.state_after([int(rng.random() * len(roots))])
            while actions := state.legal_actions():
                state.apply_action(actions[int(rng.random() * len(actions))])
            returns.append(state.returns())
        arrays = (
            roots.moves.astype(np.int32),
            roots.chances,
            self.opt_out_returns,
            np.array(returns),
        )
        return digest(
            str(self.whole),
            identity(self.whole).rules,
            roots.prefix,
            ends,
            *(each.tobytes() for each in arrays),
        )

    def count_histories(self, limit: int) -> int | None:
        offers = _ANSWERS * len(self.forest.roots) * (self.forest.offered is not None)
        count = self.forest.count(limit - 1 - offers)
        return count and 1 + offers + count

    def walk(self, histories: int, visit: Visitor | None = None) -> Found:
        if visit:
            return self.forest.walk(histories, visit)[0]
        return self._after_offers(self.forest.found(histories))

    def _after_offers(self, found: Found) -> Found:
        roots, offered = self.forest.roots, self.forest.offered
        if offered is None:
            return found
        count, exits = len(self.offer_keys), np.zeros(roots.infostates.T.shape, np.int64)
        exits[offered] = entering(roots.infostates[:, offered]) + 1
        offers = Found(
            np.full(count, offered),
            self.offer_keys,
            np.zeros(count, np.int64),
            np.full(count, _ANSWERS),
            exits,
            self.opt_out_returns * roots.chances,
            roots.chances,
        )
        return Found(*(np.concatenate(pair, axis=-1) for pair in zip(offers, found, strict=True)))

    def new_initial_state(self) -> SubgameState:
        return SubgameState(self)

    def state_after(self, actions: Iterable[int]) -> SubgameState:
        return after(self, actions)

    def max_chance_nodes_in_history(self) -> int:
        return self.whole.max_chance_nodes_in_history() + 1

    def make_py_observer(self, kind: Any = None, params: Any = None) -> SubgameObserver | None:
        if isinstance(kind, dict):  # `make_observer(params)` passes them in the type's place
            kind, params = None, kind
        whole = make_observation(self.whole, kind, params)
        return whole and SubgameObserver(whole)

    def __repr__(self) -> str:
        return f"<subgame of {short_name(self.whole)}, with {len(self.forest.roots):,} roots>"

    def __reduce__(self) -> tuple[object, ...]:
        return Subgame, (self.forest, self._policy, self._offers)


def subgame_of(forest: Forest, policy: BatchedPolicy) -> Subgame:
    game = Subgame(forest, policy)
    return game if forest.offered is None else game._with_fair_offers()
