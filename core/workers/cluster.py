"""The same tasks on a Dask cluster. Dask's own configuration applies, its TLS settings included."""

import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

from ..errors import InputError
from .pool import Polls, Task
from .process import POLL_SECONDS, Outcome, Worker

_slot = threading.local()


def poll_cluster(function: Callable[[Task], Any], tasks: Sequence[Task], address: str) -> Polls:
    """As `poll_tasks`. The scheduler hands a lost worker's tasks to another."""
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
        while numbers:
            batch = ending.next_batch(block=False)
            yield [(numbers.pop(future.key), _outcome(future, address)) for future in batch]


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
    if not hasattr(_slot, "worker"):
        _slot.worker = Worker()
    _slot.worker.submit(parcel.function, parcel.task)
    while (outcome := _slot.worker.poll()) is None:
        time.sleep(POLL_SECONDS)
    if not _slot.worker.alive:
        vars(_slot).pop("worker").close()
    return outcome
