"""Progress bars, which go to stderr."""

import sys
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def update_interval() -> float:
    """Seconds between updates: rarely, if they go to a log."""
    return 0.2 if sys.stderr.isatty() or "ipykernel" in sys.modules else 30


def with_progress(items: Iterable[Item], what: str, total: int | None = None) -> Iterable[Item]:
    """The items, with a bar that appears only if going through them takes over two seconds."""
    from tqdm import tqdm

    bar: Iterable[Item] = tqdm(
        items, what, total, delay=2, mininterval=min(update_interval(), 10), leave=False
    )
    return bar
