"""How commands tell of failure, and of choices that they made."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from ..core.errors import InputError
from ..core.notices import Notice


class UsageError(Exception):
    """The words of the command do not fit together. It ends with the usage and status 2."""


@contextmanager
def checking_usage() -> Iterator[None]:
    """Options check their own values; on the command line, a bad one is wrong usage."""
    try:
        yield
    except InputError as error:
        raise UsageError(error) from error


def note(text: str) -> None:
    print(f"note: {text}", file=sys.stderr, flush=True)


def tell(notices: Iterable[Notice]) -> int:
    """Print each on standard error, and give the exit status that they call for."""
    status = 0
    for notice in notices:
        if notice.failed:
            report(InputError(notice.text))
            status = 1
        else:
            note(notice.text)
    return status


def report(error: Exception) -> None:
    """One line on standard error, for an input that failed."""
    cause = str(error)
    if isinstance(error, OSError) and error.filename:
        cause = f"{error.filename}: {error.strerror}"
    print(f"error: {cause}", file=sys.stderr, flush=True)
