"""A game in words, for people who play it."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Guide:
    """What a game says to a person.

    Attributes:
        rules: A short account of the rules.
    """

    rules: str
