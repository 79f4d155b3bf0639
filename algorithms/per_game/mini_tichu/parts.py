"""The parts of the player that can be switched off."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parts:
    """Each comment says what happens without the part."""

    decomposition: bool = True  # each rank's cards stay together
    guarantees: bool = True  # played cards are forgotten, and count as unseen
    evaluation: bool = True  # every combination scores the same
    winning_hand: bool = True  # no hand is rated as winning
    machines: bool = True  # it follows defensively, whoever played
    aggressive: bool = True  # it plays defensively instead
    pass_state: bool = True  # the partner's play is answered like an opponent's
    suit_steps: bool = True  # it takes the first suits on offer
    endgame: bool = True  # the machines play to the end
