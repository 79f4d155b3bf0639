"""The public tree of one hand, found by playing the game's own rules.

A solver's tree leaves out moves that are never better than another: `docs/truco_solved.md` has why.
"""

import dataclasses
import functools

from skull_spiel.algorithms.per_game.truco.public.tree import (
    NOBODY,
    PLAYERS,
    Edge,
    PublicState,
    PublicTree,
    assemble,
)
from skull_spiel.algorithms.per_game.truco.variants import Rankings, variant_of, vira_of
from skull_spiel.games.cards.sets import card_set
from skull_spiel.games.core import registry
from skull_spiel.games.core.contract import CHANCE, GAME_OVER
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.truco.parameters import MAX_CARDS, Match, Parameters
from skull_spiel.games.truco.position import NO_CARD

LAST_TRICK = MAX_CARDS - 1


def solved_tree(parameters: Match, score: tuple[int, int] | None = None) -> PublicTree:
    """The hand at the mão's score and the other's, paid in the mão's points, which may be capped.

    Its deck is that of the first ranking.
    """
    if isinstance(parameters, Parameters):
        parameters = dataclasses.replace(parameters, fold=False)
    return public_tree(parameters, score)


def public_tree(parameters: Match, score: tuple[int, int] | None = None) -> PublicTree:
    # Scores share a tree if the same hand values would win the match.
    values, rankings = variant_of(parameters).hand_values, Rankings(parameters)
    target = values[-1] + 1
    score0, score1 = (
        target - min((each for each in values if each >= parameters.target - own), default=target)
        for own in score or (parameters.score0, parameters.score1)
    )
    hand = dataclasses.replace(
        parameters,
        target=target,
        score0=score0,
        score1=score1,
        max_hands=1,
        deck="",
        payoff="points",
    )
    tree = _explored(hand, rankings.strengths, is_in_match=score is not None)
    return tree._replace(deck=rankings.decks[0])


@functools.lru_cache(maxsize=64)
def _explored(hand: Match, strengths: int, is_in_match: bool) -> PublicTree:
    explorer = _Explorer(hand, strengths, is_in_match)
    return assemble(explorer.states, strengths, explorer.move_count)


class _Explorer:
    """Plays every move, by giving the player whichever card it needs, of the weakest strengths.

    It forgets the cards of finished tricks, as the rules go only by who won those.
    """

    def __init__(self, hand: Match, strengths: int, is_in_match: bool) -> None:
        now = Snapshot.after(registry.engine_for(hand))
        while now.to_act == CHANCE:
            now = now.child(now.chance_outcomes()[0][0])
        self._variant, self._strengths = variant_of(hand), tuple(range(strengths))
        self._lacks = hand.target - hand.score0, hand.target - hand.score1
        self._is_in_match, whole = is_in_match, Rankings(hand)
        moves = whole.moves[vira_of(now)].tolist()
        rising = [moves.index(strength) for strength in range(whole.strengths)]
        # Any three cards of rising strength will do, to ask the rules how the last trick ends.
        self._cards = rising[:strengths]
        self._weaker, self._last_card, self._stronger, *_ = rising
        hide = [hides[rising[0]]] if (hides := self._variant.hides) else []
        self._actions = [*self._cards, *self._variant.calls, *hide]
        self.move_count = len(self._actions)
        self._numbers: dict[PublicState, int] = {}
        self._seen: dict[tuple[bytes, PublicState], int] = {}
        self._visit(now, PublicState(now.to_act, (MAX_CARDS,) * PLAYERS))
        self.states = list(self._numbers)

    def _number(self, state: PublicState) -> int:
        return self._numbers.setdefault(state, len(self._numbers))

    def _visit(self, now: Snapshot, state: PublicState) -> int:
        """`state` has the cards and the follower. Returns the number of the whole state."""
        state = state._replace(player=now.to_act)
        if now.to_act == GAME_OVER:
            return self._number(state._replace(payoffs=(now.returns()[0],) * 2))
        fields = now.fields
        fields.hand[:], fields.played[: fields.trick] = card_set(self._cards), NO_CARD
        key = now.position.tobytes(), state
        if key not in self._seen:
            self._seen[key] = self._explore(now, state)
        return self._seen[key]

    def _explore(self, now: Snapshot, state: PublicState) -> int:
        legal = now.legal_actions()
        cards = [card for card in self._cards if card in legal]
        others = [
            action
            for action in self._actions[len(self._cards) :]
            if action in legal and not self._is_dominated(now, state, action)
        ]
        fewer = tuple(held - (player == now.to_act) for player, held in enumerate(state.cards))
        if not cards or now.fields.trick < LAST_TRICK:
            edges = [self._edge(now, card, state._replace(cards=fewer)) for card in cards]
        elif state.follower == NOBODY:
            edges = [(self._strengths, self._show_last(now, state._replace(cards=fewer)))]
        else:
            payoffs = now.child(self._weaker).returns()[0], now.child(self._stronger).returns()[0]
            end = self._number(state._replace(player=GAME_OVER, payoffs=payoffs))
            if not others:
                return end
            edges = [(self._strengths, end)]
        edges += [self._edge(now, action, state) for action in others]
        return self._number(state._replace(edges=tuple(edges)))

    def _is_dominated(self, now: Snapshot, state: PublicState, action: int) -> bool:
        fields, player = now.fields, now.to_act
        if action in self._variant.hides:
            return fields.trick != 1 or fields.trick_winner[0] != player
        if action <= self._variant.refuse or not self._is_in_match:
            return False
        if state.follower not in (NOBODY, player):
            return True
        # The first call stays, as the other player could still call if it were not made.
        value = now.child(action).fields.hand_value
        return value > 1 and value >= self._lacks[player]

    def _edge(self, now: Snapshot, action: int, after: PublicState) -> Edge:
        return (self._actions.index(action),), self._visit(now.child(action), after)

    def _show_last(self, now: Snapshot, after: PublicState) -> int:
        shown = now.child(self._last_card)
        wins_ties = shown.child(self._last_card).returns()[shown.to_act] > 0
        return self._visit(shown, after._replace(follower=shown.to_act, wins_ties=wins_ties))
