"""Places to write, checked before the work begins."""

from __future__ import annotations

import argparse
import os
import tempfile
from itertools import product
from pathlib import Path

from rlcore.cli.flags.parser import Parser, flag, given

PICTURES = ".png", ".svg", ".pdf"


def new_file(text: str) -> Path:
    path = Path(text)
    if text.endswith(("/", os.sep)) or (path.exists() and not path.is_file()):
        raise argparse.ArgumentTypeError(f"{text!r} is a folder or a device: name a file")
    if path.exists() and not os.access(path, os.W_OK):
        raise argparse.ArgumentTypeError(f"{text} is read-only")
    _require_writable(Path(os.path.realpath(path)).parent, text)
    return path


def new_picture(text: str) -> Path:
    if not text.lower().endswith(PICTURES):
        raise argparse.ArgumentTypeError(f"{text!r} must end in one of {', '.join(PICTURES)}")
    return new_file(text)


def add_out_flag(parser: Parser, default: str) -> None:
    meaning = f"the folder, which is made if need be (default: {default})"
    parser.add_argument("--out", type=_new_folder, default=default, metavar="DIR", help=meaning)


def _new_folder(text: str) -> Path:
    path = Path(text)
    _require_writable(next(p for p in (path, *path.parents) if os.path.lexists(p)), text)
    return path


def _require_writable(folder: Path, text: str) -> None:
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise argparse.ArgumentTypeError(f"cannot write {text}: {error.strerror}") from None


def refuse_overwriting(args: argparse.Namespace, *outputs: str) -> None:
    """See that no output takes the place of the problem's file, or of another output."""
    files = {name: os.path.realpath(x) for name, x in given(args, ("map", "mdp", *outputs)).items()}
    for output, other in product(given(args, outputs), files):
        if output != other and files[output] == files[other]:
            raise ValueError(f"{flag(output)} and {flag(other)} name the same file")
