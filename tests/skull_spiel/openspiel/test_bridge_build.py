"""Building the bridge, with small stand-ins for the compiler and for its product."""

import ctypes
import platform
import shutil
from pathlib import Path

import pytest

from skull_spiel.games.jit import cache
from skull_spiel.openspiel import bridge_build, native
from skull_spiel.openspiel.bridge_build import BuildError, load_bridge


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for module in (cache, bridge_build):
        monkeypatch.setattr(module, "cache_folder", lambda: tmp_path)
    monkeypatch.setenv("CXX", str(tmp_path / "compiler"))
    return tmp_path


def attempts(message, retry=False):
    """How often a compiler that fails with this message has been run, after one more load."""
    compiler, script = Path("compiler"), f'#!/bin/sh\necho "$@" >> log; echo {message} >&2; false'
    if not compiler.exists() or compiler.read_text() != script:
        compiler.write_text(script)
        compiler.chmod(0o700)
    with pytest.raises(BuildError, match=message):
        load_bridge(retry)
    return Path("log").read_text().count("bridge.cc")


def test_a_failed_build_is_remembered_until_the_compiler_changes(folder):
    assert [attempts("error: too old"), attempts("error: too old")] == [1, 1]
    assert attempts("error: too old", retry=True) == 2
    assert attempts("error: still too old") == 3


def test_bad_luck_is_not_remembered(folder):
    assert [attempts("error: No space left on device") for _ in range(2)] == [1, 2]


def test_macos_looks_symbols_up_in_place_of_linking(monkeypatch):
    monkeypatch.setattr(bridge_build.sys, "platform", "darwin")
    arguments = bridge_build._arguments()
    assert arguments[-2:] == ["-undefined", "dynamic_lookup"]
    assert bridge_build.pyspiel.__file__ not in arguments


def test_another_machines_bridge_is_built_again(request, monkeypatch):
    real = load_bridge()._name
    folder = request.getfixturevalue("folder")
    foreign = folder / "foreign"
    foreign.write_bytes(b"whole, by its checksum, but no library for this machine")
    foreign.rename(folder / bridge_build._name_for(foreign))
    assert attempts("error: built") == 1
    shutil.copy(real, folder)
    monkeypatch.setattr(bridge_build.ctypes, "CDLL", lambda path: Path(path).name)
    (folder / next(p.name for p in folder.glob("*.so") if p.name != Path(real).name)).unlink()
    assert load_bridge() == Path(real).name
    monkeypatch.setattr(platform, "libc_ver", lambda: ("musl", "1.2"))
    assert attempts("error: built") == 2


def test_a_struct_of_another_size_is_refused(monkeypatch):
    library, host_size = load_bridge(), 6 * ctypes.sizeof(ctypes.c_void_p)
    native._require_same_layout(library, host_size)
    monkeypatch.setattr(native, "OPTIONS", native.NEWS)
    with pytest.raises(BuildError, match=r"size of Options is 16392 in bridge\.cc, and 4104"):
        native._require_same_layout(library, host_size)


@pytest.mark.parametrize(
    ("is_sound", "version", "cure"),
    [
        (False, "2.0.2", "Install a C"),
        (True, "2.1.0", "does not fit OpenSpiel 2.1.0"),
        (True, "2.0.2", "name another in CXX"),
    ],
)
def test_a_failed_build_names_its_cure(is_sound, version, cure, folder, monkeypatch):
    monkeypatch.setattr(bridge_build.pyspiel, "__version__", version)
    status = f'case "$*" in *syntax-only*) exit {int(not is_sound)};; esac; false'
    Path("compiler").write_text(f"#!/bin/sh\necho error: no >&2; {status}")
    Path("compiler").chmod(0o700)
    with pytest.raises(BuildError, match=cure):
        load_bridge()


def test_windows_is_not_told_to_install_a_compiler(monkeypatch):
    monkeypatch.setattr(bridge_build.sys, "platform", "win32")
    with pytest.raises(BuildError, match="under WSL"):
        bridge_build._find_compiler()
