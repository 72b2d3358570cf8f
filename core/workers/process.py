"""One worker process, and both ends of the exchange with it.

`multiprocessing` cannot start Blender or import an extension, and its pools need threads, which
Blender's interface forbids. Here a task and its outcome are files in a private folder, and a byte
on the worker's standard input announces each task. When that pipe closes, the worker ends, so
none outlives a parent that was killed.
"""

import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import replacing

PACKAGE = __name__.removesuffix(".core.workers.process")
POLL_SECONDS = 0.02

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
        self._mailbox = Path(tempfile.mkdtemp(prefix="face-from-photo-"))
        script = str(Path(__file__).with_name("start.py"))
        # Blender's program has a path; the bpy module has none, and any Python can import it.
        program = sys.modules["bpy"].app.binary_path if blender and "bpy" in sys.modules else ""
        command = [sys.executable, "-P", script]
        if program:
            command = [program, "--background", "--factory-startup", "--python-use-system-env"]
            command += ["--python-exit-code", "1", "--python", script, "--"]
        command.append("blender" if blender else "python")
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONHOME"}
        environment |= _ONE_THREAD
        # Blender adds the Python half of bpy to the path, where it would hide the whole.
        paths = (path for path in sys.path if path and not Path(path, "bpy", "ops.py").exists())
        environment["PYTHONPATH"] = os.pathsep.join(paths)
        # A Blender without the user's extensions would remove their wheels from the real folder.
        for name in ("BLENDER_USER_RESOURCES", "BLENDER_USER_EXTENSIONS", "TMPDIR", "TEMP"):
            environment[name] = str(self._mailbox)
        with (self._mailbox / "log").open("wb") as log:
            self._process = subprocess.Popen(
                [*command, PACKAGE, str(sys.modules[PACKAGE].__file__), str(self._mailbox)],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=log,
                env=environment,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def submit(self, function: Callable[[Any], Any], task: object) -> None:
        """Start `function(task)`. The function must be importable from the package."""
        (self._mailbox / "task").write_bytes(pickle.dumps((function, task)))
        assert self._process.stdin is not None
        self._process.stdin.write(b"!")

    def poll(self) -> Outcome | None:
        """The task's outcome, or None while it runs."""
        alive, answer = self.alive, self._mailbox / "outcome"
        if answer.exists():
            outcome: Outcome = pickle.loads(answer.read_bytes())
            answer.unlink()
            return outcome
        if alive:
            return None
        said = (self._mailbox / "log").read_text(errors="replace").strip().splitlines()[-1:]
        stopped = f"the worker process stopped with status {self._process.returncode}"
        return Outcome(error=RuntimeError(": ".join([stopped, *said])))

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()
        shutil.rmtree(self._mailbox, ignore_errors=True)


def serve(mailbox: Path) -> None:
    """The worker's side: answer tasks until the parent goes."""
    announced = threading.Semaphore(0)

    def listen() -> None:
        while os.read(pipe, 1):
            announced.release()
        shutil.rmtree(mailbox, ignore_errors=True)
        os._exit(0)

    # On Windows, a pending read of standard input itself blocks the loading of libraries.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=listen, daemon=True).start()
    while announced.acquire():
        outcome = _run(mailbox / "task")
        with replacing(mailbox / "outcome") as partial:
            partial.write_bytes(pickle.dumps(outcome))


def _run(letter: Path) -> Outcome:
    try:
        function, task = pickle.loads(letter.read_bytes())
        return Outcome(function(task))
    except (InputError, OSError) as error:
        return Outcome(error=error)
    except Exception as error:
        # Libraries' own exceptions do not all survive pickling.
        plain = RuntimeError(" ".join(f"{type(error).__name__}: {error}".split()))
        plain.add_note(traceback.format_exc())
        return Outcome(error=plain)
