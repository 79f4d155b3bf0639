"""What Paulista players learn. They have Gaudério's words, with their own actions as the deeds."""

from skull_spiel.games.truco.paulista.deck import CARD_NAMES
from skull_spiel.games.truco.paulista.parameters import Parameters
from skull_spiel.games.truco.paulista.position import ACCEPT, ACTION_NAMES, HIDE, REFUSE, TRUCO
from skull_spiel.games.truco.words import VIRA, words_for

# The deed that the opponent hears when a card is hidden. Gaudério's DEEDS leave room for it.
HIDES_A_CARD = len(ACTION_NAMES)


def told_words(parameters: Parameters) -> dict[int, str]:
    cards = parameters.card_ids
    actions = [*cards, ACCEPT, REFUSE, *range(TRUCO, TRUCO + parameters.calls)]
    deeds = {action: ACTION_NAMES[action] for action in actions}
    if parameters.face_down:
        deeds |= {HIDE + card: f"hide-{CARD_NAMES[card]}" for card in cards}
        deeds[HIDES_A_CARD] = "hide"
    viras = {VIRA + card: f"vira={CARD_NAMES[card]}" for card in cards}
    return words_for(parameters, deeds) | viras
