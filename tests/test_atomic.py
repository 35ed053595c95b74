import os
import stat
import subprocess
import sys

import pytest

from fastmaze.files.atomic import drafted

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes and signals")


@pytest.mark.parametrize("mode", [0o600, 0o400])
def test_the_draft_of_a_private_file_is_private_while_it_is_written(tmp_path, mode):
    file = tmp_path / "maze.txt"
    file.write_bytes(b"old")
    file.chmod(mode)
    with drafted(file) as draft:
        assert stat.S_IMODE(draft.parent.stat().st_mode) == 0o700
        draft.write_bytes(b"new")
    assert (file.read_bytes(), stat.S_IMODE(file.stat().st_mode)) == (b"new", mode)
    assert os.listdir(tmp_path) == ["maze.txt"]


def test_a_command_that_is_terminated_leaves_no_draft(tmp_path):
    script = (
        "import os, signal, fastmaze.cli as cli\n"
        "os.fsync = lambda _: signal.raise_signal(signal.SIGTERM)\n"
        "cli.main()"
    )
    command = [sys.executable, "-c", script, "generate", "open", "5x5", "-o", tmp_path / "m.txt"]
    assert subprocess.run(command, check=False).returncode == 143
    assert os.listdir(tmp_path) == []
