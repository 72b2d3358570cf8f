"""Saving heads, by a second Blender in a worker process."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from .core.errors import InputError
from .core.head import Head
from .core.outputs import check_outputs
from .core.workers.pool import poll_tasks
from .core.workers.process import POLL_SECONDS, Worker
from .scene.options import Look, files_of


@contextmanager
def saving_to(path: Path, look: Look, overwrite: bool) -> Iterator[Callable[[Head], None]]:
    """Give a function that saves a head. Its Blender starts now, while the head is being made."""
    check_outputs(files_of(path, look), overwrite)
    with closing(Worker(blender=True)) as worker:
        worker.submit(_load_exporter, None)

        def save(head: Head) -> None:
            wait_for(worker)
            worker.submit(export_here, (head, path, look))
            wait_for(worker)

        yield save


def poll_saving(head: Head, path: Path, look: Look) -> Generator[None, None, None]:
    """Save a head in steps that return at once, over any file. Closing the generator stops it."""
    check_outputs(files_of(path, look), overwrite=True)
    with closing(poll_tasks(export_here, [(head, path, look)], 1, blender=True)) as polls:
        for ended in polls:
            if ended and (error := ended[0][1].error):
                raise InputError(str(error)) from error
            yield


def export_here(task: tuple[Head, Path, Look]) -> None:
    """The worker's side. It empties the open file of the process that runs it."""
    from .scene.export import export_head

    export_head(*task)


def _load_exporter(_: None) -> None:
    import_module(".scene.export", __package__)


def wait_for(worker: Worker) -> Any:
    """The result of the worker's task, or its error raised."""
    while (outcome := worker.poll()) is None:
        time.sleep(POLL_SECONDS)
    if outcome.error:
        raise outcome.error
    return outcome.result
