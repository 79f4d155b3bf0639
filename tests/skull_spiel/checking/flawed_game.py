"""A little card game in which one flaw at a time can be planted.

Each player gets one of three cards. Player 0, player 1 and player 0 again say "a" or "b".
"""

import itertools

import numpy as np
import pyspiel

DEALS = list(itertools.permutations(range(3), 2))
LENGTH = 3
KINDS = pyspiel.GameType
TYPE = pyspiel.GameType(
    short_name="flawed",
    long_name="Flawed",
    dynamics=KINDS.Dynamics.SEQUENTIAL,
    chance_mode=KINDS.ChanceMode.EXPLICIT_STOCHASTIC,
    information=KINDS.Information.IMPERFECT_INFORMATION,
    utility=KINDS.Utility.ZERO_SUM,
    reward_model=KINDS.RewardModel.TERMINAL,
    max_num_players=2,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=True,
    provides_observation_string=False,
    provides_observation_tensor=False,
    parameter_specification={"flaw": "none"},
    default_loadable=False,
)


class Game(pyspiel.Game):
    def __init__(self, parameters):
        super().__init__(TYPE, pyspiel.GameInfo(6, 6, 2, -1, 1, 0, LENGTH), parameters)
        self.flaw = parameters["flaw"]

    def new_initial_state(self):
        return State(self)

    def make_py_observer(self, kind=None, parameters=None):
        return Observer(self.flaw)

    def __reduce__(self):
        return Game, (self.get_parameters(),)


class State(pyspiel.State):
    def current_player(self):
        return [-1, 0, 1, 0, -4][self.move_number()]

    def is_terminal(self):
        return self.move_number() > LENGTH

    def _legal_actions(self, player):
        return [1, 0] if self.get_game().flaw == "unsorted" else [0, 1]

    def chance_outcomes(self):
        return [(deal, 0.2 if self.get_game().flaw == "odds" else 1 / 6) for deal in range(6)]

    def _apply_action(self, action):
        pass

    def _action_to_string(self, player, action):
        return "abcdef"[action]

    def returns(self):
        if not self.is_terminal():
            return [0, 0]
        mine, theirs = DEALS[self.history()[0]]
        won = 1 if (mine > theirs) == self.history()[1] else -1
        return [won, won if self.get_game().flaw == "sum" else -won]

    def resample_from_infostate(self, player, sampler):
        flaw, (deal, *said) = self.get_game().flaw, self.history()
        fitting = [other for other in range(6) if DEALS[other][player] == DEALS[deal][player]]
        if flaw != "peeking":
            deal = fitting[sampler() < (0.02 if flaw == "biased" else 0.5)]
        state = self.get_game().new_initial_state()
        for action in (deal, *said):
            state.apply_action(action)
        return state

    def __str__(self):
        return str(self.history())


class Observer:
    def __init__(self, flaw):
        self.flaw = flaw
        self.tensor = np.zeros(4 + LENGTH, np.float32)
        self.dict = {"all": self.tensor}

    def known(self, state, player):
        if state.move_number() == 0:
            return [player]
        deal, *said = state.history()
        theirs = DEALS[deal][1 - player] if self.flaw == "leak" else 0
        if self.flaw == "forgetful" and len(said) == 2:
            said[0] = 0
        return [player, DEALS[deal][player], theirs, len(said), *said]

    def set_from(self, state, player):
        known = self.known(state, player)
        self.tensor[:] = 0
        self.tensor[: len(known)] = known
        if self.flaw == "coarse":
            self.tensor[-2:] = 0
        if self.flaw == "leaking_tensor" and state.move_number():
            self.tensor[2] = state.history()[0]

    def string_from(self, state, player):
        return str(self.known(state, player))


pyspiel.register_game(TYPE, Game)
