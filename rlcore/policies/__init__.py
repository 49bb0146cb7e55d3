"""Ways to choose an action from a row of values."""

from rlcore.policies.base import Policy, as_policy, choose, distribution, expectation, probability
from rlcore.policies.epsilon_greedy import EpsilonGreedy, Greedy
from rlcore.policies.rows import ILLEGAL, MeanRow, argmax, entry, maximum, width
from rlcore.policies.softmax import Softmax
