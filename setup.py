"""Installs `games/` and `algorithms/` inside the one import name, with or without the links."""

from setuptools import find_packages, setup

FOLDERS = {
    "skull_spiel": "skull_spiel",
    "skull_spiel.games": "games",
    "skull_spiel.algorithms": "algorithms",
}

packages = set(FOLDERS)
for package, folder in FOLDERS.items():
    packages.update(f"{package}.{inner}" for inner in find_packages(folder))

setup(packages=sorted(packages), package_dir=FOLDERS)
