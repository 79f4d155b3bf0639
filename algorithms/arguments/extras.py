"""What to tell someone who lacks an optional library."""


def install_command(extra: str) -> str:
    return f"in a checkout of skull_spiel, run pip install '.[{extra}]'"
