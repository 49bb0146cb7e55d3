"""The list of agents. One line here gives an agent its name in `rl`, the command line, saved runs
and the tests of the laws."""

from rlcore.agents.double_expected_sarsa import DoubleExpectedSarsa as DoubleExpectedSarsa
from rlcore.agents.double_q import DoubleQ as DoubleQ
from rlcore.agents.dyna_q import DynaQ as DynaQ
from rlcore.agents.dyna_q_plus import DynaQPlus as DynaQPlus
from rlcore.agents.expected_sarsa import ExpectedSarsa as ExpectedSarsa
from rlcore.agents.monte_carlo import MonteCarlo as MonteCarlo
from rlcore.agents.n_step_sarsa import NStepSarsa as NStepSarsa
from rlcore.agents.off_policy_monte_carlo import OffPolicyMonteCarlo as OffPolicyMonteCarlo
from rlcore.agents.prioritized_sweeping import PrioritizedSweeping as PrioritizedSweeping
from rlcore.agents.q_lambda import QLambda as QLambda
from rlcore.agents.q_learning import QLearning as QLearning
from rlcore.agents.sarsa import Sarsa as Sarsa
from rlcore.agents.sarsa_lambda import SarsaLambda as SarsaLambda
from rlcore.agents.tree_backup import TreeBackup as TreeBackup
