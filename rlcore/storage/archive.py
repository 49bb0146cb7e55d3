"""The container of a saved run: an .npz of JSON settings, plain arrays and a checksum."""

from __future__ import annotations

import hashlib
import json
import math
import os
from collections.abc import Mapping
from typing import Any, BinaryIO
from zipfile import ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import numpy as np
from numpy.lib import format as npy

from rlcore.arrays import Array

FORMAT = "rlcore run"
VERSION = 1
MAX_BYTES = 2**35  # Of all the arrays together.

_SETTINGS, _CHECKSUM = "settings.npy", "checksum.npy"


def write_archive(file: BinaryIO, settings: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    text = json.dumps({"format": FORMAT, "version": VERSION, **settings})
    members = {_SETTINGS: np.array(text.encode()), **{f"{n}.npy": a for n, a in arrays.items()}}
    _check_size(sum(array.nbytes for array in members.values()))
    with ZipFile(file, "w") as archive:
        for name, array in members.items():
            _write(archive, name, array)
        _write(archive, _CHECKSUM, np.array(_checksum(archive)))


def read_archive(file: BinaryIO) -> tuple[dict[str, Any], dict[str, Array]]:
    """The settings and the arrays. These take no more memory than the file has bytes."""
    with _opened(file) as archive:
        if _SETTINGS not in archive.namelist():
            raise ValueError("not a saved run: the archive has no settings")
        _check_members(archive.infolist(), file.seek(0, os.SEEK_END))
        settings = _parsed(_read(archive, _SETTINGS))
        names = set(archive.namelist()) - {_SETTINGS}
        arrays = {name.removesuffix(".npy"): _read(archive, name) for name in sorted(names)}
        if "checksum" not in arrays or arrays.pop("checksum").tobytes() != _checksum(archive):
            raise ValueError("the file was altered after it was saved: its checksum does not match")
    return settings, arrays


def _checksum(archive: ZipFile) -> bytes:
    """It ties the members together by their CRC-32s, which the zip format checks at no cost."""
    members = [member for member in archive.infolist() if member.filename != _CHECKSUM]
    lines = sorted(f"{m.filename} {m.file_size} {m.CRC}\n" for m in members)
    return hashlib.sha256("".join(lines).encode()).hexdigest().encode()


def _write(archive: ZipFile, name: str, array: Array) -> None:
    if array.dtype.kind not in "biufS":
        raise TypeError(f"{name.removesuffix('.npy')} holds {array.dtype}, which cannot be saved")
    array = np.asarray(array, array.dtype.newbyteorder("<"), order="C")
    with archive.open(ZipInfo(name), "w", force_zip64=True) as member:
        npy.write_array_header_1_0(member, npy.header_data_from_array_1_0(array))
        member.write(array.reshape(-1).view(np.uint8).data)


def _opened(file: BinaryIO) -> ZipFile:
    begins = file.read(4)
    if begins != b"PK\x03\x04":
        raise ValueError(f"not a saved run: the file is {'no .npz archive' if begins else 'empty'}")
    try:
        return ZipFile(file)
    except (BadZipFile, NotImplementedError, ValueError):
        raise ValueError("the file is cut short or damaged: its index is missing") from None


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"{size:,} bytes are past the limit of {MAX_BYTES:,} for a saved run")


def _check_members(members: list[ZipInfo], file_size: int) -> None:
    total = sum(member.file_size for member in members)
    _check_size(total)
    if any(member.compress_type != ZIP_STORED for member in members):
        raise ValueError("the file was altered after it was saved: it is compressed")
    if total > file_size:
        raise ValueError(f"the file is damaged: it lists {total:,} bytes but has {file_size:,}")


def _read(archive: ZipFile, name: str) -> Array:
    try:
        with archive.open(name) as member:
            if npy.read_magic(member) != (1, 0):
                raise ValueError("it is not version 1.0 of the .npy format")
            shape, _, dtype = npy.read_array_header_1_0(member)
            if dtype.kind not in "biufS":
                raise ValueError(f"it holds {dtype}, not plain numbers")
            _check_size(size := math.prod(shape) * dtype.itemsize)
            if member.tell() + size != archive.getinfo(name).file_size:
                raise ValueError(f"its length does not fit its shape {shape}")
            member.seek(0)
            array = npy.read_array(member, allow_pickle=False)
    except MemoryError:
        raise
    except Exception as error:  # Between them, the two parsers raise a dozen kinds.
        raise ValueError(f"the file is damaged or altered, in {name}: {error}") from None
    if dtype.kind == "b" and array.view(np.uint8).max(initial=0) > 1:
        raise ValueError(f"the file is altered, in {name}: a bool is neither 0 nor 1")
    return np.asarray(array, dtype.newbyteorder("="), order="C")


def _parsed(text: Array) -> dict[str, Any]:
    try:
        settings = json.loads(text.tobytes())
    except (ValueError, RecursionError):
        raise ValueError("not a saved run: its settings are not JSON") from None
    if not isinstance(settings, dict) or settings.get("format") != FORMAT:
        raise ValueError("not a saved run: its settings are of some other format")
    version = settings.get("version")
    if isinstance(version, int) and version > VERSION:
        raise ValueError(
            f"the file has format version {version}, which is newer than {VERSION}: upgrade rlcore"
        )
    if version != VERSION:
        raise ValueError("the file was altered after it was saved: it has no valid format version")
    return settings
