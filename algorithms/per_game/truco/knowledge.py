"""What one player knows of the hand in play. No other part of the agent reads a position."""

import functools
from dataclasses import dataclass, replace

from skull_spiel.algorithms.per_game.truco.hands import Cards, all_hands, weakest_first
from skull_spiel.games.cards.sets import card_set, cards_in
from skull_spiel.games.core.contract import Array
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.truco.bets import ENVIDO_CALLS
from skull_spiel.games.truco.deck import DECK_SIZE
from skull_spiel.games.truco.parameters import MAX_CARDS
from skull_spiel.games.truco.position import (
    FIRST_CALL,
    FLOR,
    NO_CARD,
    NOBODY,
    RETRUCO,
    TRUCO,
    VALE4,
    other_team,
)
from skull_spiel.games.truco.tricks import play_card

TRUCO_CALLS = (TRUCO, RETRUCO, VALE4)
MODULE_OF_CALL = {
    **dict.fromkeys(range(FIRST_CALL, FLOR + 1), "flor"),
    **dict.fromkeys(cards_in(ENVIDO_CALLS), "envido"),
    **dict.fromkeys(TRUCO_CALLS, "truco"),
}


@dataclass(frozen=True)
class Knowledge:
    # Own cards, weakest first.
    dealt: Cards
    # Own cards, and the opponent's, in the order of play.
    played: Cards
    seen: Cards
    # None in a game without flor, where nobody declares one.
    opposing_flor: bool | None
    # The set of cards that the game's deck leaves out.
    left_out: int
    # The call that awaits an answer, or NO_CALL.
    pending: int
    truco_was_called: bool
    won_first_trick: bool

    @staticmethod
    def of(snapshot: Snapshot, player: int) -> "Knowledge":
        position, tables = snapshot.fields, snapshot.engine.definition.tables
        opponent, table = other_team(player), position["played"].T.tolist()
        return Knowledge(
            dealt=weakest_first(cards_in(int(position["dealt"][player]))),
            played=tuple(card for card in table[player] if card != NO_CARD),
            seen=tuple(card for card in table[opponent] if card != NO_CARD),
            opposing_flor=bool(position["has_flor"][opponent]) if tables["flor"] else None,
            left_out=(2**DECK_SIZE - 1) ^ int(tables["deck"]),
            pending=int(position["pending"]),
            truco_was_called=bool(position["called_by"][TRUCO - FIRST_CALL] != NOBODY),
            won_first_trick=bool(position["trick_winner"][0] == player),
        )

    def with_move(self, action: int, is_own: bool) -> "Knowledge":
        """Adds a hand's last card, which no position shows: the table is cleared at once."""
        if action >= DECK_SIZE:
            return self
        if is_own:
            return replace(self, played=(*self.played, action))
        return replace(self, seen=(*self.seen, action))

    @property
    def held(self) -> Cards:
        return tuple(card for card in self.dealt if card not in self.played)

    @functools.cached_property
    def opposing_hands(self) -> Array:
        """Those that are still possible. Announced counts are ignored."""
        absent = card_set(self.dealt) | self.left_out
        return all_hands().fitting(card_set(self.seen), absent, self.opposing_flor)


def last_card_wins(snapshot: Snapshot, player: int, known: Knowledge) -> bool | None:
    """None until the opponent has led the third trick, when none of their cards is hidden."""
    if len(known.seen) < MAX_CARDS:
        return None
    engine = snapshot.engine
    position = engine.fields(snapshot.position.copy())
    return bool(play_card(position, engine.definition.tables, known.held[0]) == player)


def score(snapshot: Snapshot) -> list[int]:
    return list(snapshot.fields["score"].tolist())


def hands_played(snapshot: Snapshot) -> int:
    return int(snapshot.fields["hands_played"])
