"""Gym."""

__all__: list[str] = []
