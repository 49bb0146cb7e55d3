"""What the text in a CSV cell means: a label, a number or a flag."""

from __future__ import annotations

import math
import re
import unicodedata

import numpy as np

from rlcore.arrays import Floats
from rlcore.labels import Label
from rlcore.problems.sheets import Column

# Data frames write whole numbers as 3.0 in any column that has held a gap.
_WHOLE = re.compile(r"(0|-?[1-9][0-9]{0,17})(?:[.,]0{1,2})?")
_MAYBE_THOUSANDS = re.compile(r"[-+−]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
_GROUPED = re.compile(r"[-+−]?[1-9][0-9]{0,2}([.,'\s])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)[.,][0-9]*)?")
_FLAGS = {
    **dict.fromkeys(["true", "t", "yes", "y", "1", "1.0", "1,0"], True),
    **dict.fromkeys(["false", "f", "no", "n", "0", "0.0", "0,0", ""], False),
}


def label_from(text: str) -> Label:
    """An int if the text is a plain whole number, and otherwise the text.

    >>> label_from("12"), label_from("012"), label_from("home")
    (12, '012', 'home')
    """
    if not text:
        raise ValueError("is empty")
    whole = _WHOLE.fullmatch(text)
    return int(whole[1]) if whole else unicodedata.normalize("NFC", text)


def flag_from(text: str) -> bool:
    if text.lower() not in _FLAGS:
        raise ValueError("is not true, false, yes, no, 1 or 0")
    return _FLAGS[text.lower()]


def number_from(text: str) -> float:
    """A finite number, which may be a fraction or a percentage, with a point or a comma.

    >>> number_from("1/4"), number_from("0,25"), number_from("25%")
    (0.25, 0.25, 0.25)
    """
    try:
        value = float(text)
    except ValueError:
        value = _written_number(text)
    if not math.isfinite(value):
        raise ValueError("is not a finite number")
    return value


def _written_number(text: str) -> float:
    if (grouped := _GROUPED.fullmatch(text)) and not _MAYBE_THOUSANDS.fullmatch(text):
        text = text.replace(grouped[1], "")
    text = text.replace(",", ".").replace("−", "-")
    top, slash, bottom = (text[:-1], "/", "100") if text.endswith("%") else text.partition("/")
    try:
        return float(top) / float(bottom) if slash else float(top)
    except (ValueError, ZeroDivisionError):
        raise ValueError("is not a number such as -1500, 0.25, 1/4 or 25%") from None


def numbers_from(column: Column) -> Floats:
    """Each row's number."""
    return np.array(column.parse(number_from))[column.codes]


def require_one_reading(rewards: Column, probabilities: Column, delimiter: str) -> None:
    """Refuse a reward such as 1,000 or 1.000, unless the file shows that mark to be decimal."""
    if delimiter == ";" or "," in "".join(rewards.texts + probabilities.texts):
        clear = [text for text in rewards.texts if not _MAYBE_THOUSANDS.fullmatch(text.strip())]
        written = "".join(clear + probabilities.texts)
        marks = "".join(mark for mark in ".," if mark in written) or "," * (delimiter == ";")
        rewards.parse(lambda text: _refuse_thousands(text, marks))


def _refuse_thousands(text: str, marks: str) -> None:
    found = _MAYBE_THOUSANDS.fullmatch(text)
    if found and found[1] != marks:
        whole, decimal = text.replace(found[1], ""), text + "0"
        raise ValueError(f"can be read in two ways: write {whole} or {decimal}")
