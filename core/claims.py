"""Temporary files that go when their process is stopped, or with the next run if it was killed.

Each has a lock file beside it. The system lets go of a lock when its process dies, however it dies,
so a file whose lock can be had is one that nobody needs.
"""

import os
import re
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from .retries import remove

if TYPE_CHECKING:
    from filelock import BaseFileLock

LOCK_SUFFIX = ".claim"
# Release 0.1.0 locked nothing, so only age tells its leftovers from the files of a run that is on.
UNLOCKED_SECONDS = 24 * 3600
# What `kill`, a job scheduler or a closed terminal sends. Python ends on them without tidying up.
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

_open: "dict[Claim, int]" = {}  # and the process that made each


class Claim:
    """A new name in a folder. Closing the claim removes the file or folder of that name."""

    def __init__(self, folder: Path, prefix: str, suffix: str = "") -> None:
        stem = folder.absolute() / f"{prefix}{uuid4().hex}"
        self.path, self._lock_path = Path(f"{stem}{suffix}"), Path(f"{stem}{LOCK_SUFFIX}")
        self._lock = _lock_on(self._lock_path)
        _open[self] = os.getpid()
        # A drive without locks is still written to, and any other fault shows in the writing.
        with suppress(OSError, NotImplementedError):
            self._lock_path.touch()  # the lock itself would make a folder that is missing
            self._lock.acquire()

    def close(self) -> None:
        # The work is over by now. What cannot be removed is left for a later run.
        with suppress(OSError):
            try:
                remove(self.path)
            finally:
                self._lock.release()
            remove(self._lock_path)
        _open.pop(self, None)


@contextmanager
def claiming(folder: Path, prefix: str, suffix: str = "") -> Iterator[Path]:
    """The path of a `Claim` that is closed after the block, or when a signal stops the program."""
    with handling_stops(_close_and_stop), closing(Claim(folder, prefix, suffix)) as claim:
        yield claim.path


def close_claims() -> None:
    """For a process that is about to end without unwinding."""
    for claim, process in list(_open.items()):
        if process == os.getpid():  # a forked child leaves its parent's alone
            claim.close()


def clear_abandoned(folder: Path, prefix: str) -> None:
    """Remove what this user's killed runs have left in a folder under claims of a prefix."""
    found: dict[str, list[Path]] = {}
    for path in folder.glob(f"{prefix}*"):
        if stem := re.match(rf"{re.escape(prefix)}[0-9a-f]{{32}}", path.name):
            found.setdefault(stem[0] + LOCK_SUFFIX, []).append(path)
    for name, paths in found.items():
        with suppress(OSError, NotImplementedError):  # a lock that is held raises TimeoutError
            if not all(map(_is_ours, paths)):
                continue
            if (lock_path := folder / name) not in paths:
                clear_if_old(*paths)
                continue
            with _lock_on(lock_path):
                for path in set(paths) - {lock_path}:
                    remove(path)
            remove(lock_path)


def clear_if_old(*paths: Path) -> None:
    """Remove those of this user's files and folders that have not changed for a long time."""
    for path in paths:
        with suppress(OSError):
            if _is_ours(path) and path.lstat().st_mtime < time.time() - UNLOCKED_SECONDS:
                remove(path)


@contextmanager
def handling_stops(handler: Callable[[int, Any], object]) -> Iterator[None]:
    """Handle those of the STOP_SIGNALS that the program itself neither handles nor ignores."""
    may_handle = threading.current_thread() is threading.main_thread()
    free = [one for one in STOP_SIGNALS if may_handle and signal.getsignal(one) == signal.SIG_DFL]
    for one in free:
        signal.signal(one, handler)
    try:
        yield
    finally:
        for one in free:
            signal.signal(one, signal.SIG_DFL)


def _close_and_stop(number: int, _frame: Any) -> None:
    close_claims()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


def _lock_on(path: Path) -> "BaseFileLock":
    from filelock import FileLock  # slow to import, and the panel imports this at Blender's start

    return FileLock(path, timeout=0, thread_local=False)


def _is_ours(path: Path) -> bool:
    """Windows has no user ids, but gives each user a temporary folder of their own."""
    return not hasattr(os, "geteuid") or path.lstat().st_uid == os.geteuid()
