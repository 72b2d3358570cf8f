"""The same tasks on a Dask cluster. Dask's own configuration applies, its TLS settings included."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from ..errors import InputError
from ..notices import Notice, Tell
from .pool import Polls, Task
from .process import POLL_SECONDS, Outcome, Worker

CENSUS_SECONDS = 1.0  # between asking the scheduler whether it has workers
STOP_SECONDS = 30.0  # the longest wait for stopped tasks, as a worker may be out of reach

_slot = threading.local()


def poll_cluster(
    function: Callable[[Task], Any],
    tasks: Sequence[Task],
    address: str,
    tell: Tell = lambda _: None,
) -> Polls:
    """As `poll_tasks`. The scheduler hands a lost worker's tasks to another.

    A cluster without workers is waited for, as they may be in a queue, and `tell` is told so.
    """
    try:
        import distributed
    except ImportError as error:
        extra = 'install Face from Photo with pip as ".[cluster]"'
        raise InputError(f"a cluster needs Dask: {extra}") from error
    dask: Any = distributed
    try:
        # A client that fails for want of certificates takes half a minute to give up.
        if address.startswith("tls://") and not dask.Security().tls_ca_file:
            raise ValueError("Dask's configuration has no distributed.comm.tls.ca-file")
        client = dask.Client(address, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{address}: cannot reach the scheduler ({cause})") from error
    with client:
        futures = client.map(_in_process, [_Parcel(function, task) for task in tasks], pure=False)
        numbers = {future.key: number for number, future in enumerate(futures)}
        ending = dask.as_completed(futures, loop=client.loop)
        counted, had_workers = -CENSUS_SECONDS, True
        try:
            while numbers:
                batch = ending.next_batch(block=False)
                yield [(numbers.pop(future.key), _outcome(future, address)) for future in batch]
                if client.status == "running" and time.monotonic() > counted + CENSUS_SECONDS:
                    with suppress(OSError):  # the futures tell of a scheduler that has gone
                        counted, has_workers = time.monotonic(), bool(client.nthreads())
                        if had_workers and not has_workers:
                            start = f"start one with `dask worker {address}`"
                            tell(Notice(f"{address}: waiting, as it has no workers; {start}"))
                        had_workers = has_workers
        finally:
            if numbers and client.status == "running":
                _stop(client, futures, list(numbers))


def _stop(client: Any, futures: list[Any], keys: list[str]) -> None:
    """Cancel tasks, and wait until no worker runs one, so that nothing is written afterwards."""
    deadline = time.monotonic() + STOP_SECONDS
    with suppress(OSError):
        client.cancel(futures)
        while time.monotonic() < deadline:
            asked = client.run(_holds_any, keys, on_error="ignore")
            if not any(asked.values()):
                return
            time.sleep(POLL_SECONDS)


def _holds_any(keys: list[str], dask_worker: Any) -> bool:
    return any(key in dask_worker.state.tasks for key in keys)


class _Parcel:
    """Opaque to Dask, which would otherwise take dataclasses and lists apart to look for tasks."""

    def __init__(self, function: Callable[[Any], Any], task: object) -> None:
        self.function, self.task = function, task


def _outcome(future: Any, address: str) -> Outcome:
    if future.cancelled():
        raise InputError(f"{address}: the scheduler has gone; the same command resumes")
    error = future.exception()
    return future.result() if error is None else Outcome(error=RuntimeError(str(error)))


def _in_process(parcel: _Parcel) -> Outcome:
    """Dask runs tasks in threads, and Blender needs a process to itself: one for each thread."""
    import distributed

    dask: Any = distributed
    host = dask.get_worker()
    task, outcome = host.state.tasks[host.get_current_task()], None
    try:
        if not hasattr(_slot, "worker"):
            _slot.worker = Worker()
        _slot.worker.submit(parcel.function, parcel.task)
        # Dask cannot stop a thread. It only marks the task whose client has stopped or was killed.
        while (outcome := _slot.worker.poll()) is None and task.state != "cancelled":
            time.sleep(POLL_SECONDS)
    finally:
        if hasattr(_slot, "worker") and not (outcome and _slot.worker.alive):
            vars(_slot).pop("worker").close()
    return outcome or Outcome(error=RuntimeError("the task was cancelled"))
