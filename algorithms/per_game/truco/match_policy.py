"""The strategy of a solved match. It keeps the table, and solves a hand again to play it."""

import dataclasses
import itertools
from collections import Counter, OrderedDict
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import pyspiel

from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.game_access.game_identity import same_game
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.per_game.truco.public.infostates import NO_SLOT, Infostates, slots_of
from skull_spiel.algorithms.per_game.truco.public.passes import Passes
from skull_spiel.algorithms.per_game.truco.public.tree import NO_EDGE, PublicTree
from skull_spiel.algorithms.per_game.truco.public.vector_cfr import BYTES_A_SLOT, require_room
from skull_spiel.algorithms.per_game.truco.public_states import LAST_TRICK, solved_tree
from skull_spiel.algorithms.per_game.truco.scores import Score, ScoreTable, SolvedHand, Worth
from skull_spiel.algorithms.per_game.truco.variants import (
    Rankings,
    unmet_needs,
    variant_of,
    vira_of,
)
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.reporting.progress import Progress
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.storage import files
from skull_spiel.games.cards.sets import cards_in
from skull_spiel.games.core.contract import CHANCE, Array
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.truco.deck import DECK_SIZE
from skull_spiel.games.truco.parameters import Match
from skull_spiel.system import memory
from skull_spiel.system.atomic import PathLike
from skull_spiel.system.cores import all_cores

# The strategies that were used last are kept, up to this size in all.
CACHE_BYTES = 2000 * memory.MEGABYTE


class Strategies:
    """By score and ranking: the hand's tree, and a table for it."""

    def __init__(self, table: ScoreTable) -> None:
        self._table = table
        self._kept = OrderedDict[tuple[Score, int], tuple[PublicTree, Array]]()

    def at(self, score: Score, ranking: int) -> tuple[PublicTree, Array]:
        if (score, ranking) not in self._kept:
            self._solve(score, ranking)
        self._kept.move_to_end((score, ranking))
        return self._kept[score, ranking]

    def _solve(self, score: Score, last: int) -> None:
        name = f"the hand at {score.mao}-{score.other}"
        if score not in self._table.solved:
            raise ValueError(f"{name} is not solved, as the run stopped before it")
        tree = solved_tree(self._table.parameters, (score.mao, score.other))
        require_room(2 * tree.size * BYTES_A_SLOT, memory.budget())
        total = sum(hand.iterations for hand in self._table.solved[score][: last + 1])
        steps, payoffs = self._table.solve(score, all_cores()), self._table.payoffs(score)
        paid = tree.paying({points: worth.value for points, worth in payoffs.items()})
        with Progress(f"solving {name}", total) as bar:
            for ranking, deck in enumerate(self._table.rankings.decks[: last + 1]):
                while (step := next(steps)) is None:
                    bar.update()
                room = min(CACHE_BYTES, memory.budget()) - step[1].nbytes
                while self._kept and sum(kept.nbytes for _, kept in self._kept.values()) > room:
                    self._kept.popitem(last=False)
                strategy = step[1].copy()
                Passes(paid._replace(deck=deck), all_cores()).complete(strategy, reach=step[1])
                self._kept[score, ranking] = tree, strategy


@pickled_by_name
class MatchPolicy(BatchedPolicy):
    """It plays from any score that its table has, and goes by the strengths of the cards alone."""

    FORMAT, VERSION = "strategy by score", 1

    def __init__(self, game: pyspiel.Game, solved: Mapping[Score, Sequence[SolvedHand]]) -> None:
        """`solved` is as a `ScoreTable`'s, or the same in plain tuples."""
        super().__init__(game)
        self._engine = compiled_game.engine_of(game)
        rules = self._engine.parameters
        self._variant, self.scores = variant_of(rules), ScoreTable(rules)
        self.start = self.scores.score(rules.score0, rules.score1, rules.max_hands)
        for score, hands in solved.items():
            self.scores.solved[Score(*score)] = [
                SolvedHand(Worth(*worth), count) for worth, count in hands
            ]
        self._strategies = Strategies(self.scores)
        self._from_other_scores = dict[str, MatchPolicy]()

    def for_game(self, game: pyspiel.Game) -> "MatchPolicy":
        if same_game(self.game, game):
            return self
        if not unmet_needs(game) and str(game) not in self._from_other_scores:
            moved = MatchPolicy(game, self.scores.solved).stamped(self.stamp)
            is_same = is_same_match(moved.scores.parameters, self.scores.parameters)
            if is_same and moved.start in self.scores.solved:
                self._from_other_scores[str(game)], moved._strategies = moved, self._strategies
        if str(game) not in self._from_other_scores:
            raise ValueError(f"this policy was made for {self.game}, not for {game}")
        return self._from_other_scores[str(game)]

    def by_score(self) -> pd.DataFrame:
        """Lists what each score is worth to the mão, before the hand is dealt.

        Returns:
            A row for each solved score, indexed by `mao` and `other`, and by the `hands` left where
            `max_hands` limits them. `low` and `high` are proven bounds on the mão's return from
            there on, and `value` is that return when both follow the policy.
        """
        scores = sorted(self.scores.solved)
        index = pd.MultiIndex.from_tuples(scores, names=Score._fields)
        table = pd.DataFrame(list(map(self.scores.worth, scores)), index, Worth._fields)
        return table if any(score.hands for score in scores) else table.droplevel("hands")

    def at_state(self, state: pyspiel.State) -> list[float]:
        now, legal = compiled_game.snapshot_of(state, self._engine), state.legal_actions()
        moves = self.scores.rankings.moves[vira_of(now)].tolist()
        played = itertools.takewhile(lambda move: move.player != CHANCE, state.full_history()[::-1])
        actions, dealt = [move.action for move in played][::-1], int(now.fields.dealt[now.to_act])
        hidden = [action % DECK_SIZE for action in actions if action in self._variant.hides]
        unshown = [card for card in cards_in(dealt) if card not in actions]
        # The tree holds on to a hidden card and plays the best, so a better one counts as weakest.
        best = max((moves[card] for card in unshown if card not in hidden), default=0)
        held = [moves[card] if moves[card] <= best else 0 for card in unshown]
        by_move = self._by_move(now, [moves[action] for action in actions], held)
        # Of the cards that could be hidden, only the weakest is.
        options = [
            action
            for action in legal
            if moves[action] in by_move
            and (action not in self._variant.hides or moves[action % DECK_SIZE] == min(held))
        ] or self._off_the_tree(now, legal, moves)
        equals = Counter(moves[action] for action in options)
        shares = by_move if any(by_move.get(move) for move in equals) else dict.fromkeys(equals, 1)
        weights = [
            shares[moves[action]] / equals[moves[action]] if action in options else 0
            for action in legal
        ]
        return [weight / sum(weights) for weight in weights]

    def _by_move(self, now: Snapshot, history: list[int], held: list[int]) -> dict[int, float]:
        """The weights of the options that the solver's tree has here, if any."""
        fields, rankings, cap = now.fields, self.scores.rankings, self._engine.parameters.max_hands
        mao, other = fields.score.tolist()[:: -1 if fields.mao else 1]
        score = self.scores.score(mao, other, cap and cap - int(fields.hands_played))
        tree, strategy = self._strategies.at(score, rankings.by_vira[vira_of(now)])
        kept = _on_tree(tree, history, rankings)
        if kept is None:
            return {}
        counts = [held.count(strength) for strength in range(rankings.strengths)]
        slots = slots_of(tree, Infostates(np.array([counts], np.int8), np.array([kept], np.int8)))
        found = enumerate(slots[0].tolist())
        return {move: float(strategy[slot]) for move, slot in found if slot != NO_SLOT}

    def _off_the_tree(self, now: Snapshot, legal: list[int], moves: list[int]) -> list[int]:
        """It plays its weakest card face up, and accepts a call unless it knows that it loses."""
        accept, player = self._variant.accept, now.to_act
        if accept not in legal:
            weakest = min(moves[action] for action in legal)
            return [action for action in legal if moves[action] == weakest]
        after = now.child(accept)
        fields = after.fields
        needs_trick = fields.trick == LAST_TRICK or fields.trick_winner[0] != player
        if needs_trick and fields.played[fields.trick, player] in self._variant.hides:
            return [self._variant.refuse]
        if fields.trick == LAST_TRICK and after.to_act == player != fields.leader[LAST_TRICK]:
            scored = after.child(after.legal_actions()[0]).fields.score[player]
            return [accept if scored > fields.score[player] else self._variant.refuse]
        return [accept]

    def write(self, path: PathLike) -> None:
        files.save(path, self.FORMAT, self.VERSION, self.game, self.scores.arrays())

    @staticmethod
    def read(saved: files.Saved) -> "MatchPolicy":
        saved.require(not unmet_needs(saved.game), "its game is not one that public_cfr solves")
        table = ScoreTable(compiled_game.parameters_of(saved.game))
        table.read(saved)
        return MatchPolicy(saved.game, table.solved)

    def __reduce__(self) -> tuple[object, ...]:
        solved = self.scores.solved.items()
        plain = {
            (*score,): [((*worth,), count) for worth, count in hands] for score, hands in solved
        }
        return MatchPolicy, (self.game, plain)

    def __repr__(self) -> str:
        return (
            f"<strategy by score for {short_name(self.game)}: {len(self.scores.solved):,} scores>"
        )


def is_same_match(first: Match, second: Match) -> bool:
    """Whether they differ only in where they start."""
    return dataclasses.replace(first, score0=0, score1=0) == dataclasses.replace(
        second, score0=0, score1=0
    )


def _on_tree(tree: PublicTree, moves: list[int], rankings: Rankings) -> list[int] | None:
    """The moves as the tree has them, if it does.

    A run of calls that it lacks was accepted. If the first was an answer, they stand for `accept`.
    """
    node, kept, rest, children = len(tree.nodes) - 1, [], iter(moves), tree.edges["child"]
    for move in rest:
        if tree.edge_of[node, move] == NO_EDGE:
            answer = next((later for later in rest if later not in rankings.raises), None)
            if move not in rankings.raises or answer != rankings.accept:
                return None
            if tree.edge_of[node, rankings.accept] == NO_EDGE:
                continue
            move = rankings.accept
        kept.append(move)
        node = children[tree.edge_of[node, move]]
    return kept
