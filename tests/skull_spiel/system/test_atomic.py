"""The writer, in a scratch folder only: a fault here could replace a real device."""

import os
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from skull_spiel.system import atomic
from skull_spiel.system.atomic import atomic_writer, require_writable
from tests.support import run_code

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs links, modes and pipes")


def write(path, data=b"new"):
    with atomic_writer(path) as file:
        file.write(data)


@pytest.mark.parametrize("is_dangling", [False, True])
def test_a_link_is_followed(is_dangling):
    os.mkdir("store")
    if not is_dangling:
        write("store/real", b"old")
    os.symlink("store/real", "link")
    write("link")
    assert (os.readlink("link"), Path("store/real").read_bytes()) == ("store/real", b"new")


@pytest.mark.parametrize("mode", [0o600, 0o666, 0o750])
def test_a_mode_is_kept_and_a_new_file_gets_the_usual_one(mode):
    Path("usual").touch()
    write("file")
    assert os.stat("file").st_mode == os.stat("usual").st_mode
    os.chmod("file", mode)
    with atomic_writer("file") as file:
        assert stat.S_IMODE(os.stat(file.name).st_mode) == mode
    assert stat.S_IMODE(os.stat("file").st_mode) == mode


def test_a_pipe_is_written_to():
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    write("pipe")
    assert (os.read(reader, 9), Path("pipe").is_fifo()) == (b"new", True)
    os.close(reader)


@pytest.mark.parametrize("name", ["n" * 255, "🂡" * 63, "a [b]*(c"], ids=["long", "wide", "odd"])
def test_any_name_that_open_takes(name):
    write(name)
    assert os.listdir() == [name]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("", "empty"),
        ("results/", "a folder"),
        ("results/.", "a folder"),
        ("~nobody_here/x", "No such folder"),
        ("astray", "No such folder"),
        ("loop", "symbolic links"),
        pytest.param("n" * 256, "too long", id="long"),
    ],
)
def test_what_cannot_be_written_is_refused_first(path, cause):
    os.symlink("gone/file", "astray")
    os.symlink("loop", "loop")
    for call in (require_writable, write):
        with pytest.raises(OSError, match=cause):
            call(path)
    assert sorted(os.listdir()) == ["astray", "loop"]


def test_a_failure_leaves_the_old_file():
    write("file", b"old")
    with pytest.raises(KeyboardInterrupt), atomic_writer("file") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert (os.listdir(), Path("file").read_bytes()) == (["file"], b"old")


def test_the_next_save_clears_what_a_kill_left():
    code = f"""
        import os, runpy
        with runpy.run_path({atomic.__file__!r})["atomic_writer"]("file"):
            os.kill(os.getpid(), 9)
    """
    run_code(code, status=-9)
    assert len(os.listdir()) == 1
    Path(".file.mine.partial").touch()
    write("file")
    assert sorted(os.listdir()) == [".file.mine.partial", "file"]


def test_writers_of_one_file_do_not_harm_each_other():
    with atomic_writer("file") as slow:
        slow.write(b"slow")
        write("file", b"quick")
    assert Path("file").read_bytes() == b"slow"
    contents = [bytes([number]) * 1000 for number in range(100)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, ["file"] * len(contents), contents))
    assert (os.listdir(), Path("file").read_bytes() in contents) == (["file"], True)
