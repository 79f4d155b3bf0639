"""The one writer of files. It behaves as `open` does, but replaces a plain file only when whole.

The new contents go to a `.partial` file beside the old, which is named after its writer's process.
So the next save can tell what a kill left behind.
"""

import errno
import glob
import hashlib
import io
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

import psutil

PathLike: TypeAlias = str | os.PathLike[str]

# A partial file's name repeats this much of its target's, which at 4 bytes a character still fits.
_NAME_CHARACTERS = 48


def require_writable(path: PathLike) -> Path:
    """Fails now, and not after the work whose result was to go there. It expands `~`."""
    text = os.path.expanduser(path)
    if not text:
        raise FileNotFoundError(errno.ENOENT, "The file's name is empty", text)
    # `Path` would drop the ending of `results/`.
    if os.path.basename(text) in ("", os.curdir, os.pardir) or os.path.isdir(text):
        raise IsADirectoryError(errno.EISDIR, "This names a folder, not a file", text)
    old = _status(text)
    if old and (stat.S_ISSOCK(old.st_mode) or not os.access(text, os.W_OK)):
        raise PermissionError(errno.EACCES, "Cannot write this file", text)
    if old is None or stat.S_ISREG(old.st_mode):
        for folder in (Path(text).parent, Path(text).resolve().parent):
            if not folder.is_dir():
                raise FileNotFoundError(errno.ENOENT, "No such folder", str(folder))
        if not os.access(folder, os.W_OK | os.X_OK):
            raise PermissionError(errno.EACCES, "Cannot write in this folder", str(folder))
    return Path(text)


@contextmanager
def atomic_writer(path: PathLike) -> Iterator[BinaryIO]:
    """A binary file for `path`. If the block fails, nothing is written.

    A symbolic link is followed, a file keeps its mode and owner, and a pipe or device is fed.
    """
    path = require_writable(path)
    old = _status(path)
    if old and not stat.S_ISREG(old.st_mode):
        whole = io.BytesIO()  # zip and PDF writers seek, which a pipe cannot
        yield whole
        path.write_bytes(whole.getbuffer())
        return
    target = path.resolve()
    prefix = f".{target.name[:_NAME_CHARACTERS]}."
    for left in target.parent.glob(f"{glob.escape(prefix)}[0-9]*-*.partial"):
        with suppress(OSError, ValueError):
            if not psutil.pid_exists(int(left.name.removeprefix(prefix).partition("-")[0])):
                left.unlink()
    partial = target.with_name(f"{prefix}{os.getpid()}-{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            if old:
                _inherit(file.name, old)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def reserved(path: PathLike) -> Iterator[Path]:
    """Keeps other runs off a file that this one will write again and again. Gives its full path.

    The system holds the lock, so it ends with the process, even one that is killed.
    """
    import filelock

    place = require_writable(path).absolute()
    if place.exists() and not place.is_file():
        yield place
        return
    target = place.resolve()
    digest = hashlib.sha256(os.fsencode(target.name)).hexdigest()[:8]
    lock = filelock.FileLock(target.with_name(f".{target.name[:_NAME_CHARACTERS]}.{digest}.lock"))
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise ValueError(f"another run is writing {place}: give each run its own file") from None
    try:
        yield place
    finally:
        with suppress(OSError):
            os.unlink(lock.lock_file)
        lock.release()


def _status(path: PathLike) -> os.stat_result | None:
    try:
        return os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None


def _inherit(path: str, old: os.stat_result) -> None:
    """As far as this user and this file system allow."""
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(path, -1, old.st_gid)
            os.chown(path, old.st_uid, -1)
    with suppress(OSError):
        os.chmod(path, stat.S_IMODE(old.st_mode))
