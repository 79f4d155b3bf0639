"""The per-user folder of compiled code. Whatever is missing or damaged there is built again."""

import atexit
import functools
import hashlib
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

from skull_spiel.system.atomic import atomic_writer

# Several checkouts, environments and machines may share the folder.
VERSIONS_KEPT = 16


@functools.cache
def cache_folder() -> Path:
    """The cache, or a private folder for this process if the cache cannot be written."""
    try:
        chosen = os.environ.get("SKULL_SPIEL_CACHE") or platformdirs.user_cache_dir("skull_spiel")
        folder = Path(chosen).expanduser().absolute()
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


def read_entry(name: str, version: str, variant: str) -> bytes | None:
    """What `write_entry` stored, or None if it is missing or damaged."""
    path = cache_folder() / f"{name}-{version}-{variant}.code"
    with suppress(OSError):
        seal, _, code = path.read_bytes().partition(b"\n")
        if seal == digest(path.name, code).encode():
            mark_used(path)
            return code
    return None


def write_entry(name: str, version: str, variant: str, code: bytes) -> None:
    path = cache_folder() / f"{name}-{version}-{variant}.code"
    with suppress(OSError), atomic_writer(path) as file:
        file.write(digest(path.name, code).encode() + b"\n" + code)
    drop_stale_versions(name)


def mark_used(path: Path) -> None:
    with suppress(OSError):
        os.utime(path)


def drop_stale_versions(name: str) -> None:
    """Of the files `name-VERSION-*`, keeps the versions that were used last."""
    with suppress(OSError):  # another process may be at the same work
        folder = cache_folder()
        paths = [folder / file for file in os.listdir(folder) if file.startswith(f"{name}-")]
        paths.sort(key=os.path.getmtime, reverse=True)
        versions = {path: path.name.removeprefix(f"{name}-").partition("-")[0] for path in paths}
        kept = list(dict.fromkeys(versions.values()))[:VERSIONS_KEPT]
        for path in paths:
            if versions[path] not in kept:
                path.unlink()


@functools.cache
def announce_compiling(subject: str) -> None:
    """Explains the wait, once in a process for each subject."""
    sys.stderr.write(f"skull_spiel: compiling {subject} for first use\n")


def digest(*parts: object) -> str:
    """A short fingerprint of bytes and of anything with a stable `str`."""
    hasher = hashlib.sha256()
    for part in parts:
        hasher.update(part if isinstance(part, bytes) else str(part).encode())
        hasher.update(b"\0")
    return hasher.hexdigest()[:32]
