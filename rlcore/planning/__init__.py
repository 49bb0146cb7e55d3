"""Planning."""

__all__: list[str] = []
