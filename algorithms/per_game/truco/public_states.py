"""The public tree of one hand, found by playing the game's own rules."""

import dataclasses
import functools

import numpy as np
import pyspiel

from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.trees.public.tree import (
    NOBODY,
    PLAYERS,
    Edge,
    PublicState,
    PublicTree,
    assemble,
)
from skull_spiel.games.cards.sets import card_set
from skull_spiel.games.core import registry
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.truco.deck import DECK_SIZE, STRENGTH
from skull_spiel.games.truco.parameters import MAX_CARDS, Parameters
from skull_spiel.games.truco.position import ACTION_NAMES, FOLD, NO_CARD, VALE4

ONE_HAND = "truco(max_hands=1,payoff=points,envido=false,flor=false)"
_NEEDED = {
    "players": PLAYERS,
    "cards": MAX_CARDS,
    "max_hands": 1,
    "payoff": "points",
    "envido": False,
    "flor": False,
}
# The moves that are not cards. They follow the deck's strengths.
CALLS = range(FOLD, VALE4 + 1)
# Any three cards of rising strength, to ask the rules how the last trick ends.
_WEAKER, _LAST_CARD, _STRONGER = np.unique(STRENGTH, return_index=True)[1][:3].tolist()


def unmet_needs(game: pyspiel.Game) -> list[str]:
    """What the game would need for its public tree to be the whole story."""
    found = compiled_game.parameters_of(game) if compiled_game.is_ours(game) else None
    if not isinstance(found, Parameters):
        return ["the game truco"]
    needs = [
        f"{name}={str(value).lower()}"
        for name, value in _NEEDED.items()
        if getattr(found, name) != value
    ]
    if found.target < (least := max(found.score0, found.score1) + found.top_value):
        needs.append(f"target={least} or more, which caps no hand")
    return needs


def parameters_for(game: pyspiel.Game, caller: str) -> Parameters:
    if needs := unmet_needs(game):
        raise ValueError(
            f"{caller} needs {', '.join(needs)}. It takes one hand, {ONE_HAND}, with any deck, "
            f"top_value and fold; this is {game}"
        )
    return compiled_game.parameters_of(game)


def moves_of(parameters: Parameters) -> Array:
    """By action, its move. An action that cannot come up has the one past the last."""
    strengths, moves = np.unique(STRENGTH[parameters.card_ids], return_inverse=True)
    by_action = np.full(len(ACTION_NAMES), len(strengths) + len(CALLS))
    by_action[parameters.card_ids] = moves
    by_action[CALLS] = len(strengths) + np.arange(len(CALLS))
    return by_action


def solved_tree(parameters: Parameters) -> PublicTree:
    """Without `fold`: to play on and refuse any raise never loses more."""
    return public_tree(dataclasses.replace(parameters, fold=False))


@functools.lru_cache(maxsize=8)
def public_tree(parameters: Parameters) -> PublicTree:
    deck = np.bincount(moves_of(parameters)[parameters.card_ids])
    return assemble(_Explorer(parameters).states, deck, len(deck) + len(CALLS))


class _Explorer:
    """Plays every move, by giving the player whichever card it needs.

    It forgets the cards of finished tricks, as the rules go only by who won those.
    """

    def __init__(self, parameters: Parameters) -> None:
        self._moves = moves_of(parameters).tolist()
        by_move = {self._moves[card]: card for card in parameters.card_ids}
        self._one_of_each = card_set(by_move.values())
        self._strengths = tuple(range(len(by_move)))
        self._numbers: dict[PublicState, int] = {}
        self._seen: dict[bytes, int] = {}
        now = Snapshot.after(registry.engine_for(parameters))
        while now.to_act == CHANCE:
            now = now.child(now.chance_outcomes()[0][0])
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
        fields.hand[:], fields.played[: fields.trick] = self._one_of_each, NO_CARD
        key = now.position.tobytes()
        if key not in self._seen:
            self._seen[key] = self._explore(now, state)
        return self._seen[key]

    def _explore(self, now: Snapshot, state: PublicState) -> int:
        actions = sorted(now.legal_actions(), key=self._moves.__getitem__)
        cards = [action for action in actions if action < DECK_SIZE]
        fewer = tuple(held - (player == now.to_act) for player, held in enumerate(state.cards))
        if not cards or state.cards[now.to_act] > 1:
            edges = [self._edge(now, card, state._replace(cards=fewer)) for card in cards]
        elif state.follower == NOBODY:
            edges = [(self._strengths, self._show_last(now, state._replace(cards=fewer)))]
        else:
            payoffs = now.child(_WEAKER).returns()[0], now.child(_STRONGER).returns()[0]
            end = self._number(state._replace(player=GAME_OVER, payoffs=payoffs))
            if actions == cards:
                return end
            edges = [(self._strengths, end)]
        edges += [self._edge(now, call, state) for call in actions[len(cards) :]]
        return self._number(state._replace(edges=tuple(edges)))

    def _edge(self, now: Snapshot, action: int, after: PublicState) -> Edge:
        return (self._moves[action],), self._visit(now.child(action), after)

    def _show_last(self, now: Snapshot, after: PublicState) -> int:
        shown = now.child(_LAST_CARD)
        wins_ties = shown.child(_LAST_CARD).returns()[shown.to_act] > 0
        return self._visit(shown, after._replace(follower=shown.to_act, wins_ties=wins_ties))
