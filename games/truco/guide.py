"""Truco in words."""

from collections import Counter
from collections.abc import Iterator, Sequence

from skull_spiel.games.cards.sets import cards_in
from skull_spiel.games.core.contract import GAME_OVER, Position, Tables
from skull_spiel.games.core.guide import SCALES, Ending, Guide, Move, Result, Step, counted, listed
from skull_spiel.games.truco.bets import ENVIDO_POINTS, FLOR_POINTS, REAL_ENVIDO_POINTS
from skull_spiel.games.truco.counts import SUIT_BONUS
from skull_spiel.games.truco.deck import CARD_NAMES
from skull_spiel.games.truco.drawing import call_name, ranking, spoken
from skull_spiel.games.truco.parameters import Parameters
from skull_spiel.games.truco.position import (
    ACCEPT,
    CANNOT_BEAT,
    CONTRA_FLOR,
    DEALING,
    ENVIDO,
    FOLD,
    NO_CALL,
    REFUSE,
    SILENT,
    TEAMS,
    TIED,
    TRUCO,
)

# What points are won for.
HANDS, ENVIDOS, FLORS = "hands", "envido", "flor"


def guide(parameters: Parameters) -> Guide:
    return Guide(
        rules=list(_rules(parameters)),
        sentences=_sentences,
        result=_result,
        move=_move,
        marks=_marks,
        draws_onlooker=True,
        scale=SCALES[parameters.payoff],
        needless=_needless,
    )


def _rules(parameters: Parameters) -> Iterator[str]:
    teams = "Players 0 and 2 are a team against 1 and 3. " * (parameters.players > TEAMS)
    cap = f", or after {counted(parameters.max_hands, 'hand')}" * bool(parameters.max_hands)
    aim = "The higher score wins" if parameters.payoff == "win" else "You win your lead in points"
    yield f"{teams}The match ends when a side has {parameters.target} points{cap}. {aim}."
    if parameters.cards == 1:
        yield "Each player gets one card. The strongest takes the hand, and a tie goes to the lead."
    else:
        yield (
            f"Each player gets {parameters.cards} cards, and plays any one to each trick. The "
            "strongest card wins the trick and leads the next. Two tricks take the hand. If a "
            "trick is tied, the first that is won decides; if all are, whoever led first wins."
        )
    places = (f"#{place} {_level(cards)}" for place, cards in enumerate(ranking(parameters), 1))
    yield f"From the strongest down, as each card shows: {', '.join(places)}."
    ladder = [f"{call_name(TRUCO + n)} ({n + 2})" for n in range(parameters.top_value - 1)]
    raising = (
        f" On your turn you may raise that, a step at a time: {', '.join(ladder)}. The other side "
        "accepts, raises or refuses, which gives up the hand at its value so far."
    )
    folding = " Folding gives up the hand at its present value." * parameters.fold
    yield f"A hand is worth 1 point.{raising * bool(ladder)}{folding}"
    if parameters.envido:
        yield (
            f"Envido is a side bet on the best count: {SUIT_BONUS} plus two cards of one suit, or "
            "else your highest card, where 10, 11 and 12 count nothing. Call it before you play a "
            f"card. Envido stakes {ENVIDO_POINTS}, real envido {REAL_ENVIDO_POINTS} more, and "
            "falta envido all that the leader still needs. Refusing costs the stake so far, or 1. "
            "Of equal counts, the first from the player who leads the hand wins."
        )
    if parameters.flor_is_possible:
        yield (
            f"Three cards of one suit are a flor, which is declared for you and scores "
            f"{FLOR_POINTS}. It cancels envido. If both sides have one, they bet on the higher: "
            f"{SUIT_BONUS} plus its three cards. A tie goes to the first from the lead."
        )


def _level(cards: Sequence[str]) -> str:
    """Cards of one strength, which share a rank."""
    rank = cards[0][:-1]
    if len(cards) == len("eboc"):
        return f"any {rank}"
    return f"the {rank} of {' or '.join(spoken(card).partition(' of ')[2] for card in cards)}"


def _sentences(step: Step) -> Iterator[str | Ending]:
    before, after, action, who = step.before, step.after, step.action, step.name(step.player)
    is_hand_over = after.hands_played > before.hands_played
    end = step.after_with(max_hands=after.hands_played) if is_hand_over else after
    if before.phase == DEALING:
        yield from _deal(step) if after.phase != DEALING else ()
    elif action < FOLD:
        yield f"{who} played the {spoken(CARD_NAMES[action])}."
        yield from _trick(step, end) if end.trick > before.trick else ()
    elif action == FOLD:
        yield f"{who} folded."
    elif action > REFUSE:
        yield f"{who} called {call_name(action)}: {_stakes(after)}."
    elif action == ACCEPT and _bet_of(before.pending) == HANDS:
        yield f"{who} accepted, so the hand became worth {after.hand_value}."
    else:
        answer = "accepted" if action == ACCEPT else "refused"
        yield f"{who} {answer} the {call_name(before.pending)}."
        yield from _showdown(step) if action == ACCEPT else ()
    yield from _scoring(step)
    if is_hand_over and after.to_act != GAME_OVER:
        yield Ending(end)


def _seats(step: Step) -> list[int]:
    """From the first to lead."""
    return [int(step.before.mao + n) % step.tables.players for n in range(step.tables.players)]


def _deal(step: Step) -> Iterator[str]:
    after = step.after
    yield f"hand {after.hands_played + 1} was dealt, with {step.name(after.mao)} to lead."
    for seat in filter(step.sees, _seats(step)):
        cards = (f"the {spoken(CARD_NAMES[card])}" for card in cards_in(after.dealt[seat]))
        yield f"{step.name(seat)} got {listed(cards)}."
    for seat in _seats(step):
        if after.has_flor[seat]:
            yield f"{step.name(seat)} declared a flor: three cards of one suit."
    if after.pending != NO_CALL:
        yield f"with a flor on each side, that was a bet: {_stakes(after)}."


def _trick(step: Step, end: Position) -> Iterator[str]:
    if end.trick_winner[end.trick - 1] == TIED:
        yield f"trick {end.trick} was tied."
    else:
        yield f"{step.name(end.turn)} won trick {end.trick}."
    tricks = end.trick_winner[: end.trick].tolist()
    if end.hands_played > step.before.hands_played and TIED in tricks:
        is_all_tied = set(tricks) == {TIED}
        decider = "the side that led first" if is_all_tied else "the first trick that was won"
        yield f"after a tie, {decider} takes the hand."


def _showdown(step: Step) -> Iterator[str]:
    for seat in _seats(step):
        if (count := step.after.announced[seat]) == CANNOT_BEAT:
            yield f"{step.name(seat)} could not beat that."
        elif count != SILENT:
            yield f"{step.name(seat)} had a count of {count}."


def _stakes(position: Position) -> str:
    accepted = counted(position.if_accepted, "point")
    return f"{accepted} at stake if accepted, and {position.if_refused} if refused"


def _bet_of(call: int) -> str:
    return FLORS if call >= CONTRA_FLOR else ENVIDOS if call >= ENVIDO else HANDS


def _gains(step: Step) -> Iterator[tuple[int, str, int]]:
    """The team that scored, what for, and how much."""
    won = FLORS if step.before.phase == DEALING else _bet_of(step.before.pending)
    for team, points in enumerate((step.after.score - step.before.score).tolist()):
        if points:
            yield team, won, points


def _scoring(step: Step) -> Iterator[str]:
    for team, won, points in _gains(step):
        prize = "hand" if won == HANDS else won
        capped = ", which reached the target" * int(step.after.score[team] == step.tables.target)
        yield f"{step.side(team)} won the {prize} and {counted(points, 'point')}{capped}."
        scores = (f"{step.after.score[side]} for {step.side(side)}" for side in range(TEAMS))
        yield f"that made it {listed(scores)}."


def _result(steps: Sequence[Step]) -> Result:
    step, tables = steps[-1], steps[-1].tables
    tallies = [Counter({"at the start": int(score)}) for score in tables.starting_score]
    for each in steps:
        for team, won, points in _gains(each):
            tallies[team][won] += points
    items = {step.side(team): list((+tally).items()) for team, tally in enumerate(tallies)}
    low, high = sorted(step.after.score.tolist())
    hands = f"after {counted(step.after.hands_played, 'hand')}"
    # With the payoff `points`, a head start is not winnings.
    gains = step.after.score - tables.starting_score * tables.pays_points
    if gains[0] == gains[1]:
        return Result(f"the match was drawn {hands}.", items)
    winner = step.side(int(gains.argmax()))
    if tables.pays_points and tables.starting_score[0] != tables.starting_score[1]:
        return Result(f"{winner} gained more, {gains.max()} points to {gains.min()}.", items)
    why = "by reaching the target" if high == tables.target else hands
    return Result(f"{winner} won the match, {high} points to {low}, {why}.", items)


def _move(position: Position, tables: Tables, action: int) -> Move:
    if action < FOLD:
        return Move(f"Play the {spoken(CARD_NAMES[action])}", [CARD_NAMES[action]])
    if action == FOLD:
        return Move(f"Fold, and lose {position.hand_value}")
    if action == ACCEPT:
        return Move(f"Accept, and play for {position.if_accepted}")
    if action == REFUSE:
        return Move(f"Refuse, and lose {position.if_refused}")
    is_raise = position.pending != NO_CALL and _bet_of(position.pending) == _bet_of(action)
    worth = f", for {action - TRUCO + 2} points" if _bet_of(action) == HANDS else " (side bet)"
    return Move(f"{'Raise to' if is_raise else 'Call'} {call_name(action)}{worth}")


def _needless(position: Position, tables: Tables) -> list[int]:
    """Playing on and refusing every raise costs what a fold does, unless envido may yet come."""
    is_open = position.envido_is_open and position.hand_value == 1 and not position.trick
    return [] if is_open and tables.actions >> ENVIDO & 1 else [FOLD]


def _marks(step: Step) -> list[str]:
    is_card = step.before.phase != DEALING and step.action < FOLD
    return [CARD_NAMES[step.action]] if is_card else []
