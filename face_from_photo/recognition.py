"""Training a recogniser on a folder of people, naming photos with it, and measuring it."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from PIL.Image import Image

from .core.errors import InputError
from .core.files import replacing
from .core.recognition import gallery
from .core.recognition.evaluation import draw_curve, rates_by_rank, true_ranks
from .core.recognition.methods import check_method
from .core.recognition.model import Model, fit_model
from .core.threads import one_blas_thread
from .core.vision.photo import read_photo
from .core.workers.pool import core_count, run_tasks
from .datasets import Progress

Task = TypeVar("Task")
Watch = Callable[[Progress], object]

# Starting a worker process takes about as long as finding this many faces, or reading ten times as
# many labelled views.
WORTH_A_WORKER = 150
# Beyond this many without labels, faces are placed in a hurry, where a person has enough of them
# for the errors to even out.
MANY_PHOTOS = 4000


@dataclass(frozen=True)
class Training:
    model: Model
    images: int
    failures: tuple[str, ...]  # a line on each picture or person that was left out

    @property
    def summary(self) -> str:
        people = _counted(len(self.model.names), "person", "people")
        text = f"{people} from {_counted(self.images, 'image', 'images')}"
        if "settings" in self.model.arrays:
            text += ", with k = {:.0f}, d = {:.0f}, r = {:.2g}".format(
                *self.model.arrays["settings"]
            )
        return text


@dataclass(frozen=True)
class Identification:
    name: str | None  # None for a stranger, and where no face was found
    face_found: bool
    ranking: tuple[tuple[str, float], ...]  # everybody's name and score, best first

    @property
    def verdict(self) -> str:
        return self.name or ("unknown" if self.face_found else "unknown (no face found)")


@dataclass(frozen=True)
class Evaluation:
    probes: int
    rank: tuple[float, ...]  # the share whose person is among the first 1, 2, ... names
    faceless: int  # probes that were ranked though no face was found
    strangers: tuple[str, ...]  # people whom the model does not know; their probes are misses
    failures: tuple[str, ...]  # a line on each probe that could not be read; they are misses too

    @property
    def summary(self) -> list[str]:
        shown = [rank for rank in (1, 2, 3, 5, 10) if rank <= len(self.rank)]
        rates = [f"Rank {rank}: {self.rank[rank - 1]:.1%}" for rank in shown]
        return [_counted(self.probes, "probe", "probes"), *rates]

    @property
    def notes(self) -> list[str]:
        notes = [f"'{name}' is not enrolled, and counts as missed" for name in self.strangers]
        if self.faceless:
            notes.append(f"no face found in {self.faceless} of the probes; they were still ranked")
        return notes

    def curve(self) -> Image:
        title = f"Recognition rate by rank: {self.rank[0]:.1%} at rank 1, {self.probes} probes"
        return draw_curve(np.array(self.rank), title)

    def plot(self, path: Path) -> None:
        """Draw the rank curve, in the format of the path's suffix."""
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as unfinished:
                self.curve().save(unfinished)
        except (OSError, ValueError, KeyError) as error:
            cause = getattr(error, "strerror", None) or "not a kind of picture, such as .png"
            raise InputError(f"{path}: {cause}") from error


def train(
    folder: Path, method: str = "default", *, jobs: int | None = None, watch: Watch | None = None
) -> Training:
    """Learn the people of a dataset, or of any folder of photos, from one picture each or more."""
    check_method(method)
    enrolled, images, failures = read_gallery(folder, jobs, watch)
    return Training(fit_model(enrolled, method), images, failures)


def read_gallery(
    folder: Path, jobs: int | None = None, watch: Watch | None = None
) -> tuple[gallery.Gallery, int, tuple[str, ...]]:
    """The folder's crops, the number of its pictures, and what was left out."""
    people = gallery.people_in(folder)
    known = gallery.labelled_placements(people)
    tasks = [[(path, known.get(path)) for path in person.photos] for person in people]
    images = sum(map(len, tasks))
    workers = _workers(jobs, images - 0.9 * len(known))
    read = partial(gallery.read_person, hurried=images - len(known) > MANY_PHOTOS)
    crops, failures = {}, []
    for person, (own, faults) in zip(people, _each(read, tasks, workers, watch), strict=True):
        failures += faults
        if own:
            crops[person.name] = own
        elif not faults:
            failures.append(f"{person.photos[0].parent}: no view shows the face")
    if not crops:
        others = f", and {len(failures) - 1} more cannot be used" if len(failures) > 1 else ""
        raise InputError(failures[0] + others)
    return gallery.gather(crops), images, tuple(failures)


@one_blas_thread()
def identify(model: Model, photo: Path) -> Identification:
    """Who the photo's largest face is."""
    crop, found = gallery.crop_of(read_photo(photo), strict=True)
    scores = model.score(crop)[0]
    order = np.argsort(-scores, kind="stable")
    ranking = tuple(zip([model.names[n] for n in order], scores[order].tolist(), strict=True))
    name, best = ranking[0]
    return Identification(name if found and best >= model.threshold else None, found, ranking)


def evaluate(
    model: Model, folder: Path, *, jobs: int | None = None, watch: Watch | None = None
) -> Evaluation:
    """Rank every picture of `folder/<person>/`. All count, and the threshold plays no part."""
    everybody = gallery.people_in(folder)
    numbers = {gallery.same_name(name): number for number, name in enumerate(model.names)}
    people = [person for person in everybody if gallery.same_name(person.name) in numbers]
    if not people:
        example = f"such as '{everybody[0].name}'"
        raise InputError(f"{folder}: the model knows none of the folder's people, {example}")
    tasks = [person.photos for person in people]
    workers = _workers(jobs, sum(map(len, tasks)))
    ranks, faceless, failures = [np.zeros(0, int)], 0, []
    for person, (crops, missed, faults) in zip(
        people, _each(gallery.read_probes, tasks, workers, watch), strict=True
    ):
        faceless += missed
        failures += faults
        if crops:
            truth = np.full(len(crops), numbers[gallery.same_name(person.name)])
            ranks.append(true_ranks(model.score(crops), truth))
    probes = sum(len(person.photos) for person in everybody)
    rates = rates_by_rank(np.concatenate(ranks), probes, len(model.names))
    strangers = sorted({person.name for person in everybody} - {person.name for person in people})
    return Evaluation(probes, tuple(rates.tolist()), faceless, tuple(strangers), tuple(failures))


def _counted(count: int, one: str, many: str) -> str:
    return f"{count} {one if count == 1 else many}"


def _workers(jobs: int | None, faces: float) -> int:
    if jobs is not None and jobs < 1:
        raise InputError(f"the number of jobs must be 1 or more, not {jobs}")
    return min(jobs or core_count(), int(faces / WORTH_A_WORKER))


def _each(
    function: Callable[[Any], Any],
    tasks: Sequence[Sequence[Task]],
    workers: int,
    watch: Watch | None,
) -> Iterator[Any]:
    """`function` of each person's pictures, in order."""
    started, done, total = time.monotonic(), 0, sum(map(len, tasks))
    results = map(function, tasks) if workers < 2 else _in_workers(function, tasks, workers)
    for task, result in zip(tasks, results, strict=True):
        done += len(task)
        if watch:
            watch(Progress(done, total, 0, time.monotonic() - started))
        yield result


def _in_workers(
    function: Callable[[Any], Any], tasks: Sequence[Any], workers: int
) -> Iterator[Any]:
    size = max(1, min(len(tasks) // (4 * workers), 20))
    batches = [
        (start, function, tasks[start : start + size]) for start in range(0, len(tasks), size)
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
    _, function, tasks = batch
    return list(map(function, tasks))
