# The public names. lazy_loader reads this file, and needs its imports to be relative.
# ruff: noqa: TID252

from .algorithms.policies.tensor import TensorPolicy as TensorPolicy
from .algorithms.support.estimates import Estimate as Estimate
from .api.bots import make_bot as make_bot
from .api.bots import register_bot as register_bot
from .api.evaluation.exact import BestResponse as BestResponse
from .api.evaluation.exact import best_response as best_response
from .api.evaluation.exact import certificate as certificate
from .api.evaluation.exact import exploitability as exploitability
from .api.evaluation.exact import nash_conv as nash_conv
from .api.evaluation.lower_bound import LowerBound as LowerBound
from .api.evaluation.lower_bound import exploitability_lower_bound as exploitability_lower_bound
from .api.games import register_game as register_game
from .api.learning.pettingzoo import pettingzoo_env as pettingzoo_env
from .api.learning.vector_env import Batch as Batch
from .api.learning.vector_env import VectorEnv as VectorEnv
from .api.loading import replay as replay
from .api.matches.match import match as match
from .api.matches.match_result import MatchResult as MatchResult
from .api.matches.series import BotError as BotError
from .api.matches.tournament import TournamentResult as TournamentResult
from .api.matches.tournament import tournament as tournament
from .api.profiles import Profile as Profile
from .api.profiles import compare as compare
from .api.profiles import profile as profile
from .api.render import Picture as Picture
from .api.render import render as render
from .api.saved_policies import load_policy as load_policy
from .api.solvers.convergence import plot_convergence as plot_convergence
from .api.solvers.registering import register_solver as register_solver
from .api.solvers.solution import Solution as Solution
from .api.solvers.solve import solve as solve
from .checking.check import check as check
from .checking.report import CheckReport as CheckReport
from .display.play import play as play
from .openspiel.backends import backend as backend
