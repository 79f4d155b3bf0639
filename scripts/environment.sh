# Sourced by the other scripts. `prepare [EXTRA]` makes .venv and installs the project into it,
# unless that was already done for the present pyproject.toml.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv="$root/.venv"

find_python() {
    for candidate in ${PYTHON:+"$PYTHON"} python3 python3.14 python3.13 python3.12 python3.11 python; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    echo "skull_spiel needs Python 3.11 or later. Install it, or name it in PYTHON." >&2
    return 2
}

prepare() {
    local extra=${1:-} python
    local stamp="$venv/installed${extra:+-$extra}"
    local wanted
    wanted="$root $(cat "$root/pyproject.toml" "$root/setup.py" | cksum)"
    if [ -x "$venv/bin/python" ] && [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ]; then
        return
    fi
    echo "Installing skull_spiel and what it needs into .venv ..." >&2
    if ! "$venv/bin/python" -m pip --version >/dev/null 2>&1; then
        python=$(find_python) || exit 2
        "$python" -m venv "$venv" >&2
    fi
    "$venv/bin/python" -m pip install --editable "$root${extra:+[$extra]}" >&2
    echo "$wanted" | tee "$venv/installed" >"$stamp"
}
