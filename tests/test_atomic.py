import os
import stat

import pytest

from fastmaze.files.atomic import replacing


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes")
@pytest.mark.parametrize("mode", [0o600, 0o400])
def test_the_draft_of_a_private_file_is_private_while_it_is_written(tmp_path, mode):
    file = tmp_path / "maze.txt"
    file.write_bytes(b"old")
    file.chmod(mode)
    with replacing(file) as stream:
        assert stat.S_IMODE(os.fstat(stream.fileno()).st_mode) == 0o600
        stream.write(b"new")
    assert (file.read_bytes(), stat.S_IMODE(file.stat().st_mode)) == (b"new", mode)
