"""Many tasks on this machine's cores."""

import os
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from typing import Any, TypeVar

from .process import POLL_SECONDS, Outcome, Worker

Task = TypeVar("Task")
# Each step returns at once, with the tasks that have ended since the last: by index, any order.
Polls = Generator[list[tuple[int, Outcome]], None, None]


def core_count() -> int:
    """The cores that this process may use, which under Slurm or taskset is not all of them."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def poll_tasks(
    function: Callable[[Task], Any], tasks: Sequence[Task], jobs: int, blender: bool = False
) -> Polls:
    """Run `function` on each task in up to `jobs` processes. Closing the generator stops them."""
    waiting = list(enumerate(tasks))[::-1]
    idle: list[Worker] = []
    busy: dict[Worker, int] = {}
    try:
        while waiting or busy:
            polled = {worker: worker.poll() for worker in busy}
            ended = []
            for worker, outcome in polled.items():
                if outcome is not None:
                    ended.append((busy.pop(worker), outcome))
                    idle.append(worker)
            while idle and not (waiting and all(worker.alive for worker in idle)):
                idle.pop().close()
            while waiting and len(busy) < jobs:
                worker = idle.pop() if idle else Worker(blender)
                busy[worker], task = waiting.pop()
                worker.submit(function, task)
            yield ended
    finally:
        for worker in [*idle, *busy]:
            worker.close()


def run_tasks(
    function: Callable[[Task], Any], tasks: Sequence[Task], jobs: int, blender: bool = False
) -> Iterator[tuple[Task, Outcome]]:
    """Wait for each task, and give it with its outcome in the order in which they end."""
    with closing(poll_tasks(function, tasks, jobs, blender)) as polls:
        for ended in polls:
            yield from ((tasks[index], outcome) for index, outcome in ended)
            time.sleep(POLL_SECONDS)
