"""The score of a finished Mini-Tichu deal."""

from skull_spiel.games.core.contract import Array, Position, Tables
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.mini_tichu.deck import deck_of, points_in
from skull_spiel.games.mini_tichu.parameters import MAX_PLAYERS, Parameters
from skull_spiel.games.mini_tichu.position import TEAMS


@compiled
def team_score(position: Position, tables: Tables, team: int) -> int:
    went_out_first = position.first_out % TEAMS == team
    score = tables.first_bonus if went_out_first else 0
    still_in = 0
    for seat in range(tables.players):
        still_in += position.hand[seat] != 0
    if still_in > 1:
        return score + tables.double_victory if went_out_first else 0
    for seat in range(tables.players):
        # Of four players, the last gives their tricks to the first.
        forfeits = position.hand[seat] != 0 and tables.players == MAX_PLAYERS
        keeper = position.first_out if forfeits else seat
        if keeper % TEAMS == team:
            score += position.points[seat]
        if seat % TEAMS != team:
            score += points_in(position.hand[seat])
    return score


@compiled
def returns(position: Position, tables: Tables, payoffs: Array) -> None:
    lead = team_score(position, tables, 0) - team_score(position, tables, 1)
    for seat in range(tables.players):
        payoffs[seat] = lead if seat % TEAMS == 0 else -lead


def largest_return(parameters: Parameters) -> int:
    double_victory = parameters.double_victory if parameters.players == MAX_PLAYERS else 0
    return parameters.first_bonus + max(double_victory, points_in(deck_of(parameters)))
