"""What a Skull & Roses player sees now, in words and as a tensor."""

from skull_spiel.games.core.contract import Position, Record, Tables
from skull_spiel.games.core.tensors import flag, one_hot, one_hot_viewer
from skull_spiel.games.core.words import ONLOOKER, own, show
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.skull_roses import words
from skull_spiel.games.skull_roses.parameters import Parameters
from skull_spiel.games.skull_roses.position import (
    KINDS,
    PHASES,
    ROSE,
    SKULL,
    card_in_pile,
    cards_owned,
)

FACE_DOWN = len(KINDS)


@compiled
def summarise(position: Position, tables: Tables, player: int, summary: Record) -> None:
    """The score. Piles and bids follow from the round's words, which come after it."""
    if player != ONLOOKER:
        show(summary, words.OWN_ROSES + position.owned[player, ROSE])
        show(summary, words.OWN_SKULLS + position.owned[player, SKULL])
    show(summary, words.CARDS)
    for seat in range(tables.players):
        show(summary, words.NUMBER + cards_owned(position, seat))
    show(summary, words.WINS)
    for seat in range(tables.players):
        show(summary, words.NUMBER + position.wins[seat])
    if tables.max_rounds:
        show(summary, words.ROUNDS)
        show(summary, words.NUMBER + position.rounds_played)
    show(summary, words.STARTER + position.starter)


SEAT_AXES = dict.fromkeys(
    ("to_act", "starter", "challenger", "cards", "wins", "passed", "piles", "turned"), 0
)


def pieces(parameters: Parameters) -> dict[str, tuple[int, ...]]:
    players, cards = parameters.players, parameters.cards
    return {
        "player": (players,),
        "to_act": (players,),
        "starter": (players,),
        "challenger": (players,),
        "phase": (len(PHASES),),
        "bid": (players * cards + 1,),
        "own_roses": (parameters.roses + 1,),
        "own_skulls": (parameters.skulls + 1,),
        "cards": (players, cards + 1),
        "wins": (players, parameters.wins + 1),
        "passed": (players,),
        "piles": (players, cards, FACE_DOWN + 1),
        "turned": (players, cards + 1),
        **({"rounds": (parameters.max_rounds + 1,)} if parameters.max_rounds else {}),
    }


@compiled
def write_tensor(position: Position, tables: Tables, player: int, tensor: Record) -> None:
    players, cards = tables.players, tables.roses + tables.skulls
    one_hot_viewer(tensor, player, players)
    one_hot(tensor, position.to_act, players)
    one_hot(tensor, position.starter, players)
    one_hot(tensor, position.challenger, players)
    one_hot(tensor, position.phase, len(PHASES))
    one_hot(tensor, position.bid, players * cards + 1)
    one_hot(tensor, own(position.owned[:, ROSE], player, -1), tables.roses + 1)
    one_hot(tensor, own(position.owned[:, SKULL], player, -1), tables.skulls + 1)
    for seat in range(players):
        one_hot(tensor, cards_owned(position, seat), cards + 1)
    for seat in range(players):
        one_hot(tensor, position.wins[seat], tables.wins + 1)
    for seat in range(players):
        flag(tensor, position.passed[seat])
    for seat in range(players):
        for height in range(cards):
            one_hot(tensor, card_as_seen(position, player, seat, height), FACE_DOWN + 1)
    for seat in range(players):
        one_hot(tensor, position.pile_size[seat] - position.face_down[seat], cards + 1)
    if tables.max_rounds:
        one_hot(tensor, position.rounds_played, tables.max_rounds + 1)


@compiled
def card_as_seen(position: Position, player: int, owner: int, height: int) -> int:
    """A kind, `FACE_DOWN`, or -1 above the top of the pile."""
    if height >= position.pile_size[owner]:
        return -1
    if owner == player or height >= position.face_down[owner]:
        return card_in_pile(position, owner, height)
    return FACE_DOWN
