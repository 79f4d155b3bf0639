"""Kuhn poker (Kuhn, 1950), as a game of your own. `docs/adding_a_game.md` walks through it.

Two players ante a chip and get one of three cards each. They pass or bet a chip in turn. Passing
after a bet folds; otherwise the higher card takes the pot.

    skull-spiel solve example_kuhn --import kuhn.py
"""

from dataclasses import dataclass

import numpy as np

from skull_spiel.games.core import (
    CHANCE,
    EVERYONE,
    GAME_OVER,
    Definition,
    Listing,
    Numbering,
    Rules,
    below,
    compiled,
    offer,
    offer_chance,
    one_hot,
    one_hot_viewer,
    only,
    own,
    position_type,
    require_choice,
    show,
    tell,
)

PLAYERS = 2
CARD_NAMES = ("J", "Q", "K")
CARDS = len(CARD_NAMES)
ACTION_NAMES = ("pass", "bet")
PASS, BET = range(2)
ANTE = 1
NO_CARD = -1
MOST_MOVES = 3


@dataclass(frozen=True)
class Parameters:
    players: int = PLAYERS

    def __post_init__(self):
        require_choice("players", self.players, [PLAYERS])


LISTINGS = [Listing("example_kuhn", "Kuhn poker, the manual's example", Parameters())]

POSITION = position_type(cards=(np.int8, PLAYERS), stakes=(np.int8, PLAYERS), moves=np.int8)

_words = Numbering()
HOLDS = _words.block(CARDS)
SAYS = _words.block(len(ACTION_NAMES))
POT = _words.block(PLAYERS * (ANTE + 1) + 1)


@compiled
def start(position, tables, news):
    position.to_act = CHANCE
    for player in range(PLAYERS):
        position.cards[player] = NO_CARD
        position.stakes[player] = ANTE


@compiled
def chance_outcomes(position, tables, options):
    left = CARDS if position.cards[0] == NO_CARD else CARDS - 1
    for card in range(CARDS):
        if card != position.cards[0]:
            offer_chance(options, card, 1 / left)


@compiled
def legal_actions(position, tables, options):
    offer(options, PASS)
    offer(options, BET)


@compiled
def apply(position, tables, action, news):
    if position.to_act == CHANCE:
        player = 0 if position.cards[0] == NO_CARD else 1
        position.cards[player] = action
        tell(news, only(player), HOLDS + action)
        position.to_act = CHANCE if player == 0 else 0
        return
    player, other = position.to_act, 1 - position.to_act
    position.moves += 1
    position.stakes[player] += action == BET
    tell(news, EVERYONE, SAYS + action)
    is_settled = position.moves > 1 and position.stakes[player] <= position.stakes[other]
    position.to_act = GAME_OVER if is_settled else other


@compiled
def returns(position, tables, payoffs):
    if position.stakes[0] != position.stakes[1]:  # someone folded
        winner = 0 if position.stakes[0] > position.stakes[1] else 1
    else:
        winner = 0 if position.cards[0] > position.cards[1] else 1
    payoffs[winner] = position.stakes[1 - winner]
    payoffs[1 - winner] = -position.stakes[1 - winner]


@compiled
def summarise(position, tables, player, summary):
    show(summary, POT + position.stakes[0] + position.stakes[1])


@compiled
def write_tensor(position, tables, player, tensor):
    one_hot_viewer(tensor, player, PLAYERS)
    one_hot(tensor, own(position.cards, player, NO_CARD), CARDS)


@compiled
def resample(position, tables, player, words, random, actions):
    """The player's words are their card, and then the moves."""
    card = words[0] - HOLDS
    actions[player] = card
    actions[1 - player] = (card + 1 + below(random, CARDS - 1)) % CARDS
    moves = len(words) - 1
    for move in range(moves):
        actions[PLAYERS + move] = words[1 + move] - SAYS
    return PLAYERS + moves


def define(parameters):
    return Definition(
        rules=Rules(
            position=POSITION,
            start=start,
            chance_outcomes=chance_outcomes,
            legal_actions=legal_actions,
            apply=apply,
            returns=returns,
            summarise=summarise,
            write_tensor=write_tensor,
            resample=resample,
        ),
        action_names=ACTION_NAMES,
        chance_names=[f"deal {name}" for name in CARD_NAMES],
        told_words={
            **{HOLDS + card: name for card, name in enumerate(CARD_NAMES)},
            **{SAYS + action: name for action, name in enumerate(ACTION_NAMES)},
        },
        shown_words={POT + chips: f"pot={chips}" for chips in range(PLAYERS * (ANTE + 1) + 1)},
        pieces={"player": (PLAYERS,), "card": (CARDS,)},
        max_decisions=MOST_MOVES,
        max_chance_nodes=PLAYERS,
        max_words=1 + MOST_MOVES,
        max_recent_words=1 + MOST_MOVES,
        min_return=-(ANTE + 1),
        max_return=ANTE + 1,
    )
