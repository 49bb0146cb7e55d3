import os

import pytest

COMMANDS = "demo", "train", "solve", "compare", "play", "reproduce", "figures", "vectors"


def test_with_no_arguments_it_lists_the_commands(rlcore):
    assert set(COMMANDS) <= set(rlcore.text("").split())


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_and_refuses_an_unknown_flag(rlcore, command):
    assert rlcore.text(f"{command} --help").startswith(f"usage: rlcore {command} ")
    assert "unrecognized arguments: --what" in rlcore.error(f"{command} --what file")


@pytest.mark.parametrize(
    ("line", "status"),
    [("--help", 0), ("trian", 2), ("train --algorithm q --n 2", 2), ("compare --alpha 2", 2)],
)
def test_help_and_usage_errors_import_nothing_heavy(spawn, line, status):
    process = spawn(line, {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {row.split()[-1] for row in process.communicate()[1].decode().splitlines()}
    assert process.returncode == status
    assert "rlcore.cli" in imported
    assert not imported & {"numba", "matplotlib", "scipy", "tqdm", "gymnasium", "distributed"}


def test_a_closed_pipe_ends_it_quietly(spawn):
    reader, writer = os.pipe()
    os.close(reader)
    process = spawn("--help", stdout=writer, env={"PYTHONUNBUFFERED": ""})
    os.close(writer)
    assert (process.communicate()[1], process.returncode) == (b"", 141)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_is_one_line(spawn):
    with open("/dev/full", "w") as full:
        process = spawn("--help", stdout=full, env={"PYTHONUNBUFFERED": ""})
    assert process.communicate()[1].decode().count("\n") == 1
    assert process.returncode == 2


def test_a_terminal_without_unicode_gets_ascii(spawn, folder):
    env = {"PYTHONIOENCODING": "ascii", "NUMBA_DISABLE_JIT": "1"}
    out, err = spawn("solve --map door.txt --phase before", env).communicate()
    assert (out[:8], err) == (b"v#F\n>>^\n", b"")
    assert rb"caf\xe9: No such file" in spawn("solve --map café", env).communicate()[1]
