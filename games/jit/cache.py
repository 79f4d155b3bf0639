"""The per-user folder of compiled code. Whatever is missing or damaged there is built again."""

import atexit
import functools
import hashlib
import os
import shutil
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@functools.cache
def cache_folder() -> Path:
    """The cache, or a private folder for this process if the cache cannot be written."""
    try:
        folder = _preferred_folder()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError) as error:
        print(
            f"skull_spiel: cannot write its cache ({error}), so every run compiles again. "
            "Set SKULL_SPIEL_CACHE to a writable folder.",
            file=sys.stderr,
        )
        folder = Path(tempfile.mkdtemp(prefix="skull_spiel-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def _preferred_folder() -> Path:
    if chosen := os.environ.get("SKULL_SPIEL_CACHE"):
        return Path(chosen).expanduser().absolute()
    user_caches = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    return Path(user_caches or Path.home() / ".cache") / "skull_spiel"


@functools.cache
def announce_compiling() -> None:
    """Explains the wait, once in a process."""
    print("skull_spiel: compiling for first use; later runs start at once.", file=sys.stderr)


def digest(*parts: object) -> str:
    """A short fingerprint of bytes and of anything with a stable `str`."""
    hasher = hashlib.sha256()
    for part in parts:
        hasher.update(part if isinstance(part, bytes) else str(part).encode())
        hasher.update(b"\0")
    return hasher.hexdigest()[:32]


@contextmanager
def atomic_writer(path: Path) -> Iterator[BinaryIO]:
    """A file that replaces `path` only once it is whole."""
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
