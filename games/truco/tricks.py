"""Playing cards, and who wins a trick and a hand. Both Trucos share them."""

from skull_spiel.games.core.contract import Array, Position, Tables
from skull_spiel.games.jit.compiling import compiled, inlined
from skull_spiel.games.truco.deck import STRENGTH
from skull_spiel.games.truco.position import NOBODY, TIED, seats_after, team_of


@compiled
def play_card(position: Position, tables: Tables, card: int) -> int:
    """In Gaudério, where every card lies face up and keeps its strength."""
    return play_to_trick(position, tables, card, card, STRENGTH)


@inlined
def play_to_trick(
    position: Position, tables: Tables, card: int, action: int, strengths: Array
) -> int:
    """Returns the team that has won the hand with this, or NOBODY. `strengths` go by action."""
    player = position.turn
    position.hand[player] ^= 1 << card
    position.played[position.trick, player] = action
    position.turn = seats_after(tables, player, 1)
    winner = NOBODY
    if position.turn == position.leader[position.trick]:
        finish_trick(position, tables, strengths)
        winner = hand_winner(position, tables)
        if winner == NOBODY:
            position.leader[position.trick] = position.turn
    position.to_act = position.turn
    return winner


@inlined
def finish_trick(position: Position, tables: Tables, strengths: Array) -> None:
    """The first of the strongest cards leads next. After a tie, the same player leads again."""
    trick = position.trick
    leader = strongest = position.leader[trick]
    is_tied = False
    for seat in range(1, tables.players):
        player = seats_after(tables, leader, seat)
        strength = strengths[position.played[trick, player]]
        to_beat = strengths[position.played[trick, strongest]]
        if strength > to_beat:
            strongest, is_tied = player, False
        elif strength == to_beat and team_of(player) != team_of(strongest):
            is_tied = True
    position.trick_winner[trick] = TIED if is_tied else team_of(strongest)
    position.turn = leader if is_tied else strongest
    position.trick += 1


@compiled
def hand_winner(position: Position, tables: Tables) -> int:
    """The team that the finished tricks give the hand to, or NOBODY yet."""
    first_winner, any_tie = NOBODY, False
    for trick in range(position.trick):
        team = position.trick_winner[trick]
        if team == TIED:
            any_tie = True
        elif first_winner == NOBODY:
            first_winner = team
        elif team == first_winner:
            return team
    if any_tie and first_winner != NOBODY:
        return first_winner
    if position.trick < tables.cards:
        return NOBODY
    last_winner = position.trick_winner[position.trick - 1]
    return team_of(position.mao) if last_winner == TIED else last_winner
