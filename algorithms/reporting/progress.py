"""Work that lasts: its one bar, on a terminal or in a notebook, its limits, and its stop."""

import contextvars
import math
import multiprocessing
import shutil
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from tqdm import tqdm

from skull_spiel.games.jit.compiling import work_clock
from skull_spiel.system import stopping
from skull_spiel.system.stopping import INTERRUPT

# Quick work shows nothing.
DELAY_SECONDS, REDRAW_SECONDS = 1, 0.25
# So many characters fit a notebook that is 848 pixels wide.
WIDTH, LONGEST_NAME = 88, 32

# The outermost has the bar, and names the innermost beside it.
_under_way: list["Progress"] = []


class Progress:
    """A context for work that ends at a `total` count, or after `seconds`, or at neither."""

    def __init__(
        self, name: str, total: int | None = None, unit: str = "", seconds: float | None = None
    ) -> None:
        self.name, self.total, self.unit, self.seconds = name, total, unit, seconds
        self.done, self.note, self._began = 0, "", work_clock()

    def update(self, count: int = 1) -> None:
        self.done += count

    def start_clock(self) -> None:
        """Where the time limit leaves out a set-up."""
        self._began = work_clock()

    @property
    def seconds_left(self) -> float:
        return self._began + (self.seconds or math.inf) - work_clock()

    def __enter__(self) -> Self:
        self._bar = None if _under_way else _bar_for(self)
        _under_way.append(self)
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool | None:
        _under_way.remove(self)
        if self._bar:
            self._bar.close()
        return None

    def line(self, elapsed: float, width: int) -> str:
        by_time = self.seconds and 1 - self.seconds_left / self.seconds
        shares = [
            each for each in (self.total and self.done / self.total, by_time) if each is not None
        ]
        name = self.name if len(self.name) <= LONGEST_NAME else f"{self.name[: LONGEST_NAME - 1]}…"
        count = f"{self.done:,}" + f" of {self.total or 0:,}" * bool(self.total)
        inner = [each.name for each in _under_way[1:][-1:]]
        return tqdm.format_meter(
            min(max(shares, default=0), 1),
            1,
            elapsed,
            width,
            f"{name}: {count} {self.unit}" if self.unit else name,
            bar_format="{desc} |{bar:10}| {elapsed}<{remaining}{postfix}"
            if shares
            else "{desc} {elapsed}{postfix}",
            postfix=", ".join(filter(None, [self.note, *inner])),
        )


class LongCall(Progress):
    """The context of a public call. Ctrl-C ends it with a warning, and the call returns its work.

    Where nothing is done yet there is none, so Ctrl-C is raised, unless the result `can_be_empty`.
    """

    def __init__(
        self,
        name: str,
        total: int | None = None,
        unit: str = "",
        seconds: float | None = None,
        can_be_empty: bool = False,
    ) -> None:
        super().__init__(name, total, unit, seconds)
        self._can_be_empty = can_be_empty
        # What cut it short, if anything did.
        self.stopped_by: str | None = None

    @contextmanager
    def step(self) -> Iterator[None]:
        """Ctrl-C ends only this block."""
        try:
            with stopping.keyboard_interrupts():
                yield
        except KeyboardInterrupt:
            self._hear_interrupt()

    def _hear_interrupt(self) -> None:
        self.stopped_by, stopping.latest.press = INTERRUPT, time.monotonic()

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        super().__exit__(kind, error, trace)
        if error is not None and not stopping.is_interrupt(error):
            return False
        if error is not None:
            self._hear_interrupt()
        if self.stopped_by:
            done = f"{self.done:,}" + f" of {self.total or 0:,}" * bool(
                self.total and self._can_be_empty
            )
            message = f"{self.name} was stopped by {self.stopped_by} after {done} {self.unit}"
            if self.stopped_by == INTERRUPT:
                if not (self.done or self._can_be_empty) or stopping.is_insisting():
                    raise KeyboardInterrupt(message) from None
                again = f"Ctrl-C again within {stopping.INSIST_SECONDS} seconds stops it"
                message += f". The program goes on: {again}"
            warnings.warn(message, RuntimeWarning, stacklevel=3)
        return True


class _Bar(threading.Thread):
    """A thread draws it, so that it shows while one step takes long. It leaves nothing behind."""

    def __init__(self, progress: Progress) -> None:
        super().__init__(target=contextvars.copy_context().run, args=[self._draw], daemon=True)
        self._progress, self._is_closed = progress, threading.Event()
        self.start()

    def _draw(self) -> None:
        began, pause = time.perf_counter(), float(DELAY_SECONDS)
        while not self._is_closed.wait(pause):
            width = self._width()
            self._show(self._progress.line(time.perf_counter() - began, width))
            pause = REDRAW_SECONDS
        if pause == REDRAW_SECONDS:
            self._show("")

    def _width(self) -> int:
        return shutil.get_terminal_size().columns - 1

    def _show(self, line: str) -> None:
        print(f"\r\033[K{line}", end="", file=sys.stderr, flush=True)

    def close(self) -> None:
        self._is_closed.set()
        self.join()


class _NotebookBar(_Bar):
    """Plain text, as a saved notebook would reopen with an error in place of each widget."""

    _output = None

    def _width(self) -> int:
        return WIDTH

    def _show(self, line: str) -> None:
        from IPython.display import display

        if self._output is None:
            self._output = display({"text/plain": line}, raw=True, display_id=True)
        else:
            self._output.update({"text/plain": line} if line else {}, raw=True)


def _bar_for(progress: Progress) -> _Bar | None:
    if multiprocessing.parent_process():
        return None
    if hasattr("IPython" in sys.modules and sys.modules["IPython"].get_ipython(), "kernel"):
        return _NotebookBar(progress)
    return _Bar(progress) if sys.stderr and sys.stderr.isatty() else None
