"""One worker process, and both ends of the exchange with it.

`multiprocessing` cannot start Blender or import an extension, and its pools need threads, which
Blender's interface forbids. Here a task and its outcome are files in a private folder, and a byte
on the worker's standard input announces each task. When that pipe closes, the worker ends, so
none outlives a parent that was killed.
"""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from ..claims import LOCK_SUFFIX, STOP_SIGNALS, Claim, close_claims
from ..dependencies import explaining_imports, require_blender
from ..errors import InputError
from ..files import (
    NO_ROOM,
    SCRATCH_PREFIX,
    TemporaryFolderError,
    clear_temporary_folder,
    naming_temporary_folder,
)
from ..retries import remove, retrying

PACKAGE = __name__.removesuffix(".core.workers.process")
POLL_SECONDS = 0.02
GRACE_SECONDS = 0.5  # for a stopped worker to remove the file that it was writing
NO_ROOM_STATUS = 75  # how a worker says that it could not write its outcome; sysexits' EX_TEMPFAIL

# Sums come out the same, to the last bit, only if the number of threads does.
_ONE_THREAD = dict.fromkeys(
    "MKL_NUM_THREADS OMP_NUM_THREADS OPENBLAS_NUM_THREADS OPENCV_FOR_THREADS_NUM "
    "VECLIB_MAXIMUM_THREADS".split(),
    "1",
)


@dataclass(frozen=True)
class Outcome:
    """What a task returned, or the exception that ended it."""

    result: Any = None
    error: Exception | None = None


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
        assert self._process.stdin is not None
        with suppress(OSError):  # it has died, which `poll` tells
            self._process.stdin.write(b"!")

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


def wait_for(worker: Worker) -> Any:
    """The result of the worker's task, or its error raised."""
    while (outcome := worker.poll()) is None:
        time.sleep(POLL_SECONDS)
    if outcome.error:
        raise outcome.error
    return outcome.result


def _command(blender: bool, mailbox: Path) -> list[str]:
    script = str(Path(__file__).with_name("start.py"))
    # Blender's program has a path; the bpy module has none, and any Python can import it.
    program = sys.modules["bpy"].app.binary_path if blender and "bpy" in sys.modules else ""
    command = [sys.executable, "-P", script]
    if program:
        command = [program, "--background", "--factory-startup", "--python-use-system-env"]
        command += ["--python-exit-code", "1", "--python", script, "--"]
    needs = "blender" if blender else "python"
    return [*command, needs, PACKAGE, str(sys.modules[PACKAGE].__file__), str(mailbox)]


def _environment(mailbox: Path) -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONHOME"}
    environment |= _ONE_THREAD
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


def serve(mailbox: Path) -> None:
    """The worker's side: answer tasks until the parent goes."""
    announced = threading.Semaphore(0)

    def listen() -> None:
        while os.read(pipe, 1):
            announced.release()
        _leave(mailbox)

    # On Windows, a pending read of standard input itself blocks the loading of libraries.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=listen, daemon=True).start()
    while announced.acquire():
        answer, partial = pickle.dumps(_run(mailbox / "task")), mailbox / "partial"
        try:
            retrying(partial.write_bytes, answer)
            retrying(partial.replace, mailbox / "outcome")
        except OSError as error:
            if error.errno in NO_ROOM:
                os._exit(NO_ROOM_STATUS)
            time.sleep(GRACE_SECONDS)  # if the mailbox is being removed, that ends the process
            raise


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
