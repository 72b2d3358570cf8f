"""Running a function of `tasks.py` in a worker process, while Blender stays responsive.

One worker is kept between jobs, as its networks take a second to load. It ends after a quiet while,
and with Blender. A job that will probably be wanted can be started before its button is pressed.
"""

import operator
import time
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import bpy

from ...core.errors import InputError
from ...core.workers.process import POLL_SECONDS, Outcome, Worker
from ...tasks import Status

Result = TypeVar("Result")
Call = tuple[Callable[..., Any], tuple[Any, ...]]

IDLE_SECONDS = 300
TIMER_SECONDS = 0.1
# How long a job waits for the worker of one that was asked to stop, before it starts a new worker.
HANDOVER_SECONDS = 3.0
TIDYING_SECONDS = 30.0  # the longest wait for a stopped job to put its files in order
STARTING = Status(0.0, "Starting")


class _Job:
    """A call, and the worker that runs it until it has an outcome."""

    def __init__(self, call: Call, replaced: "_Job | None" = None) -> None:
        self.call = call
        self.outcome: Outcome | None = None
        self._queued_until: float | None = None  # while the replaced job still has the worker
        if replaced and replaced.poll() is None:
            self.worker: Worker = replaced.worker
            self._queued_until = time.monotonic() + HANDOVER_SECONDS
            self.worker.ask_to_stop()
        else:
            self.worker = _take_worker()
            self._submit()

    @property
    def status(self) -> Status:
        return STARTING if self._queued_until else self.worker.progress() or STARTING

    def poll(self) -> Outcome | None:
        if self.outcome is None:
            try:
                self._advance()
            except InputError as error:
                self._fail(error)
        return self.outcome

    def stop(self, patience: float = 0) -> None:
        """End the job and its worker. Within `patience` seconds, it may tidy up first."""
        if self.outcome is None and patience and not self._queued_until:
            self.worker.ask_to_stop()
            deadline = time.monotonic() + patience
            while self.poll() is None and time.monotonic() < deadline:
                time.sleep(POLL_SECONDS)
        if self.outcome is None:
            self._fail(InputError("stopped"))

    def _advance(self) -> None:
        ended = self.worker.poll()
        if self._queued_until is None:
            if ended:
                self.outcome = ended
                _keep_worker(self.worker)
        elif ended or time.monotonic() > self._queued_until:
            if not (ended and self.worker.alive):
                self.worker.close()
                self.worker = _take_worker()
            self._submit()

    def _submit(self) -> None:
        self._queued_until, (function, arguments) = None, self.call
        try:
            self.worker.submit(operator.call, partial(function, *arguments))
        except InputError as error:
            self._fail(error)

    def _fail(self, error: InputError) -> None:
        self.outcome = Outcome(error=error)
        self.worker.close()


@dataclass
class _Shared:
    spare: Worker | None = None
    early: _Job | None = None
    used: float = 0.0  # when a job last began or ended


_shared = _Shared()


def run_job(
    function: Callable[..., Result], *arguments: object, tidies: bool = False
) -> Generator[Status, None, Result]:
    """Wait for a call in steps that return at once. Closing the generator stops it.

    A job that `tidies` is then waited for, as when a dataset lists the images that it has so far.
    """
    job, _shared.early = _job_for((function, arguments)), None
    try:
        while (outcome := job.poll()) is None:
            yield job.status
    finally:
        job.stop(TIDYING_SECONDS if tidies else 0)
    if isinstance(outcome.error, InputError | OSError):
        raise outcome.error
    if outcome.error:
        raise InputError(str(outcome.error)) from outcome.error
    return outcome.result


def start_early(function: Callable[..., object], *arguments: object) -> None:
    """Begin a call that `run_job` will probably be asked for, in place of an earlier guess."""
    with suppress(InputError):  # the button will say why
        _shared.early = _job_for((function, arguments))


def stop_workers() -> None:
    if _shared.early:
        _shared.early.stop()
    if _shared.spare:
        _shared.spare.close()
    _shared.spare = _shared.early = None
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)


def _job_for(call: Call) -> _Job:
    early = _shared.early
    _start_timer()
    return early if early and early.call == call else _Job(call, early)


def _take_worker() -> Worker:
    worker, _shared.spare = _shared.spare, None
    if worker and worker.alive:
        return worker
    if worker:
        worker.close()
    return Worker()


def _keep_worker(worker: Worker) -> None:
    if _shared.spare:
        worker.close()
    else:
        _shared.spare = worker
        _start_timer()


def _start_timer() -> None:
    _shared.used = time.monotonic()
    if not bpy.app.timers.is_registered(_tick):
        bpy.app.timers.register(_tick, first_interval=TIMER_SECONDS, persistent=True)


def _tick() -> float | None:
    if _shared.early and _shared.early.poll() is None:
        return TIMER_SECONDS
    if time.monotonic() > _shared.used + IDLE_SECONDS:
        stop_workers()
        return None
    return 10 * TIMER_SECONDS
