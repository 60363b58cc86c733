"""Shows how far long work has come: in a notebook, on a terminal, or as lines in a log."""

import html
import sys
import threading
import time
from typing import Any

# Seconds: before progress is first drawn, before it is first logged, and between two drawings.
_PATIENCE = 1.0
_PATIENCE_OF_A_LOG = 10.0
_BETWEEN_DRAWINGS = 0.25
# The time left is told once this much of a stage is done.
_LEAST_PERCENT = 5


class Progress:
    def __init__(self) -> None:
        self._started = self._drawn = time.monotonic()
        self._line = ""
        self._display: Any = None
        self._logged = ("", 0)
        self._stage = ("", self._started)
        self._interim = ""

    def show(self, stage: str, done: int, total: int, interim: str = "") -> None:
        """`interim` is all of the result that is known early."""
        now = time.monotonic()
        if stage != self._stage[0]:
            self._stage = (stage, now)
        elapsed = now - self._started
        if elapsed < _PATIENCE or now - self._drawn < _BETWEEN_DRAWINGS or not sys.stderr:
            return
        if threading.current_thread() is not threading.main_thread():
            return
        self._drawn = now
        percent = min(100, 100 * done // total) if total else None
        line = f"{stage or 'reading'}{'' if percent is None else f' {percent}%'}, {elapsed:.0f} s"
        if percent and percent >= _LEAST_PERCENT:
            line += f", about {(now - self._stage[1]) * max(0, total - done) / done:.0f} s left"
        ipython = sys.modules.get("IPython")
        if ipython and hasattr(ipython.get_ipython(), "kernel"):
            value = "" if percent is None else f" value={percent}"
            early = f"<pre>{html.escape(interim)}</pre>" if interim else ""
            markup = f"{early}<progress max=100{value}></progress> {html.escape(line)}"
            bundle = {"text/html": markup, "text/plain": interim + line}
            self._display = self._display or ipython.display.display({"text/plain": ""}, raw=True, display_id=True)
            self._display.update(bundle, raw=True)
            return
        if interim != self._interim and (sys.stderr.isatty() or elapsed > _PATIENCE_OF_A_LOG):
            self.clear()
            print(interim.removeprefix(self._interim), file=sys.stderr, flush=True)
            self._interim = interim
        if sys.stderr.isatty():
            self._overwrite(line)
        elif elapsed > _PATIENCE_OF_A_LOG and percent and (stage, percent // 10) != self._logged:
            self._logged = (stage, percent // 10)
            print(line, file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._display:
            self._display.update({"text/html": "", "text/plain": ""}, raw=True)
        if self._line:
            self._overwrite("")

    def _overwrite(self, line: str) -> None:
        print(line.ljust(len(self._line)), end="\r", file=sys.stderr, flush=True)
        self._line = line
