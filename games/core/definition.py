"""A game with its parameters filled in, which its `define` returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from skull_spiel.games.core.contract import (
    CHANCE,
    NO_TABLES,
    Array,
    Position,
    Rules,
    Tables,
    new_record,
)

if TYPE_CHECKING:  # so that a change of wording recompiles nothing
    from skull_spiel.games.core.guide import Guide


def _fields_of(position: Position, tables: Tables) -> dict[str, Any]:
    return {name: position[name].tolist() for name in position.dtype.names if name != "to_act"}


def _describe_fields(position: Position, tables: Tables) -> str:
    return ", ".join(f"{name} {value}" for name, value in _fields_of(position, tables).items())


@dataclass(frozen=True, kw_only=True)
class Definition:
    """A game with its parameters filled in.

    Attributes:
        rules: The compiled functions.
        tables: The record that the rules get as `tables`, from `new_record`.
        teams: Each player's team, which also gives their number. By default `(0, 1)`; use
            `range(players)` where all play alone.
        action_names: The name of each action id.
        chance_names: The name of each chance outcome.
        told_words: The text of each word that the rules tell, by its number. Texts are distinct
            and hold no space.
        shown_words: The same for the words that only `summarise` shows, or only the onlooker is
            told. They have no place in a tensor.
        pieces: The name and shape of each piece that `write_tensor` fills, in order.
        max_marks: The most entries that it sets at once. Needed if the pieces have over 4,096.
        seat_axes: For the pieces that run over the seats, the axis that does: `{"piles": 0}`. An
            axis of another length starts with the teams. `ppo` then counts seats from the player
            who acts. The first piece must be `player`, from `one_hot_viewer`.
        seat_actions: The action that names each seat, if there are such.
        max_decisions: The most moves by players in one game.
        max_chance_nodes: The most moves by chance.
        max_words: The most words that one player, or the onlooker, is told in a game. Count
            those of chance's moves and of the last one.
        max_recent_words: The most in one chapter, which without `new_chapter` is the whole game.
            With 0, the observation is the summary alone.
        secrets_outlive_chapters: False if a chapter's hidden cards have no bearing on later ones,
            as where each hand is dealt afresh. A search then weighs only this chapter's moves.
        min_return: The least return.
        max_return: The greatest.
        describe: `(position, tables)`: the whole position as text, hidden parts too.
        as_dict: `(position, tables)`: the same as plain data.
        draw: `(position, tables, viewer)`: the SVG and the text of what a player sees, or of
            everything if the viewer is None. By default, `render` draws the state's strings.
        guide: The game in words, for `narrate` and `play`. By default, they show the told words.
        estimate: A `@compiled` function `(position, tables, payoffs)` that guesses the returns of
            an unfinished game, strictly between the least and the greatest. By default, the
            searches that stop at a depth guess a draw.
        cards_to_deal: `(position, tables)`: at a chance node, how many outcomes from here on make
            up one hand, which is dealt in ascending order. `replay` sorts them.
        could_be_dealt: A `@compiled` function `(position, tables, dealt, now)` that lets `subgame`
            skip most deals. It is false if the deal under way in `position` cannot give everyone
            the cards that they have shown by `now`. `dealt` is the position after the true deal.
        count_worlds: `(tables, player, words)`: how many histories teach the acting player these
            words, for `hidden_bits`. Where hands are dealt afresh, they are this chapter's words.
        deal_names: Other names for the chance ids during an opening deal of fixed length.
        deal_length: That length.
    """

    rules: Rules
    tables: Tables = field(default_factory=lambda: new_record(NO_TABLES))
    teams: Sequence[int] = (0, 1)
    action_names: Sequence[str]
    chance_names: Sequence[str] = ()
    told_words: Mapping[int, str]
    shown_words: Mapping[int, str] = field(default_factory=dict)
    pieces: Mapping[str, tuple[int, ...]]
    max_marks: int | None = None
    seat_axes: Mapping[str, int] = field(default_factory=dict)
    seat_actions: Sequence[int] = ()
    max_decisions: int
    max_chance_nodes: int = 0
    max_words: int
    max_recent_words: int = 0
    secrets_outlive_chapters: bool = True
    min_return: float
    max_return: float
    describe: Callable[[Position, Tables], str] = _describe_fields
    as_dict: Callable[[Position, Tables], dict[str, Any]] = _fields_of
    draw: Callable[[Position, Tables, int | None], tuple[str, str]] | None = None
    guide: "Guide | None" = None
    estimate: Callable[..., None] | None = None
    cards_to_deal: Callable[[Position, Tables], int] | None = None
    could_be_dealt: Callable[..., bool] | None = None
    count_worlds: Callable[[Tables, int, Array], float] | None = None
    deal_names: Sequence[str] = ()
    deal_length: int = 0

    @property
    def players(self) -> int:
        return len(self.teams)

    @property
    def chance_ids(self) -> int:
        return max(len(self.chance_names), len(self.deal_names))

    def names_for(self, player: int, move_number: int) -> Sequence[str]:
        if player != CHANCE:
            return self.action_names
        return self.deal_names if move_number < self.deal_length else self.chance_names


def rules_in(*modules: ModuleType, position: np.dtype, tables: np.dtype) -> Rules:
    """Takes each rule from the first of these modules that has a function of its name."""
    names = {each.name for each in fields(Rules)} - {"position", "tables", "version"}
    found = {name: vars(each)[name] for each in modules[::-1] for name in names & vars(each).keys()}
    return Rules(position=position, tables=tables, **found)
