"""A game between people and bots, whatever shows it."""

import copy
import random
from collections.abc import Sequence
from typing import TypeAlias

import pyspiel

from skull_spiel.algorithms.arguments.checks import as_count, as_seat
from skull_spiel.algorithms.bots import entrants
from skull_spiel.algorithms.bots.entrants import EntrantLike
from skull_spiel.algorithms.bots.seated import SeatedBots
from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.game_access.compiled_game import hides_nothing
from skull_spiel.algorithms.game_access.requirements import require_sequential
from skull_spiel.algorithms.game_access.traversal import sample_chance
from skull_spiel.api.bots import default_bot, enter
from skull_spiel.api.narrate import Event, Story, guide_of, story_of
from skull_spiel.api.records.files import GameRecord, Recorded, as_record
from skull_spiel.api.render import Picture, as_text, view_of
from skull_spiel.games.core.guide import Reader, capitalised
from skull_spiel.games.core.words import ONLOOKER
from skull_spiel.games.drawing.scene import with_you

Seat: TypeAlias = EntrantLike | pyspiel.Bot | None
Bots: TypeAlias = Seat | Sequence[Seat]

HUMAN = "human"


class InteractiveGame:
    """Bots and chance move at once, so it always waits for a person or has ended."""

    def __init__(
        self, start: pyspiel.Game | Recorded, bots: Bots, player: int, seed: int | None
    ) -> None:
        record = (
            GameRecord(start.new_initial_state())
            if isinstance(start, pyspiel.Game)
            else as_record(start)
        )
        require_sequential(game := record.state.get_game())
        self.seed = random.randrange(10**6) if seed is None else seed
        self.seed = as_count("seed", self.seed, least=0)
        self.game, self.states = game, [game.new_initial_state()]
        for action in record.state.history():
            self.states.append(self.state.child(action))
        self.is_recorded, engine = self.state.is_terminal(), compiled_game.engine_if_ours(game)
        self.definition = engine.definition if engine else None
        self.guide = guide_of(game)
        self._bots: dict[int, pyspiel.Bot] = {}
        self.names = [*(record.players or ["unnamed"] * game.num_players())] * self.is_recorded
        self.people = []
        for seat, entrant in enumerate([] if self.is_recorded else seating(game, bots, player)):
            if entrant is None:
                self.names.append(HUMAN)
                self.people.append(seat)
                continue
            if isinstance(entrant, pyspiel.Bot):
                bot, name = entrant, getattr(entrant, "name", None) or type(entrant).__name__
            else:
                entered = enter(game, entrant)
                bot, name = entered.bot(seat, self.seed + seat), entered.name
            self._bots[seat] = bot
            self.names.append(entrants.label(str(name), bot, game))
        if len(self.people) == 1:
            self.names[self.people[0]] = "you"
        # Of several people at one screen, the one who last asked to see their cards.
        self._holder: int | None = None
        # In a copy that is shown while bots think, the person who moved last.
        self.mover: int | None = None
        # What followed each of their moves, by the history up to and with it. Bots draw on their
        # own generators, so only this gives a move that was taken back the same reply.
        self._replies: dict[tuple[int, ...], list[pyspiel.State]] = {}
        # While bots think, the states up to the one that they are at.
        self.so_far = self.states
        self._seated = SeatedBots(self._bots)
        self._seated.restart()
        self.was_begun = len(self.states) > 1
        if self.was_begun:
            self._restart_at(self.states)
        self._play_on()

    @property
    def state(self) -> pyspiel.State:
        return self.states[-1]

    @property
    def _seat(self) -> int:
        return self.state.current_player() if self.mover is None else self.mover

    @property
    def is_covered(self) -> bool:
        """Whether the next person has yet to ask for their cards."""
        is_shared = len(self.people) > 1 and not hides_nothing(self.game)
        is_theirs = self._holder == self._seat
        return is_shared and not (is_theirs or self.state.is_terminal())

    def uncover(self) -> None:
        self._holder = self.state.current_player()

    @property
    def reader(self) -> Reader:
        """Whose eyes to use. When the game is over, nothing is hidden."""
        is_open = self.state.is_terminal() or hides_nothing(self.game)
        if is_open or self.is_covered:
            is_alone = len(self.people) == 1
            return Reader(self.people[0] if is_alone else None, sees_all=is_open)
        return Reader(self._seat, sees_all=False)

    def story(self) -> Story:
        """Its events are the frames to show. The last is of the present state."""
        events, result = story_of(self.state, self.reader, self.states)
        now = len(self.states) - 1
        if now and self.states[0].is_player_node():
            events.insert(0, Event(0, ()))
        if not events or events[-1].moves < now or events[-1].ending is not None:
            events.append(Event(now, ()))
        return Story(events, result)

    def picture(self, event: Event | None = None) -> Picture:
        """By default, of the present state."""
        reader, definition = self.reader, self.definition
        draw = definition.draw if definition else None
        viewer = None if reader.sees_all else ONLOOKER if reader.seat is None else reader.seat
        if viewer == ONLOOKER and not (draw and self.guide.draws_onlooker):
            return as_text("The cards are hidden.")
        if definition and draw and event and event.ending is not None:
            picture = Picture(*draw(event.ending, definition.tables, viewer))
        else:
            picture = view_of(self.states[event.moves if event else -1], viewer)
        if draw and reader.seat is not None:
            return Picture(with_you(picture.svg, reader.seat), with_you(picture.text, reader.seat))
        return picture

    def move(self, action: int) -> None:
        """If a bot then fails, the move is taken back."""
        self.state.clone().apply_action_with_legality_check(action)
        length, line = len(self.states), (*self.state.history(), action)
        if line in self._replies:
            self._restart_at(self.states + self._replies[line])
            return
        try:
            self._play_on(action)
        except BaseException:
            self._restart_at(self.states[:length])
            raise
        self._replies[line] = self.states[length:]

    def as_it_stands(self) -> "InteractiveGame":
        """A copy to show while bots think, as the person who has just moved sees it."""
        waiting = copy.copy(self)
        waiting.states, waiting.mover = self.so_far, self.state.current_player()
        return waiting

    def last_human_step(self, seat: int | None = None) -> int | None:
        """The place of the last state in which a person moved, or the one in this seat."""
        seats = self.people if seat is None else [seat]
        steps = reversed(range(len(self.states) - 1))
        return next((step for step in steps if self.states[step].current_player() in seats), None)

    def undo(self) -> bool:
        """Takes back a person's last move and all that followed. False if there is none."""
        step = self.last_human_step()
        if step is not None:
            for bot in self._bots.values():
                entrants.require_restartable(bot)
            self._restart_at(self.states[: step + 1])
        return step is not None

    def seats(self) -> str:
        seats = ", ".join(f"player {seat}: {name}" for seat, name in enumerate(self.names))
        return f"{capitalised(seats)}{self.origin()}"

    def origin(self) -> str:
        return "; a recorded game." if self.is_recorded else f"; seed {self.seed}."

    def returns(self) -> str:
        paid = enumerate(zip(self.names, self.state.returns(), strict=True))
        return "Returns: " + ", ".join(
            f"player {seat} ({name}) {won:+z.4g}" for seat, (name, won) in paid
        )

    def _play_on(self, chosen: int | None = None) -> None:
        """Makes the person's move, if one is given, and then those of the bots and of chance."""
        state, earlier = self.state.clone(), self.states[:-1]
        step = len(earlier)

        def others(state: pyspiel.State) -> int | None:
            if state.is_chance_node():
                # The same draw for the same step, so that undoing does not reshuffle.
                return sample_chance(state, random.Random(repr((self.seed, len(earlier) + 1))))
            return chosen if len(earlier) == step else None

        def watch(before: pyspiel.State, action: int) -> None:
            earlier.append(before.clone())
            self.so_far = [*earlier, before.child(action)]

        self._seated.play(state, others, watch)
        self.states = [*earlier, state]

    def _restart_at(self, states: list[pyspiel.State]) -> None:
        self.states = states
        for bot in self._bots.values():
            entrants.restart_at(bot, self.state.clone())


def seating(game: pyspiel.Game, bots: Bots, player: int) -> list[Seat]:
    """An entrant for each seat, with None for a person."""
    seats = game.num_players()
    player = as_seat(player, seats)
    if bots is None:
        bots = default_bot(game)
    given = list(bots) if isinstance(bots, Sequence) and not isinstance(bots, str) else [bots]
    given = [
        None if isinstance(each, str) and each.strip().lower() == HUMAN else each for each in given
    ]
    if len(given) == 1:
        given *= seats - 1
    if len(given) == seats - 1:
        given.insert(player, None)
    if len(given) != seats:
        raise ValueError(
            f"give one bot, {seats - 1} opponents or all {seats} seats, not {len(given)}"
        )
    return given
