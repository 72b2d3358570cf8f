"""A progress bar for a terminal, which becomes a line now and then in a log."""

import argparse
import shutil
from typing import Self, TextIO

from ..core.progress import Progress
from .messages import tell

BAR = 24
TERMINAL_SECONDS, LOG_SECONDS = 0.2, 15.0


def add_jobs_argument(parser: "argparse._ActionsContainer") -> None:
    def jobs(text: str) -> int:
        if int(text) < 1:
            raise argparse.ArgumentTypeError(f"must be 1 or more, not {text}")
        return int(text)

    parser.add_argument("--jobs", type=jobs, metavar="N", help="processes (default: one a core)")


class ProgressBar:
    """Also tells of each notice as it happens."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._live = stream, stream.isatty()
        self._shown_at, self._width, self._told = 0.0, 0, 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._draw("")

    def show(self, progress: Progress) -> None:
        if notices := progress.notices[self._told :]:
            self._draw("")
            tell(notices)
            self._told += len(notices)
        if progress.seconds - self._shown_at < (TERMINAL_SECONDS if self._live else LOG_SECONDS):
            return
        self._shown_at = progress.seconds
        filled = BAR * progress.done // max(progress.total, 1)
        line = f"[{'#' * filled:-<{BAR}}] {progress.summary}"
        if self._live:
            self._draw(line[: shutil.get_terminal_size().columns - 1])
        else:
            print(line, file=self._stream, flush=True)

    def _draw(self, line: str) -> None:
        if line or self._width:
            print(f"\r{line:<{self._width}}\r", end="", file=self._stream, flush=True)
        self._width = len(line)
