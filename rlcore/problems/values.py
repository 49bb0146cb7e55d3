"""What the text in a CSV cell means: a label, a number or a flag."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from rlcore.arrays import Floats
from rlcore.labels import Label
from rlcore.problems.sheets import Column

# Data frames write whole numbers as 3.0 in any column that has held a gap.
_WHOLE = re.compile(r"(0|-?[1-9][0-9]{0,17})(?:[.,]0{1,2})?")
_MAYBE_THOUSANDS = re.compile(r"[-+−]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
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
        value = _written_number(text.replace(",", ".").replace("−", "-"))
    if not math.isfinite(value):
        raise ValueError("is not a finite number")
    return value


def _written_number(text: str) -> float:
    top, slash, bottom = (text[:-1], "/", "100") if text.endswith("%") else text.partition("/")
    try:
        return float(top) / float(bottom) if slash else float(top)
    except (ValueError, ZeroDivisionError):
        raise ValueError("is not a number such as -1500, 0.25, 1/4 or 25%") from None


def numbers_from(columns: Sequence[Column], delimiter: str) -> list[Floats]:
    """Each column's numbers, by row. The rest of the file must settle what 1,000 or 1.000 is."""
    numbers = [np.array(column.parse(number_from))[column.codes] for column in columns]
    if any("," in "".join(column.texts) for column in columns):
        mark = _decimal_mark(columns, delimiter)
        for column in columns:
            column.parse(lambda text: _refuse_thousands(text, mark))
    return numbers


def _decimal_mark(columns: Sequence[Column], delimiter: str) -> str | None:
    """The one mark in the numbers that can be read only one way."""
    texts = (text.strip() for column in columns for text in column.texts)
    marks = {".", ","} & set("".join(t for t in texts if not _MAYBE_THOUSANDS.fullmatch(t)))
    if not marks and delimiter == ";":
        return ","
    return marks.pop() if len(marks) == 1 else None


def _refuse_thousands(text: str, mark: str | None) -> None:
    found = _MAYBE_THOUSANDS.fullmatch(text)
    if found and found[1] != mark:
        whole, decimal = text.replace(found[1], ""), text + "0"
        raise ValueError(f"can be read in two ways: write {whole} or {decimal}")
