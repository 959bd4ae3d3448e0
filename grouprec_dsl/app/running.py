"""Looks after a long search: Ctrl-C stops it, and a terminal shows how it is going."""

import shutil
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from grouprec_dsl.app.wording import figure
from grouprec_dsl.workspace.results import Progress

QUIET_SECONDS = 0.4
REFRESH_SECONDS = 0.1
BAR_WIDTH = 24


class Watch:
    """Pass `cancel`, and `on_progress` or `on_item`, to the search."""

    def __init__(self) -> None:
        self.cancel = threading.Event()
        self._state = "searching"
        self._drawn = False
        self._screen = threading.Lock()

    def on_progress(self, progress: Progress) -> None:
        figures = {"best so far": progress.objective, "bound": progress.bound}
        known = [f"{name} {figure(value)}" for name, value in figures.items() if value is not None]
        self._state = ", ".join(["searching", *known])

    def on_item(self, done: int, total: int) -> None:
        self._state = f"[{'#' * (BAR_WIDTH * done // max(total, 1)):.<{BAR_WIDTH}}] {done:,} of {total:,} items"

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Takes the progress line away while something else is printed."""
        with self._screen:
            self._draw("")
            yield

    def _interrupt(self, *_: object) -> None:
        if self.cancel.is_set():
            raise KeyboardInterrupt
        self.cancel.set()

    def _animate(self, finished: threading.Event) -> None:
        start = time.monotonic()
        finished.wait(QUIET_SECONDS)
        while not finished.wait(REFRESH_SECONDS):
            line = "stopping (Ctrl-C again aborts)" if self.cancel.is_set() else f"{self._state} (Ctrl-C stops)"
            with self._screen:
                self._draw(f"{time.monotonic() - start:.1f} s  {line}")
        self._draw("")

    def _draw(self, line: str) -> None:
        if line or self._drawn:
            # The whole line is blanked, for the terminal may have echoed ^C there.
            width = shutil.get_terminal_size().columns - 1
            sys.stderr.write(f"\r{line[:width]:<{width}}\r")
            sys.stderr.flush()
        self._drawn = bool(line)


@contextmanager
def watch() -> Iterator[Watch]:
    """The first Ctrl-C sets `cancel`; a second raises `KeyboardInterrupt`."""
    watching, finished = Watch(), threading.Event()
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, watching._interrupt))
        if sys.stderr.isatty():
            animation = threading.Thread(target=watching._animate, args=[finished], daemon=True)
            animation.start()
            stack.callback(animation.join)
            stack.callback(finished.set)
        yield watching
