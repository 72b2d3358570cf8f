"""File operations that outlast a brief lock, such as Windows' virus scanner puts on a new file."""

import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

Result = TypeVar("Result")

# Seconds between tries. A file that is really forbidden is reported after about three in all.
RETRY_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5)


def retrying(operation: Callable[..., Result], *arguments: Any, **keywords: Any) -> Result:
    """Call a file operation, and again for a while if another program has the file locked."""
    for pause in RETRY_PAUSES:
        with suppress(PermissionError):
            return operation(*arguments, **keywords)
        time.sleep(pause)
    return operation(*arguments, **keywords)


def remove(path: Path) -> None:
    """Delete a file, or a folder with all in it, if it is there. A link is not followed."""
    with suppress(FileNotFoundError):
        retrying(shutil.rmtree if path.is_dir() and not path.is_symlink() else Path.unlink, path)
