"""Steps that Ctrl-C must not break off: it waits for their end."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def interrupt_deferred(insisting_works: bool = True) -> Iterator[None]:
    """A second press does break the step off, unless that could crash the process."""
    handler, heard = signal.getsignal(signal.SIGINT), list[FrameType | None]()
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return

    def hear(number: int, frame: FrameType | None) -> None:
        heard.append(frame)
        if insisting_works and len(heard) > 1:
            raise KeyboardInterrupt

    signal.signal(signal.SIGINT, hear)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
    if heard:
        handler(signal.SIGINT, heard[0])
