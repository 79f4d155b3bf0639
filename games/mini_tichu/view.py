"""What a Mini-Tichu player sees now, in words and as a tensor.

These read `turn` and never `to_act`, which would give away another player's suit steps.
"""

from skull_spiel.games.cards.sets import without_lowest
from skull_spiel.games.core.contract import Position, Record, Tables
from skull_spiel.games.core.tensors import many_hot, one_hot, one_hot_viewer
from skull_spiel.games.core.words import own, show
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import count_bits, lowest_bit
from skull_spiel.games.mini_tichu import words
from skull_spiel.games.mini_tichu.combinations import PASS, combinations
from skull_spiel.games.mini_tichu.deck import POINT_STEP, at_rank, deck_of, points_in
from skull_spiel.games.mini_tichu.parameters import RANKS, Parameters
from skull_spiel.games.mini_tichu.position import NOBODY


@compiled
def dealt_hand(position: Position, seat: int) -> int:
    """Nobody looks at their cards, or counts another's, until the deal is over."""
    return 0 if position.undealt else own(position.hand, seat, 0)


@compiled
def summarise(position: Position, tables: Tables, player: int, summary: Record) -> None:
    """The hand and the score. The trick and one's own suit steps follow, as told words."""
    show_cards(summary, tables, dealt_hand(position, player))
    for seat in range(tables.players):
        size = count_bits(dealt_hand(position, seat))
        show(summary, words.HOLDS + seat * words.HAND_SIZES + size)
    for seat in range(tables.players):
        show(summary, words.POINTS + seat * words.SCORES + position.points[seat] // POINT_STEP)
    if position.first_out != NOBODY:
        show(summary, words.FIRST_OUT + position.first_out)
    if position.played:
        show(summary, words.PLAYED)
        show_cards(summary, tables, position.played)


@compiled
def show_cards(summary: Record, tables: Tables, cards: int) -> None:
    while cards:
        show(summary, words.card_word(tables, lowest_bit(cards)))
        cards = without_lowest(cards)


SEAT_AXES = dict.fromkeys(("to_act", "owner", "first_out", "cards", "points"), 0)


def pieces(parameters: Parameters) -> dict[str, tuple[int, ...]]:
    players, cards = parameters.players, (parameters.ranks, parameters.suits)
    plays = len(combinations(parameters))
    scores = points_in(deck_of(parameters)) // POINT_STEP + 1
    return {
        "player": (players,),
        "to_act": (players,),
        "owner": (players,),
        "first_out": (players,),
        "hand": cards,
        "played": cards,
        "top_cards": cards,
        "top": (plays,),
        "cards": (players, parameters.hand_size + 1),
        "points": (players, scores),
        "trick_points": (scores,),
        **({"unfinished": (plays,), "candidates": cards} if parameters.suits_matter else {}),
    }


@compiled
def write_tensor(position: Position, tables: Tables, player: int, tensor: Record) -> None:
    players, scores = tables.players, points_in(tables.deck) // POINT_STEP + 1
    one_hot_viewer(tensor, player, players)
    one_hot(tensor, position.turn, players)
    one_hot(tensor, position.owner, players)
    one_hot(tensor, position.first_out, players)
    for cards in (dealt_hand(position, player), position.played, position.top_cards):
        paint_cards(tensor, tables, cards)
    one_hot(tensor, position.top, tables.plays)
    for seat in range(players):
        one_hot(tensor, count_bits(dealt_hand(position, seat)), tables.hand_size + 1)
    for seat in range(players):
        one_hot(tensor, position.points[seat] // POINT_STEP, scores)
    one_hot(tensor, position.trick_points // POINT_STEP, scores)
    if tables.suits_matter:
        is_mover = player == position.turn
        one_hot(tensor, position.unfinished if is_mover else PASS, tables.plays)
        paint_cards(tensor, tables, position.candidates if is_mover else 0)


@compiled
def paint_cards(tensor: Record, tables: Tables, cards: int) -> None:
    """A row for each rank. Where suits do not matter, n cards fill its first n entries."""
    for rank in range(RANKS - tables.ranks, RANKS):
        mask = at_rank(cards, rank)
        many_hot(tensor, mask if tables.suits_matter else (1 << count_bits(mask)) - 1, tables.suits)
