"""One worker process, from its parent's side.

`multiprocessing` cannot start Blender or import an extension, and its pools need threads, which
Blender's interface forbids. Here a task and its outcome are files in a private folder, and a byte
on the worker's standard input announces each task. When that pipe closes, the worker ends, so
none outlives a parent that was killed.
"""

import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..claims import STOP_SIGNALS, Claim
from ..dependencies import PROGRAM_VARIABLE, blender_program, explaining_imports, require_blender
from ..files import (
    SCRATCH_PREFIX,
    TemporaryFolderError,
    clear_temporary_folder,
    naming_temporary_folder,
)
from ..retries import remove, retrying
from .serving import GRACE_SECONDS, NO_ROOM_STATUS, START, STOP, Outcome

__all__ = ["POLL_SECONDS", "Outcome", "Worker", "wait_for"]

PACKAGE = __name__.removesuffix(".core.workers.process")
POLL_SECONDS = 0.02

# Sums come out the same, to the last bit, only if the number of threads does.
_ONE_THREAD = dict.fromkeys(
    "MKL_NUM_THREADS OMP_NUM_THREADS OPENBLAS_NUM_THREADS OPENCV_FOR_THREADS_NUM "
    "VECLIB_MAXIMUM_THREADS".split(),
    "1",
)


class Worker:
    """A process that runs one task at a time. With `blender`, tasks may import bpy."""

    def __init__(self, blender: bool = False) -> None:
        if blender:
            require_blender("this")
        with explaining_imports():
            self._claim = Claim(clear_temporary_folder(), SCRATCH_PREFIX)
        self._mailbox, self._busy = self._claim.path, False
        try:
            with naming_temporary_folder():
                self._mailbox.mkdir(0o700)
                log = (self._mailbox / "log").open("wb")
            with log, _holding_signals():
                self._process = subprocess.Popen(
                    _command(blender, self._mailbox),
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=log,
                    env=_environment(self._mailbox),
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
        except BaseException:
            self._claim.close()
            raise

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def submit(self, function: Callable[[Any], Any], task: object) -> None:
        """Start `function(task)`. The function must be importable from the package."""
        letter, self._busy = pickle.dumps((function, task)), True
        with naming_temporary_folder():
            retrying((self._mailbox / "task").write_bytes, letter)
        remove(self._mailbox / "progress")
        self._send(START)

    def progress(self) -> Any:
        """What the task last gave to `serving.report`, or None."""
        with suppress(FileNotFoundError):
            return pickle.loads(retrying((self._mailbox / "progress").read_bytes))
        return None

    def ask_to_stop(self) -> None:
        """Have the task fail at its next `serving.report`. The process lives on."""
        self._send(STOP)

    def poll(self) -> Outcome | None:
        """The task's outcome, or None while it runs. A full temporary folder raises."""
        alive, answer = self.alive, self._mailbox / "outcome"
        if answer.exists():
            with explaining_imports():
                outcome: Outcome = pickle.loads(retrying(answer.read_bytes))
            remove(answer)
            self._busy = False
            if isinstance(outcome.error, TemporaryFolderError):
                raise outcome.error
            return outcome
        if alive:
            return None
        if self._process.returncode == NO_ROOM_STATUS:
            raise TemporaryFolderError.because()
        log = retrying((self._mailbox / "log").read_text, errors="replace")
        stopped = f"the worker process stopped with status {self._process.returncode}"
        return Outcome(error=RuntimeError(": ".join([stopped, *log.strip().splitlines()[-1:]])))

    def close(self) -> None:
        assert self._process.stdin is not None
        try:
            self._process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(GRACE_SECONDS if self._busy else 0)
        finally:
            self._process.kill()
            self._process.wait()
            self._claim.close()

    def _send(self, order: bytes) -> None:
        assert self._process.stdin is not None
        with suppress(OSError):  # it has died, which `poll` tells
            self._process.stdin.write(order)


def wait_for(worker: Worker) -> Any:
    """The result of the worker's task, or its error raised."""
    while (outcome := worker.poll()) is None:
        time.sleep(POLL_SECONDS)
    if outcome.error:
        raise outcome.error
    return outcome.result


def _command(blender: bool, mailbox: Path) -> list[str]:
    script = str(Path(__file__).with_name("start.py"))
    command = [sys.executable, "-P", script]
    if blender and (program := blender_program()):
        command = [program, "--background", "--factory-startup", "--python-use-system-env"]
        command += ["--python-exit-code", "1", "--python", script, "--"]
    needs = "blender" if blender else "python"
    return [*command, needs, PACKAGE, str(sys.modules[PACKAGE].__file__), str(mailbox)]


def _environment(mailbox: Path) -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONHOME"}
    environment |= _ONE_THREAD | {PROGRAM_VARIABLE: blender_program()}
    # Blender adds the Python half of bpy to the path, where it would hide the whole.
    paths = (path for path in sys.path if path and not Path(path, "bpy", "ops.py").exists())
    environment["PYTHONPATH"] = os.pathsep.join(paths)
    # A Blender without the user's extensions would remove their wheels from the real folder.
    for name in ("BLENDER_USER_RESOURCES", "BLENDER_USER_EXTENSIONS", "TMPDIR", "TEMP"):
        environment[name] = str(mailbox)
    return environment


@contextmanager
def _holding_signals() -> Iterator[None]:
    """A process that starts in this block never gets the signals that stop a program.

    A terminal or a job scheduler sends them to the parent and its workers at once. The workers have
    to outlive the parent by a moment, to remove their mailboxes, which hold people's heads.
    """
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, *STOP_SIGNALS])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
