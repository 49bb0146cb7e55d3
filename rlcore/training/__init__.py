"""Whole runs on the compiled path."""

from rlcore.training.run import Result, Run
from rlcore.training.runner import advance, train
