"""Batches and networks: speed, the responder's calibration, and the shipped networks' strength."""

import importlib.util
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.policy import Policy
from open_spiel.python.rl_environment import Environment

import skull_spiel
from scripts.benchmarks import rule_bots
from scripts.benchmarks.harness import ROUNDS, Outcome, Row, Work, compare_rates, race
from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.algorithms.policies.network import Layer, NetworkPolicy
from skull_spiel.algorithms.runtime.batches import view_size

CARD_GAMES = ("skull_roses", "truco", "mini_tichu", "hanafuda", "koi_koi")
GAMES, STEPS = 1024, 50
# The game, the opponent, how many games they play, and the win rate to reach.
RIVALS = (
    ("truco", "truco_markov", 1000, 0.80),
    ("truco", "ismcts", 200, 0.65),
    ("mini_tichu", "tichu_fsm", 1000, 0.65),
    ("hanafuda", "greedy", 20_000, 0.55),
    ("koi_koi", "ismcts", 200, 0.55),
    *((f"skull_roses(players={seats})", "ismcts", 120, 1 / seats) for seats in range(3, 7)),
)
# The same for `network_search`. Against the network that it improves on, it must be clear of par.
SEARCH_RIVALS = (
    ("hanafuda", "greedy", 1000, 0.58),
    ("hanafuda", "network", 600, None),
    ("truco", "network", 100, None),
)
# No network or search was trained or chosen on this seed.
SCORING_SEED = 2027
PPO_SECONDS = 240
# What the default lower bound must find against these networks.
LEAST_BOUNDS = {"truco": 0.15, "skull_roses(players=3)": 0.3}


def rows() -> Iterator[Row]:
    for name in CARD_GAMES:
        yield Row(f"VectorEnv against rl_environment on {name}", partial(_stepping, name, True, 15))
    for name in CARD_GAMES:
        yield Row(f"dense VectorEnv on {name}", partial(_stepping, name, False, None))
    yield Row("VectorEnv on two threads against one", _threads)
    yield Row("VectorEnv against Pgx on noughts and crosses", _against_pgx)
    yield Row("match of networks against one state at a time", _batched_match)
    yield Row("certificate of a network on skull_roses", _certificate)
    yield Row("ppo on tiny_truco", _tiny_ppo)
    yield Row("ppo against truco_markov", _truco_ppo)
    for kind in ("outcome_mccfr", "a random network"):
        yield Row(f"lower bound of {kind} on skull_roses", partial(_responder, kind))
    for name, least in LEAST_BOUNDS.items():
        yield Row(f"lower bound of the network on {name}", partial(_network_bound, name, least))
    for name, rival, count, share in RIVALS:
        yield Row(f"network against {rival} on {name}", partial(_wins, name, rival, count, share))
    for name, rival, count, goal in SEARCH_RIVALS:
        title = f"network_search against {rival} on {name}"
        yield Row(title, partial(_searching, name, rival, count, goal))
    for seats in range(3, 7):
        for rule in rule_bots.RULES:
            name = f"skull_roses(players={seats})"
            yield Row(f"network against {rule.__name__} on {name}", partial(_table, name, rule))
    for habit in rule_bots.TRUCO_RULES:
        yield Row(f"network and ismcts against {habit} on truco", partial(_truco_rule, habit))


def _replaying(env: Any) -> Work:
    """Steps through recorded random actions, so that choosing them is not timed."""
    rng, batch, recorded = np.random.default_rng(0), env.reset(seed=0), []
    for _ in range(STEPS):
        mask = batch.legal_action_mask
        recorded.append((rng.random(mask.shape) * mask).argmax(axis=1))
        batch = env.step(recorded[-1])

    def work() -> float:
        env.reset(seed=0)
        for actions in recorded:
            env.step(actions)
        return STEPS * env.games

    return work


def _stepping(name: str, sparse: bool, at_least: float | None) -> Outcome:
    """The peer plays OpenSpiel's C++ Leduc poker."""
    peer = Environment("leduc_poker")

    def leduc() -> float:
        step, steps = peer.reset(), 0
        while not step.last():
            seen = step.observations
            step, steps = peer.step([seen["legal_actions"][seen["current_player"]][-1]]), steps + 1
        return steps

    view = "position" if sparse else "observation"
    env = skull_spiel.VectorEnv(name, GAMES, view=view, sparse=sparse)
    return race(_replaying(env), leduc, "steps", at_least)


def _threads() -> Outcome:
    """In wall time, with enough games to share."""

    def rate(work: Work) -> float:
        began = time.perf_counter()
        return work() / (time.perf_counter() - began)

    options: dict[str, Any] = {"view": "position", "sparse": True}
    envs = (skull_spiel.VectorEnv("koi_koi", 8 * GAMES, threads=n, **options) for n in (2, 1))
    two, one = map(_replaying, envs)
    return compare_rates([(rate(two), rate(one)) for _ in range(ROUNDS)], "steps", None)


def _against_pgx() -> Outcome:
    if importlib.util.find_spec("pgx") is None:
        return Outcome("Pgx is not installed")
    import jax
    import pgx
    from pgx.experimental import auto_reset

    peer, keys = pgx.make("tic_tac_toe"), jax.random.split(jax.random.PRNGKey(0), GAMES)
    step = jax.jit(jax.vmap(auto_reset(peer.step, peer.init)))
    start, rng = jax.jit(jax.vmap(peer.init))(keys), np.random.default_rng(0)
    state, recorded = start, []
    for _ in range(STEPS):
        mask = np.asarray(state.legal_action_mask)
        recorded.append(jax.numpy.asarray((rng.random(mask.shape) * mask).argmax(axis=1)))
        state = step(state, recorded[-1], keys)

    def theirs() -> float:
        state = start
        for actions in recorded:
            state = step(state, actions, keys)
        jax.block_until_ready(state)
        return STEPS * GAMES

    return race(
        _replaying(skull_spiel.VectorEnv("tiny_piskvorky(surface=plane)", GAMES)), theirs, "steps"
    )


def _random_network(name: str, view: str = "position") -> NetworkPolicy:
    game, rng, width = pyspiel.load_game(name), np.random.default_rng(0), 128
    shapes = (view_size(engine_of(game), view), width), (width, game.num_distinct_actions())
    layers = [Layer(rng.normal(0, 0.2, shape), np.zeros(shape[1])) for shape in shapes]
    return NetworkPolicy(game, layers, view, {})


class _OneAtATime(Policy):
    """The same network, asked as OpenSpiel asks a policy."""

    def __init__(self, policy: Policy) -> None:
        super().__init__(policy.game, policy.player_ids)
        vars(self).update(action_probabilities=policy.action_probabilities)


def _batched_match() -> Outcome:
    network = _random_network("truco")

    def playing(policy: Policy, count: int) -> Work:
        return lambda: skull_spiel.match("truco", [policy] * 2, games=count, workers=1).games

    return race(playing(network, 1000), playing(_OneAtATime(network), 40), "games", 20)


def _certificate() -> Outcome:
    began = time.process_time()
    bounds = skull_spiel.certificate("skull_roses", _random_network("skull_roses", "observation"))
    seconds = time.process_time() - began
    return Outcome(f"{bounds} in {seconds:.1f} s, target 60 s", seconds, seconds < 60, is_cost=True)


def _tiny_ppo() -> Outcome:
    found = skull_spiel.solve("tiny_truco", "ppo", target=0.05, seconds=PPO_SECONDS)
    figures = f"{found.exploitability:.3f} after {found.iterations} iterations, target 0.05"
    return Outcome(figures, found.exploitability, found.stopped_by == "target", is_cost=True)


def _truco_ppo() -> Outcome:
    policy = skull_spiel.solve("truco", "ppo", seconds=PPO_SECONDS).policy
    return _wins("truco", "truco_markov", 1000, 0.72, policy)


def _responder(kind: str) -> Outcome:
    policy: Policy = _random_network("skull_roses")
    if kind == "outcome_mccfr":
        options: dict[str, Any] = {"key": "observation", "iterations": 10**6, "seed": 1}
        policy = skull_spiel.solve("skull_roses", kind, **options).policy
    truth = skull_spiel.certificate("skull_roses", policy)
    response = "tabular" if kind == "outcome_mccfr" else "ppo"
    bound = skull_spiel.exploitability_lower_bound(
        "skull_roses", policy, seed=SCORING_SEED, response=response
    )
    share = bound.low / truth.high if bound.low <= truth.high else 0
    return Outcome(
        f"{bound:.3f} of {truth.high:.3f}; target 90%, at its low end", share, share >= 0.9
    )


def _network_bound(name: str, least: float) -> Outcome:
    bound = skull_spiel.exploitability_lower_bound(name, "network", seed=SCORING_SEED)
    return Outcome(f"{bound:.3f}; target {least}, at its low end", bound.low, bound.low >= least)


def _wins(name: str, rival: Any, count: int, share: float, ours: Any = "network") -> Outcome:
    won = skull_spiel.match(name, [ours, rival], games=count, seed=SCORING_SEED).win_rate
    figures = f"wins {won:.1%} of {count:,} games, target {share:.0%}"
    return Outcome(figures, won.mean, won.mean >= share)


def _searching(name: str, rival: str, count: int, goal: float | None) -> Outcome:
    result = skull_spiel.match(name, ["network_search", rival], games=count, seed=SCORING_SEED)
    won, pace = result.win_rate, f"{1000 * result.seconds_per_move[0]:.0f} ms a move"
    target = f"{goal:.0%}" if goal else "clear of 50%"
    is_met = won.mean >= goal if goal else won.low > 0.5
    figures = f"wins {won:.1%} of {count:,} games at {pace}, target {target}"
    return Outcome(figures, won.mean, is_met)


def _table(name: str, rule: rule_bots.Rule) -> Outcome:
    game = pyspiel.load_game(name)
    return _wins(name, rule_bots.as_policy(game, rule), 3000, 1 / game.num_players())


def _truco_rule(rule: str) -> Outcome:
    rival = rule_bots.as_truco_policy(pyspiel.load_game("truco"), rule)
    network, search = (
        skull_spiel.match("truco", [bot, rival], games=count, seed=SCORING_SEED).win_rate
        for bot, count in (("network", 2000), ("ismcts", 100))
    )
    figures = f"network wins {network:.1%} and ismcts {search:.1%}, target no less than ismcts"
    return Outcome(figures, network.mean, network.mean >= search.mean)
