"""OpenSpiel prints each of its errors before raising it. Where one is expected, that is noise."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr

_STDERR = 2


@contextmanager
def quiet_openspiel() -> Iterator[None]:
    """Drops what C++ writes to standard error. What Python writes there still shows."""
    sys.stderr.flush()
    with ExitStack() as stack:
        real = stack.enter_context(open(os.dup(_STDERR), "w", buffering=1))
        if _writes_to_descriptor(sys.stderr):
            stack.enter_context(redirect_stderr(real))
        stack.callback(os.dup2, real.fileno(), _STDERR)
        os.dup2(stack.enter_context(open(os.devnull, "w")).fileno(), _STDERR)
        yield


def _writes_to_descriptor(stream: object) -> bool:
    try:
        return isinstance(stream, io.TextIOWrapper) and stream.fileno() == _STDERR
    except io.UnsupportedOperation:
        return False
