"""The list of agents. One line here gives an agent its name in `rl`, the command line, saved runs
and the tests of the laws."""

from rlcore.agents.double_expected_sarsa import DoubleExpectedSarsa
from rlcore.agents.double_q import DoubleQ
from rlcore.agents.dyna_q import DynaQ
from rlcore.agents.dyna_q_plus import DynaQPlus
from rlcore.agents.expected_sarsa import ExpectedSarsa
from rlcore.agents.monte_carlo import MonteCarlo
from rlcore.agents.n_step_sarsa import NStepSarsa
from rlcore.agents.off_policy_monte_carlo import OffPolicyMonteCarlo
from rlcore.agents.prioritized_sweeping import PrioritizedSweeping
from rlcore.agents.q_lambda import QLambda
from rlcore.agents.q_learning import QLearning
from rlcore.agents.sarsa import Sarsa
from rlcore.agents.sarsa_lambda import SarsaLambda
from rlcore.agents.tree_backup import TreeBackup
