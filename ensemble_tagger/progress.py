"""Progress bars, drawn only where a caller has asked for them."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

_wanted: ContextVar[bool] = ContextVar("progress_wanted", default=False)


@contextmanager
def show_progress(wanted: bool = True) -> Iterator[None]:
    """Within this block, long jobs draw a bar on standard error if that is a terminal."""
    token = _wanted.set(wanted)
    try:
        yield
    finally:
        _wanted.reset(token)


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items, advancing a bar by one for each."""
    if not (_wanted.get() and sys.stderr.isatty()):
        yield from items
        return
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    with show_progress(False), bar:  # only the outermost job draws
        yield from bar.track(items, total=total, description=description)
