"""Runs in files, and the check that a run comes out the same again."""

from rlcore.storage.runs import load_run, reproduce, save_run

__all__ = ["load_run", "reproduce", "save_run"]
