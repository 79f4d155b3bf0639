"""Progress bars, on a terminal or in a notebook, for work that lasts."""

from tqdm.auto import tqdm

# Quick work shows nothing.
DELAY_SECONDS = 1
# Smaller totals are written in full.
_MANY = 10_000


class _Bar(tqdm):
    def close(self) -> None:
        # A notebook would keep, in red, the bar of work that met its goal before its limit.
        self.total = None
        super().close()


def progress_bar(
    description: str,
    total: float | None = None,
    unit: str = "it",
    seconds: float | None = None,
    delay: float = DELAY_SECONDS,
) -> tqdm:
    return _Bar(
        desc=f"{description} (up to {seconds:g} s)" if seconds else description,
        total=total,
        unit=unit,
        unit_scale=bool(total and total >= _MANY),
        leave=False,
        delay=delay,
        disable=None,
        miniters=0,
    )
