"""What Truco players learn. `1:7o` reads "player 1 played the seven of ouros"."""

from skull_spiel.games.core.words import Numbering
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.truco.deck import DECK_SIZE
from skull_spiel.games.truco.parameters import MAX_HANDS, MAX_PLAYERS, Match, Parameters
from skull_spiel.games.truco.position import ACTION_NAMES, CANNOT_BEAT, FLOR

# Deeds. An action is its own deed, and so is FLOR, which follows them.
ANNOUNCES = FLOR + 1  # plus a count, or CANNOT_BEAT
DEEDS = ANNOUNCES + CANNOT_BEAT + 1

_words = Numbering()
_words.block(MAX_PLAYERS * DEEDS)
OWN_CARD = _words.block(DECK_SIZE)
NEW_HAND = _words.block()
SCORE = _words.block()
HANDS = _words.block()
MAO = _words.block(MAX_PLAYERS)
NUMBER = _words.block(MAX_HANDS + 1)
# For the onlooker, who has no cards to mark the end of the deal.
DEALT = _words.block()
# Only Paulista turns up a card.
VIRA = _words.block(DECK_SIZE)


@compiled
def said_of(player: int, deed: int) -> int:
    """The word for this player doing this deed."""
    return player * DEEDS + deed


def told_words(parameters: Parameters, actions: list[int]) -> dict[int, str]:
    deeds = {action: ACTION_NAMES[action] for action in actions}
    if parameters.flor_is_possible:
        deeds[FLOR] = "flor"
    if parameters.flor_is_possible or parameters.envido:
        deeds |= {ANNOUNCES + count: f"has{count}" for count in range(CANNOT_BEAT)}
        deeds[ANNOUNCES + CANNOT_BEAT] = "cannot-beat"
    return words_for(parameters, deeds)


def words_for(parameters: Match, deeds: dict[int, str]) -> dict[int, str]:
    """A hand's opening, the cards, and each of these deeds by each player."""
    return {
        NEW_HAND: "|",
        **{OWN_CARD + card: parameters.card_names[card] for card in parameters.card_ids},
        **{
            player * DEEDS + deed: f"{player}:{text}"
            for player in range(parameters.players)
            for deed, text in deeds.items()
        },
    }


def shown_words(parameters: Match) -> dict[int, str]:
    largest = max(parameters.target, parameters.most_hands)
    return {
        DEALT: "dealt",
        SCORE: "score",
        HANDS: "hands",
        **{MAO + player: f"mao={player}" for player in range(parameters.players)},
        **{NUMBER + number: str(number) for number in range(largest + 1)},
    }
