"""A progress bar for a terminal, which becomes a line now and then in a log."""

import argparse
import shutil
from itertools import islice
from typing import TYPE_CHECKING, Self, TextIO

from ..core.errors import InputError
from .messages import report

if TYPE_CHECKING:
    from ..datasets import Progress

BAR = 24
TERMINAL_SECONDS, LOG_SECONDS = 0.2, 15.0


def add_jobs_argument(parser: "argparse._ActionsContainer") -> None:
    def jobs(text: str) -> int:
        if int(text) < 1:
            raise argparse.ArgumentTypeError(f"must be 1 or more, not {text}")
        return int(text)

    parser.add_argument("--jobs", type=jobs, metavar="N", help="processes (default: one a core)")


def clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def describe(progress: "Progress") -> str:
    left = progress.seconds_left
    ending = "" if left is None else f", {clock(left)} left"
    return f"{progress.done}/{progress.total} images{ending}"


class ProgressBar:
    """Also tells of each failure as it happens."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._live = stream, stream.isatty()
        self._shown_at, self._width, self._told = 0.0, 0, 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._draw("")

    def show(self, progress: "Progress") -> None:
        for cause in islice(progress.failures.values(), self._told, None):
            self._draw("")
            report(InputError(cause))
            self._told += 1
        if progress.seconds - self._shown_at < (TERMINAL_SECONDS if self._live else LOG_SECONDS):
            return
        self._shown_at = progress.seconds
        filled = BAR * progress.done // max(progress.total, 1)
        line = f"[{'#' * filled:-<{BAR}}] {describe(progress)}"
        if self._live:
            self._draw(line[: shutil.get_terminal_size().columns - 1])
        else:
            print(line, file=self._stream, flush=True)

    def _draw(self, line: str) -> None:
        if line or self._width:
            print(f"\r{line:<{self._width}}\r", end="", file=self._stream, flush=True)
        self._width = len(line)
