"""Writing files so that a failure never leaves half of one, or costs the one that was there."""

import errno
import io
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from .claims import claiming, clear_abandoned, clear_if_old
from .errors import InputError
from .retries import retrying

PARTIAL_PREFIX, SCRATCH_PREFIX = ".partial-", "face-from-photo-"
NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
LEAST_ROOM = 2**16  # bytes; a disk that has refused a write may still report a few free blocks


class TemporaryFolderError(InputError):
    """The temporary folder takes no more, which would fail every task of a run alike."""

    @classmethod
    def because(cls, cause: str = "is full") -> "TemporaryFolderError":
        folder = Path(tempfile.gettempdir())
        if folder.name.startswith(SCRATCH_PREFIX):  # a worker's is inside its parent's
            folder = folder.parent
        mend = "make room there, or set TMPDIR to another folder"
        return cls(f"the temporary folder {folder} {cause}; {mend}")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a hidden path with the same suffix, which takes the place of `path` on success."""
    _clear_partials(path.absolute().parent)
    with claiming(path.parent, PARTIAL_PREFIX, path.suffix) as partial:
        try:
            yield partial
        except OSError as error:
            if error.errno and not error.filename:  # a failed write names no file
                error.filename = str(path)
            raise
        retrying(partial.replace, path)


def save_arrays(path: Path, arrays: Mapping[str, Any], compressed: bool = False) -> None:
    """An .npz file. It is made in memory, as a zip archive that meets a full disk cannot close."""
    import numpy as np

    (np.savez_compressed if compressed else np.savez)(buffer := io.BytesIO(), **arrays)
    with replacing(path) as partial:
        partial.write_bytes(buffer.getbuffer())


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An empty private folder for the length of a block. All temporary files go in one of these."""
    with claiming(clear_temporary_folder(), SCRATCH_PREFIX) as folder:
        with naming_temporary_folder():
            folder.mkdir(0o700)
        try:
            yield folder
        except (OSError, RuntimeError) as error:  # Blender tells of a failed write as the latter
            if shutil.disk_usage(folder).free < LEAST_ROOM:
                raise TemporaryFolderError.because() from error
            raise


def clear_temporary_folder() -> Path:
    """Remove what killed runs have left in the system's temporary folder, and give that folder."""
    try:
        folder = Path(tempfile.gettempdir())
    except FileNotFoundError as error:
        raise TemporaryFolderError(
            "no temporary folder can be written to; set TMPDIR to one"
        ) from error
    clear_abandoned(folder, SCRATCH_PREFIX)
    # Release 0.1.0's workers had folders with these names, each with a log.
    clear_if_old(*(log.parent for log in folder.glob(f"{SCRATCH_PREFIX}{'?' * 8}/log")))
    return folder


@contextmanager
def naming_temporary_folder() -> Iterator[None]:
    """For a block that writes to the temporary folder alone."""
    try:
        yield
    except OSError as error:
        cause = "is full" if error.errno in NO_ROOM else f"cannot be written ({error.strerror})"
        raise TemporaryFolderError.because(cause) from error


@cache  # once for each folder, as a dataset's holds many thousands of files
def _clear_partials(folder: Path) -> None:
    clear_abandoned(folder, PARTIAL_PREFIX)
