"""What the guides of both Trucos say."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from skull_spiel.games.cards.sets import cards_in
from skull_spiel.games.core.contract import GAME_OVER, Position
from skull_spiel.games.core.guide import Ending, Move, Result, Step, counted, listed
from skull_spiel.games.truco.parameters import MAX_CARDS, Match
from skull_spiel.games.truco.position import TEAMS, TIED

# What points are won for, unless by a side bet.
HANDS = "hands"
TRICKS_RULE = (
    f"Each player gets {MAX_CARDS} cards, and plays any one to each trick. The strongest card wins "
    "the trick and leads the next. Two tricks take the hand. If a trick is tied, the first that is "
    "won decides; if all are, whoever led first wins."
)


def match_rule(parameters: Match) -> str:
    teams = "Players 0 and 2 are a team against 1 and 3. " * (parameters.players > TEAMS)
    cap = f", or after {counted(parameters.max_hands, 'hand')}" * bool(parameters.max_hands)
    aim = "The higher score wins" if parameters.payoff == "win" else "You win your lead in points"
    return f"{teams}The match ends when a side has {parameters.target} points{cap}. {aim}."


def raising_rule(ladder: Sequence[str]) -> str:
    raising = (
        f" On your turn you may raise that, a step at a time: {', '.join(ladder)}. The other side "
        "accepts, raises or refuses, which gives up the hand at its value so far."
    )
    return f"A hand is worth 1 point.{raising * bool(ladder)}"


def answer(position: Position, is_accepted: bool) -> Move:
    if is_accepted:
        return Move(f"Accept, and play for {position.if_accepted}")
    return Move(f"Refuse, and lose {position.if_refused}")


def seats(step: Step) -> list[int]:
    """From the first to lead."""
    return [int(step.before.mao + n) % step.tables.players for n in range(step.tables.players)]


def deal(step: Step, spoken: Callable[[int], str]) -> Iterator[str]:
    after = step.after
    yield f"hand {after.hands_played + 1} was dealt, with {step.name(after.mao)} to lead."
    for seat in filter(step.sees, seats(step)):
        cards = (f"the {spoken(card)}" for card in cards_in(after.dealt[seat]))
        yield f"{step.name(seat)} got {listed(cards)}."


def _before_clearing(step: Step) -> Position:
    """The position after the step, with the cards of a finished hand still on the table."""
    hands = step.after.hands_played
    return step.after_with(max_hands=hands) if hands > step.before.hands_played else step.after


def trick_result(step: Step) -> Iterator[str]:
    end = _before_clearing(step)
    if end.trick == step.before.trick:
        return
    if end.trick_winner[end.trick - 1] == TIED:
        yield f"trick {end.trick} was tied."
    else:
        yield f"{step.name(end.turn)} won trick {end.trick}."
    tricks = end.trick_winner[: end.trick].tolist()
    if end.hands_played > step.before.hands_played and TIED in tricks:
        is_all_tied = set(tricks) == {TIED}
        decider = "the side that led first" if is_all_tied else "the first trick that was won"
        yield f"after a tie, {decider} takes the hand."


def stakes(position: Position) -> str:
    accepted = counted(position.if_accepted, "point")
    return f"{accepted} at stake if accepted, and {position.if_refused} if refused"


def _gains(step: Step) -> list[tuple[int, int]]:
    """The team that scored, and how much."""
    gains = enumerate((step.after.score - step.before.score).tolist())
    return [(team, points) for team, points in gains if points]


def scoring(step: Step, won: str = HANDS) -> Iterator[str | Ending]:
    for team, points in _gains(step):
        prize = "hand" if won == HANDS else won
        capped = ", which reached the target" * int(step.after.score[team] == step.tables.target)
        yield f"{step.side(team)} won the {prize} and {counted(points, 'point')}{capped}."
        scores = (f"{step.after.score[side]} for {step.side(side)}" for side in range(TEAMS))
        yield f"that made it {listed(scores)}."
    if step.after.hands_played > step.before.hands_played and step.after.to_act != GAME_OVER:
        yield Ending(_before_clearing(step))


def result(steps: Sequence[Step], won_for: Callable[[Step], str] = lambda step: HANDS) -> Result:
    step, tables = steps[-1], steps[-1].tables
    tallies = [Counter({"at the start": int(score)}) for score in tables.starting_score]
    for each in steps:
        for team, points in _gains(each):
            tallies[team][won_for(each)] += points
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
