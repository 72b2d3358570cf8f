"""The worker's side of the exchange that `process.py` describes."""

import os
import pickle
import shutil
import threading
import time
import traceback
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

from ..claims import LOCK_SUFFIX, close_claims
from ..dependencies import explaining_imports
from ..errors import InputError
from ..files import NO_ROOM, naming_temporary_folder
from ..retries import retrying

START, STOP = b"!", b"x"  # what the parent writes to the worker's standard input
GRACE_SECONDS = 0.5  # for a stopped worker to remove the file that it was writing
NO_ROOM_STATUS = 75  # how a worker says that it could not write its outcome; sysexits' EX_TEMPFAIL


@dataclass(frozen=True)
class Outcome:
    """What a task returned, or the exception that ended it."""

    result: Any = None
    error: Exception | None = None


class TaskStoppedError(Exception):
    """The parent has asked the task to stop."""


@dataclass
class _Serving:
    mailbox: Path | None = None  # None in a process that is no worker
    reported: object = None
    stopping: threading.Event = field(default_factory=threading.Event)


_serving = _Serving()


def report(progress: object) -> None:
    """Tell the parent how far the task has got. Raises if the parent has asked it to stop."""
    if _serving.stopping.is_set():
        raise TaskStoppedError
    if _serving.mailbox and progress != _serving.reported:
        _serving.reported = progress
        with naming_temporary_folder():
            _post(_serving.mailbox / "progress", progress)


def serve(mailbox: Path) -> None:
    """Answer tasks until the parent goes."""
    announced, _serving.mailbox = threading.Semaphore(0), mailbox

    def listen() -> None:
        while order := os.read(pipe, 1):
            if order == STOP:
                _serving.stopping.set()
            else:
                _serving.stopping.clear()
                announced.release()
        _leave(mailbox)

    # On Windows, a pending read of standard input itself blocks the loading of libraries.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=listen, daemon=True).start()
    while announced.acquire():
        _serving.reported = None
        try:
            _post(mailbox / "outcome", _run(mailbox / "task"))
        except OSError as error:
            if error.errno in NO_ROOM:
                os._exit(NO_ROOM_STATUS)
            time.sleep(GRACE_SECONDS)  # if the mailbox is being removed, that ends the process
            raise


def _post(letter: Path, value: object) -> None:
    """The parent never sees half a letter."""
    partial = letter.with_name("partial")
    retrying(partial.write_bytes, pickle.dumps(value))
    retrying(partial.replace, letter)


def _leave(mailbox: Path) -> NoReturn:
    """End at once, whatever the task is doing, and leave no file of it."""
    try:
        close_claims()
        # The task may add a file meanwhile. On Windows the open log stays, until the next run.
        for _ in range(3):
            shutil.rmtree(mailbox, ignore_errors=True)
        if not mailbox.exists():
            mailbox.with_suffix(LOCK_SUFFIX).unlink()
    finally:
        os._exit(0)


def _run(letter: Path) -> Outcome:
    try:
        with explaining_imports():
            function, task = pickle.loads(retrying(letter.read_bytes))
            return Outcome(function(task))
    except (InputError, OSError) as error:
        return Outcome(error=error)
    except Exception as error:
        # Libraries' own exceptions do not all survive pickling.
        plain = RuntimeError(" ".join(f"{type(error).__name__}: {error}".split()))
        plain.add_note(traceback.format_exc())
        return Outcome(error=plain)
