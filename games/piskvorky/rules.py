"""The rules of piškvorky++. The board's shape is all in the tables."""

from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array, Position, Record, Tables
from skull_spiel.games.core.options import offer, offer_chance
from skull_spiel.games.core.randomness import below
from skull_spiel.games.core.words import EVERYONE, tell
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.piskvorky import words
from skull_spiel.games.piskvorky.position import NO_SET, NOBODY, NOWHERE


@compiled
def start(position: Position, tables: Tables, news: Record) -> None:
    position.winner = NOBODY
    position.aim = NOWHERE
    position.winning_set = NO_SET
    for cell in range(tables.cells):
        position.owner[cell] = NOBODY


@compiled
def is_empty(position: Position, cell: int) -> bool:
    return position.owner[cell] == NOBODY


@compiled
def is_legal(position: Position, tables: Tables, action: int) -> bool:
    if position.to_act != CHANCE:
        return is_empty(position, action)
    for index in range(tables.landing_count[position.aim]):
        if tables.landings[position.aim, index] == action:
            return is_empty(position, action)
    return False


@compiled
def legal_actions(position: Position, tables: Tables, options: Record) -> None:
    # Writes every cell and keeps the empty ones, as a branch here would often be mispredicted.
    count = 0
    for cell in range(tables.cells):
        options.actions[count] = cell
        count += is_empty(position, cell)
    options.count = count


@compiled
def chance_outcomes(position: Position, tables: Tables, options: Record) -> None:
    """The stone stays where it was aimed, or slips to any empty neighbour alike."""
    aim = position.aim
    each_slip = tables.slip_chance / empty_neighbours(position, tables, aim)
    for index in range(tables.landing_count[aim]):
        cell = tables.landings[aim, index]
        if is_empty(position, cell):
            offer_chance(options, cell, 1 - tables.slip_chance if cell == aim else each_slip)


@compiled
def random_action(position: Position, tables: Tables, random: Record, drawn: Record) -> int:
    cell = below(random, tables.cells)
    while not is_empty(position, cell):
        cell = below(random, tables.cells)
    offer(drawn, cell)
    return tables.cells - position.stones


@compiled
def apply(position: Position, tables: Tables, action: int, news: Record) -> None:
    if position.to_act == CHANCE:
        tell(news, EVERYONE, words.LANDS + action)
        position.aim = NOWHERE
        place_stone(position, tables, action)
        return
    tell(news, EVERYONE, words.CHOOSES + action)
    if tables.slip_chance > 0 and empty_neighbours(position, tables, action) > 0:
        position.aim = action
        position.to_act = CHANCE
    else:
        place_stone(position, tables, action)


@compiled
def returns(position: Position, tables: Tables, payoffs: Array) -> None:
    for seat in range(tables.players):
        if position.winner == NOBODY:
            payoffs[seat] = 0
        else:
            payoffs[seat] = 1 if seat == position.winner else -1 / (tables.players - 1)


@compiled
def empty_neighbours(position: Position, tables: Tables, cell: int) -> int:
    count = 0
    for index in range(tables.landing_count[cell]):
        near = tables.landings[cell, index]
        count += near != cell and is_empty(position, near)
    return count


@compiled
def place_stone(position: Position, tables: Tables, cell: int) -> None:
    seat = position.mover
    position.owner[cell] = seat
    position.stones += 1
    position.winning_set = owned_set(position, tables, seat, cell)
    if position.winning_set != NO_SET:
        position.winner = seat
    if position.winner != NOBODY or position.stones == tables.cells:
        position.mover = NOBODY
        position.to_act = GAME_OVER
    else:
        position.to_act = position.mover = seat + 1 if seat + 1 < tables.players else 0


@compiled
def owned_set(position: Position, tables: Tables, seat: int, cell: int) -> int:
    """The first winning set through this cell that the seat owns whole, or `NO_SET`."""
    if position.stones <= tables.players * (tables.line - 1):  # nobody has enough stones yet
        return NO_SET
    for index in range(tables.set_count[cell]):
        number = tables.sets_through[cell, index]
        # Reads every cell, as stopping at the first that differs would often be mispredicted.
        differs = 0
        for place in range(tables.line):
            differs |= position.owner[tables.set_cells[place, number]] ^ seat
        if not differs:
            return number
    return NO_SET
