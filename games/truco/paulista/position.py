"""What lies on a Paulista table, and the numbers of the actions."""

import numpy as np

from skull_spiel.games.core.contract import position_type, record_type
from skull_spiel.games.truco.paulista.deck import CARD_NAMES, DECK_SIZE
from skull_spiel.games.truco.position import SHARED_FIELDS, SHARED_TABLES

# A card's id is the action that plays it face up, and the chance outcome that deals it. Added to
# these, it is the action that plays it face down, and the outcome that turns it up as the vira.
HIDE = TURN_UP = DECK_SIZE
ACCEPT = HIDE + DECK_SIZE
REFUSE = ACCEPT + 1

CALL_NAMES = ("truco", "seis", "nove", "doze", "mao_de_onze")
FIRST_CALL = REFUSE + 1
TRUCO, SEIS, NOVE, DOZE, MAO_DE_ONZE = range(FIRST_CALL, FIRST_CALL + len(CALL_NAMES))

# The mão de onze is answered like a call, but the score makes it, so it is not an action.
ACTION_NAMES = (
    *CARD_NAMES,
    *(f"hide {name}" for name in CARD_NAMES),
    *("accept", "refuse", *CALL_NAMES[: MAO_DE_ONZE - FIRST_CALL]),
)
CHANCE_NAMES = tuple(f"{deed} {name}" for deed in ("deal", "vira") for name in CARD_NAMES)

TABLES = record_type(**SHARED_TABLES, calls=np.int64, face_down=np.int64)

# Here `played` holds actions, so one from HIDE up is a secret of its player's.
POSITION = position_type(
    **SHARED_FIELDS,
    vira=np.int8,  # NO_CARD until the deal ends
    calls=np.int8,  # how many have been made in this hand
    called_by=(np.int8, len(CALL_NAMES)),  # a player or NOBODY, at `call - FIRST_CALL`
)
