"""Read and write a run's file by docs/saved_runs.md alone, so that its checksum always holds."""

import hashlib
import io
import json
import zipfile
import zlib

import numpy as np


def opened(path):
    with np.load(path, allow_pickle=False) as file:
        arrays = dict(file)
    del arrays["checksum"]
    return json.loads(arrays.pop("settings").item()), arrays


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def sealed(path, settings, arrays):
    """An item of `arrays` may also be the bytes of a member."""
    items = {"settings": np.array(json.dumps(settings).encode()), **arrays}
    members = {f"{n}.npy": a if isinstance(a, bytes) else npy(a) for n, a in items.items()}
    lines = sorted(f"{name} {len(data)} {zlib.crc32(data)}\n" for name, data in members.items())
    checksum = hashlib.sha256("".join(lines).encode()).hexdigest()
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (members | {"checksum.npy": npy(np.array(checksum.encode()))}).items():
            archive.writestr(name, data)
