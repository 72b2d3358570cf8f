"""One run at a time in a dataset.

The system's lock turns a second run away, and ends with its process however that dies. It cannot
stop a killed run's workers on other machines, and some shared drives have no locks. So a run also
makes every file in a scratch folder of its own and renames it into place, and the next run begins
by taking that folder away. After that, nothing of the earlier run can write.
"""

import errno
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from ...errors import InputError
from ...files import PARTIAL_PREFIX
from ...people import SYSTEM_NAMES, SYSTEM_PREFIXES
from ...retries import remove, retrying
from .layout import LOCK, MANIFEST, STAGING

_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)  # what a drive without locks answers


@dataclass(frozen=True)
class LockedDataset:
    """A run's right to write to a dataset. Its workers get copies."""

    folder: Path
    scratch: Path

    def new_file(self) -> Path:
        return self.scratch / uuid4().hex

    def put(self, finished: Path, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        retrying(finished.replace, target)

    def write(self, target: Path, data: bytes) -> None:
        """The target has its old contents or the new ones at every moment."""
        partial = self.new_file()
        partial.write_bytes(data)
        self.put(partial, target)


@contextmanager
def locking(folder: Path) -> Iterator[LockedDataset]:
    """Lock a dataset, or a new or empty folder. An OSError in the block becomes an InputError."""
    try:
        _check_free(folder)
        with ExitStack() as undo:
            for parent in [*reversed(folder.parents), folder]:
                if not parent.exists():
                    parent.mkdir(exist_ok=True)
                    undo.callback(remove_if_empty, parent)
            undo.enter_context(_system_lock(folder))
            yield undo.enter_context(_own_scratch(folder))
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"{folder}: {cause}; the same command resumes") from error


def remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        if not any(folder.iterdir()):
            retrying(folder.rmdir)


def _check_free(folder: Path) -> None:
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest}: is a file, not a folder")
    names = {path.name for path in folder.iterdir()} if nearest == folder else set()
    others = names - {LOCK, STAGING} - SYSTEM_NAMES
    if MANIFEST not in names and not all(name.startswith(SYSTEM_PREFIXES) for name in others):
        raise InputError(f"{folder}: holds other files; choose a new or an empty folder")


@contextmanager
def _system_lock(folder: Path) -> Iterator[None]:
    # A soft lock is a mere file, which would outlive a run that was killed on another machine.
    lock = FileLock(folder / LOCK, blocking=False, thread_local=False, fallback_to_soft=False)
    try:
        lock.acquire()
    except Timeout:
        remedy = "wait until it ends, or stop it"
        raise InputError(f"{folder}: another run is writing to this dataset; {remedy}") from None
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
    try:
        yield
    finally:
        # While it is held, so that it is nobody else's. Windows refuses, and deletes it on release.
        with suppress(OSError):
            (folder / LOCK).unlink()
        lock.release()


@contextmanager
def _own_scratch(folder: Path) -> Iterator[LockedDataset]:
    staging = folder / STAGING
    scratch = staging / f".run-{uuid4().hex}"
    scratch.mkdir(parents=True)
    try:
        # A rename stops an earlier run's workers at once, where a deletion would race with them.
        for earlier in {*staging.glob(".*"), *folder.glob(f"{PARTIAL_PREFIX}*")} - {scratch}:
            with suppress(FileNotFoundError):
                remove(retrying(earlier.rename, scratch / earlier.name))
        yield LockedDataset(folder, scratch)
    except OSError as error:
        if scratch.exists():
            raise
        remedy = "run this again when that has ended"
        raise InputError(
            f"{folder}: another run took it over, or it was moved; {remedy}"
        ) from error
    finally:
        remove(scratch)
        remove_if_empty(staging)
