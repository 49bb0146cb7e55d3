"""Every picture of the lecture and the book, each from a short experiment."""

from rlcore.plot.figures.writing import FIGURES, write_figures

__all__ = ["FIGURES", "write_figures"]
