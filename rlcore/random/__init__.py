"""A counter-based generator of the project's own, because NumPy does not promise stable streams."""

from rlcore.random.keys import Key, bits_of, fold_in, key, randint, split, uniform

__all__ = ["Key", "bits_of", "fold_in", "key", "randint", "split", "uniform"]
