"""What lies on a Truco table, and the numbers of the actions.

Everything is indexed by player, who keeps their number all match, or by team. Only the order of
dealing, announcing and the first lead goes by seat, counted from the mão.
"""

import numpy as np

from skull_spiel.games.core.contract import Tables, position_type, record_type
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.truco.deck import CARD_NAMES, DECK_SIZE
from skull_spiel.games.truco.parameters import MAX_CARDS, MAX_PLAYERS

# A card's id is the action that plays it, and the chance outcome that deals it.
FOLD, ACCEPT, REFUSE = range(DECK_SIZE, DECK_SIZE + 3)

CALL_NAMES = (
    "truco",
    "retruco",
    "vale4",
    "envido",
    "real_envido",
    "falta_envido",
    "contra_flor",
    "contra_flor_resto",
    "flor",
)
FIRST_CALL = REFUSE + 1
TRUCO, RETRUCO, VALE4, ENVIDO, REAL_ENVIDO, FALTA_ENVIDO, CONTRA_FLOR, CONTRA_FLOR_RESTO, FLOR = (
    range(FIRST_CALL, FIRST_CALL + len(CALL_NAMES))
)
# Flor is called without a choice, so it is the one call that is not an action.
ACTION_NAMES = (*CARD_NAMES, "fold", "accept", "refuse", *CALL_NAMES[: FLOR - FIRST_CALL])

DEALING, PLAYING, ANSWERING, FINISHED = range(4)
PHASES = ("dealing", "playing", "answering", "finished")

TEAMS = 2
NOBODY = NO_CARD = NO_CALL = SILENT = -1
# In place of a trick's winning team.
TIED = TEAMS
MAX_COUNT = 38
# In place of an announced count.
CANNOT_BEAT = MAX_COUNT + 1

# The shared rules read these tables and these fields, which both Trucos have.
SHARED_TABLES = {
    "players": np.int64,
    "target": np.int64,
    "starting_score": (np.int64, TEAMS),
    "max_hands": np.int64,
    "cards": np.int64,
    "pays_points": np.int64,
    "deck": np.int64,  # a set of cards
}
SHARED_FIELDS = {
    # Hidden from the other players. These are sets of cards.
    "dealt": (np.int64, MAX_PLAYERS),
    "hand": (np.int64, MAX_PLAYERS),  # those not yet played; empty until the whole deal ends
    "undealt": np.int64,
    "receiver": np.int8,  # who is being dealt to
    "last_dealt": np.int8,  # their highest card so far
    # The match.
    "phase": np.int8,
    "mao": np.int8,
    "score": (np.int8, TEAMS),
    "hands_played": np.int16,
    # The tricks.
    "turn": np.int8,  # who plays the next card, once any bet is settled
    "trick": np.int8,  # how many are finished
    "leader": (np.int8, MAX_CARDS),
    "played": (np.int8, (MAX_CARDS, MAX_PLAYERS)),
    "trick_winner": (np.int8, MAX_CARDS),  # a team, TIED, or NOBODY yet
    # The bet that `to_act` must answer.
    "pending": np.int8,  # a call, or NO_CALL
    "caller": np.int8,
    "if_accepted": np.int16,
    "if_refused": np.int16,
    # What has been said in this hand.
    "hand_value": np.int8,
    "accepted_last": np.int8,  # the team that alone may raise the hand's value, or NOBODY
}

TABLES = record_type(
    **SHARED_TABLES,
    flor=np.int64,
    actions=np.int64,  # the set that the parameters leave in the game
)
POSITION = position_type(
    **SHARED_FIELDS,
    envido_is_open=np.int8,  # neither called yet nor cancelled by a flor
    called_by=(np.int8, len(CALL_NAMES)),  # a player or NOBODY, at `call - FIRST_CALL`
    has_flor=(np.int8, MAX_PLAYERS),
    announced=(np.int8, MAX_PLAYERS),  # a count, CANNOT_BEAT or SILENT
)


@compiled
def team_of(player: int) -> int:
    return player & 1


@compiled
def other_team(team: int) -> int:
    return team ^ 1


@compiled
def seats_after(tables: Tables, player: int, seats: int) -> int:
    """The player who sits this many places on, for up to one lap."""
    place = player + seats
    return place if place < tables.players else place - tables.players
