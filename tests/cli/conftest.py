import json
import os
import pty
import select
import shlex
import subprocess
import sys
import termios
import time
from pathlib import Path
from typing import NamedTuple

import pytest

from rlcore.cli import main

FILES = {
    "room.txt": "S  W\n   F\n",  # The finish is four steps away.
    "cut.txt": "SWF\n",
    "door.txt": "STF\n E \n",  # Four steps away before the swap, and two after it.
    "lake.txt": "SFH\nFFG\n",
    "model.csv": (
        "state,action,next_state,probability,reward\n"
        "home,go,road,1,-1\nroad,go,end,1/2,4\nroad,go,road,1/2,0\nroad,back,home,1,0\n"
    ),
}


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


class Shell:
    """Runs command lines in this process, in a folder that holds FILES."""

    def __init__(self, capsys):
        self._capsys = capsys

    def __call__(self, line):
        status = main(shlex.split(line))
        return Outcome(status, *self._capsys.readouterr())

    def text(self, line):
        status, out, err = self(line)
        assert (status, err) == (0, "")
        return out

    def json(self, line):
        return json.loads(self.text(f"{line} --json"), parse_constant=pytest.fail)

    def error(self, line):
        status, out, err = self(line)
        assert (status, out) == (2, "")
        assert err.startswith("rlcore: ")
        assert err.endswith("\n")
        assert err[:-1].isprintable()
        return err


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")
    monkeypatch.setenv("TERM", "xterm")
    for name in "COLUMNS", "LINES":
        monkeypatch.setenv(name, "")  # Readline sets them behind the back of os.environ.
    return tmp_path


@pytest.fixture
def rlcore(capsys):
    return Shell(capsys)


@pytest.fixture
def spawn():
    """Starts a command line as a process of its own."""
    processes = []

    def start(line, env=(), **options):
        command = [sys.executable, "-m", "rlcore", *shlex.split(line)]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        processes.append(subprocess.Popen(command, env=os.environ | dict(env), **options))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()


class Terminal:
    def __init__(self, spawn, line, size=(24, 80), env=()):
        self._reader, writer = pty.openpty()
        termios.tcsetwinsize(writer, size)
        self.process = spawn(line, env, stdout=writer, stderr=writer, start_new_session=True)
        os.close(writer)
        self._seen = b""

    def read(self, until=None):
        """All that has been shown, once that holds this text or the process has ended."""
        deadline = time.monotonic() + 120
        while until is None or until.encode() not in self._seen:
            assert select.select([self._reader], [], [], max(0, deadline - time.monotonic()))[0]
            try:
                chunk = os.read(self._reader, 2**16)
            except OSError:  # Linux's way to say that the other end is closed.
                chunk = b""
            if not chunk:
                os.close(self._reader)
                assert until is None, self._seen
                break
            self._seen += chunk
        return self._seen.decode(errors="replace").replace("\r\n", "\n")


@pytest.fixture
def terminal(spawn):
    """Starts a command line on a pseudo-terminal."""
    return lambda line, **options: Terminal(spawn, line, **options)
