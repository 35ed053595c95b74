"""Show a person at a terminal what a long command is doing."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from fastmaze.runtime.reporting import listener

_QUIET_SECONDS = 0.5  # a command that ends sooner shows nothing
_TICK_SECONDS = 0.1
_WITH_SHARE, _WITHOUT = "{desc} {percentage:3.0f}% |{bar:20}| {elapsed}", "{desc}... {elapsed}"

Share = Callable[[], float]


class Progress:
    """The stage that a command is at, and if that is known, how to tell the share that is done."""

    def __init__(self) -> None:
        self.now: tuple[str, Share | None] = "Starting", None

    def stage(self, name: str, share: Share | None = None) -> None:
        self.now = name, share


def _draw(progress: Progress, ended: threading.Event) -> None:
    if ended.wait(_QUIET_SECONDS):
        return
    from tqdm import tqdm

    line: Any = tqdm(total=1, leave=False, bar_format=" ")
    with line:
        while not ended.wait(_TICK_SECONDS):
            name, share = progress.now
            line.desc, line.bar_format = name, _WITH_SHARE if share else _WITHOUT
            line.n = min(1, share()) if share else 0
            line.refresh()


@contextmanager
def showing() -> Iterator[Progress]:
    """Keep one line up to date on stderr, from a thread, since kernels do not hold the GIL."""
    progress, ended = Progress(), threading.Event()
    if not sys.stderr.isatty():
        yield progress
        return
    drawer = threading.Thread(target=_draw, args=(progress, ended))
    drawer.start()
    token = listener.set(lambda name, share: progress.stage(name, lambda: share))
    try:
        yield progress
    finally:
        listener.reset(token)
        ended.set()
        drawer.join()
