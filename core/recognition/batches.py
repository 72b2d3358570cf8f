"""Reading many pictures: in this process, or in workers where that is quicker."""

from collections.abc import Callable, Iterator, Sequence
from numbers import Integral
from typing import Any, TypeVar

from ..errors import InputError
from ..workers.pool import core_count, run_tasks

Picture = TypeVar("Picture")
Result = TypeVar("Result")
Advance = Callable[[int, int], object]  # is told how many pictures are read, and of how many

WORTH_A_WORKER = 150  # starting a worker process takes about as long as finding this many faces
# Each worker gets several batches, so that all end at about the same time, and none so large that
# the progress stands still.
BATCHES_EACH, LARGEST_BATCH = 4, 20


def worker_count(jobs: int | None, faces: float) -> int:
    """How many processes to use, of up to `jobs`, for the work of finding that many faces."""
    if not (jobs is None or (isinstance(jobs, Integral) and jobs >= 1)):
        raise InputError(f"the number of jobs must be a whole number from 1, not {jobs!r:.40}")
    return min(jobs or core_count(), int(faces / WORTH_A_WORKER))


def map_groups(
    function: Callable[[Sequence[Picture]], Result],
    groups: Sequence[Sequence[Picture]],
    workers: int,
    advance: Advance | None = None,
) -> Iterator[Result]:
    """`function` of each group of pictures, in order."""
    done, total = 0, sum(map(len, groups))
    results = map(function, groups) if workers < 2 else _in_workers(function, groups, workers)
    for group, result in zip(groups, results, strict=True):
        done += len(group)
        if advance and done:
            advance(done, total)
        yield result


def _in_workers(
    function: Callable[[Any], Any], groups: Sequence[Any], workers: int
) -> Iterator[Any]:
    size = max(1, min(len(groups) // (BATCHES_EACH * workers), LARGEST_BATCH))
    batches = [
        (start, function, groups[start : start + size]) for start in range(0, len(groups), size)
    ]
    ready, wanted = {}, 0
    for (start, _, _), outcome in run_tasks(_run_batch, batches, workers):
        if outcome.error:
            raise InputError(str(outcome.error)) from outcome.error
        ready[start] = outcome.result
        while wanted in ready:
            yield from ready.pop(wanted)
            wanted += size


def _run_batch(batch: tuple[int, Callable[[Any], Any], Sequence[Any]]) -> list[Any]:
    _, function, groups = batch
    return list(map(function, groups))
