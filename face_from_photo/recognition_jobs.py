"""Recognition for the panel: whole jobs in a worker process, which tells how far it has got.

Only the worker loads the recogniser, so that Blender does not wait for it.
"""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeVar

from .core.errors import InputError
from .core.workers.process import Worker

if TYPE_CHECKING:
    from .core.arrays import Pixels
    from .recognition import Watch

Shown = TypeVar("Shown")
STEPS = 1000  # the worker tells its share of the work as the length of a file, out of this


@dataclass(frozen=True)
class Report:
    lines: Sequence[str]
    failures: Sequence[str]
    picture: "Pixels | None" = None


def poll_job(
    name: str, arguments: Sequence[object], show: Callable[[float], Shown]
) -> Generator[Shown, None, Report]:
    """Run a job in steps that return at once. Closing the generator stops it."""
    with TemporaryDirectory() as folder, closing(Worker()) as worker:
        gauge = Path(folder, "gauge")
        gauge.touch()
        worker.submit(_work, (name, arguments, gauge))
        while (outcome := worker.poll()) is None:
            yield show(gauge.stat().st_size / STEPS)
    if outcome.error:
        raise InputError(str(outcome.error)) from outcome.error
    return outcome.result


def _work(job: tuple[str, Sequence[Any], Path]) -> Report:
    name, arguments, gauge = job
    jobs: dict[str, Callable[..., Report]]
    jobs = {"train": _train, "identify": _identify, "evaluate": _evaluate}
    with gauge.open("r+b") as file:
        return jobs[name](lambda now: file.truncate(STEPS * now.done // now.total), *arguments)


def _train(watch: "Watch", folder: Path, method: str, path: Path) -> Report:
    from . import api

    done = api.train(folder, method, watch=watch)
    api.save_model(done.model, path)
    return Report([f"Learned {done.summary}"], done.failures)


def _identify(watch: "Watch", path: Path, photos: Sequence[Path], top: int) -> Report:
    from . import api
    from .datasets import Progress

    model, lines, failures = api.load_model(path), [], []
    for number, photo in enumerate(photos):
        watch(Progress(number, len(photos), 0, 0))
        try:
            who = api.identify(model, photo)
        except InputError as error:
            failures.append(str(error))
            continue
        lines.append(f"{photo.name}: {who.verdict}")
        lines += [f"    {score:.3f}  {name}" for name, score in who.ranking[:top]]
    return Report(lines, failures)


def _evaluate(watch: "Watch", path: Path, folder: Path) -> Report:
    import numpy as np

    from . import api

    result = api.evaluate(api.load_model(path), folder, watch=watch)
    return Report([*result.summary, *result.notes], result.failures, np.array(result.curve()))
