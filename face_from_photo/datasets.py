"""Rendering a dataset of many people, in worker processes or on a cluster."""

import math
import time
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from .core.errors import InputError
from .core.head import Head
from .core.options import ATLAS_SIZES, HeadOptions
from .core.people import Person, find_people
from .core.views.dataset import store
from .core.views.dataset.provenance import digest_of, settings_record
from .core.views.dataset.samples import render_samples
from .core.views.render.engine import Engine
from .core.views.settings import ViewOptions
from .core.workers.cluster import poll_cluster
from .core.workers.pool import Polls, core_count, poll_tasks
from .core.workers.process import POLL_SECONDS
from .engines import choose_engine

Subject = tuple[Path, ...] | Head
People = Path | Iterable[Person] | Mapping[str, Head]

# Sharing out one person's views repeats the reconstruction, so a share has to be worth that.
LEAST_SHARE, CLUSTER_SHARE = 100, 1000
TEXELS_PER_PIXEL = 8  # of the atlas's side to the picture's; more cannot be seen
COUNT_SECONDS = 0.25


@dataclass(frozen=True)
class Progress:
    done: int  # images, those of earlier runs included
    total: int  # without what skipped people lack
    resumed: int  # images that earlier runs had made
    seconds: float
    failures: Mapping[str, str] = field(default_factory=dict)  # person -> one line on the cause

    @property
    def seconds_left(self) -> float | None:
        made = self.done - self.resumed
        return self.seconds / made * (self.total - self.done) if made > 0 else None


@dataclass(frozen=True)
class _Task:
    person: str
    source: Subject
    indices: list[int]
    folder: Path
    options: ViewOptions
    head_options: HeadOptions
    engine: Engine
    threads: int = 1


def render_dataset(
    people: People,
    folder: Path,
    options: ViewOptions | None = None,
    head_options: HeadOptions | None = None,
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    watch: Callable[[Progress], object] | None = None,
) -> Progress:
    """Render a photo, a folder of people, or finished heads by name, and resume if it was begun.

    A person who fails is skipped, and named in the result's `failures`.
    """
    steps = poll_dataset(people, folder, options, head_options, jobs=jobs, cluster=cluster)
    with closing(steps):
        for progress in steps:
            if watch:
                watch(progress)
            time.sleep(POLL_SECONDS)
    return progress


def poll_dataset(
    people: People,
    folder: Path,
    options: ViewOptions | None = None,
    head_options: HeadOptions | None = None,
    *,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Generator[Progress, None, None]:
    """`render_dataset` in steps that do not wait. Closing it stops, and lists what is done."""
    if jobs is not None and jobs < 1:
        raise InputError(f"the number of jobs must be 1 or more, not {jobs}")
    folder, options = folder.absolute(), options or ViewOptions()
    engine = choose_engine(options)
    # Nobody looks at each photo of a folder, so a choice between rival faces is not guessed.
    batch = people.is_dir() if isinstance(people, Path) else not isinstance(people, Mapping)
    head_options = _for_workers(head_options or HeadOptions(), options, batch)
    sources, digests, failures = _sources(people, folder), {}, {}
    for name, source in sources.items():
        try:
            digests[name] = digest_of(source)
        except InputError as error:
            failures[name] = str(error)
    created = [path for path in (folder, *folder.parents) if not path.exists()]
    store.begin(folder, settings_record(options, head_options), digests)
    missing = store.missing_views(folder, list(digests), options.views, options.passes)
    tasks = [
        _Task(name, sources[name], indices, folder, options, head_options, engine)
        for name, indices in missing.items()
        if indices
    ]
    total = len(digests) * options.views
    resumed = total - sum(len(task.indices) for task in tasks)
    try:
        tasks, polls = _start(tasks, engine, jobs or core_count(), cluster)
        with closing(polls):
            yield from _follow(
                polls, tasks, Progress(resumed, total, resumed, 0, failures), failures
            )
    finally:
        _publish(folder, list(failures), created)


def _publish(folder: Path, skipped: list[str], created: list[Path]) -> None:
    try:
        images = store.publish(folder, skipped)
    except OSError as error:
        raise _disk_error(folder, error) from error
    if not images:
        with suppress(OSError):
            for path in created:
                path.rmdir()


def _disk_error(folder: Path, error: OSError) -> InputError:
    return InputError(f"{folder}: {error.strerror or error}; the same command resumes")


def _sources(people: People, folder: Path) -> dict[str, Subject]:
    sources: dict[str, Subject] = {}
    if isinstance(people, Mapping):
        sources |= people
    else:
        for person in find_people(people) if isinstance(people, Path) else people:
            if person.name in sources:
                raise InputError(f"two people are called '{person.name}'")
            # A dataset inside the photos' folder is not one more person.
            if person.photos[0].resolve() != (folder / store.SHEET).resolve():
                sources[person.name] = tuple(photo.absolute() for photo in person.photos)
    for name in sources:
        if name[:1] in ("", ".") or Path(name).name != name or name == "metadata.jsonl":
            raise InputError(f"'{name}' cannot name a person's folder; rename the photo or head")
    return dict(sorted(sources.items()))


def _for_workers(head: HeadOptions, options: ViewOptions, batch: bool) -> HeadOptions:
    enough = [size for size in ATLAS_SIZES if size >= TEXELS_PER_PIXEL * max(options.frame)]
    library = head.library.absolute() if head.library else None
    size, unattended = min([head.atlas_size, *enough]), head.unattended or batch
    return replace(head, atlas_size=size, library=library, unattended=unattended)


def _start(
    people: list[_Task], engine: Engine, jobs: int, cluster: str | None
) -> tuple[list[_Task], Polls]:
    tasks = []
    for task in people:
        count = len(task.indices)
        shares = min(math.ceil(jobs / len(people)), math.ceil(count / LEAST_SHARE))
        if cluster:
            shares = math.ceil(count / CLUSTER_SHARE)
        tasks += [replace(task, indices=task.indices[n::shares]) for n in range(shares)]
    if cluster:
        return tasks, poll_cluster(_render, tasks, cluster)
    threads = max(1, core_count() // max(1, min(jobs, len(tasks))))
    tasks = [replace(task, threads=threads) for task in tasks]
    return tasks, poll_tasks(_render, tasks, jobs, blender=engine.needs_blender)


def _follow(
    polls: Polls, tasks: list[_Task], progress: Progress, failures: dict[str, str]
) -> Generator[Progress, None, None]:
    started = counted = time.monotonic()
    finished, underway = progress.resumed, 0
    running: dict[str, dict[int, _Task]] = {}
    for number, task in enumerate(tasks):
        running.setdefault(task.person, {})[number] = task
    yield progress
    for ended in polls:
        total = progress.total
        for number, outcome in ended:
            task = running[tasks[number].person].pop(number)
            if isinstance(outcome.error, OSError):  # the disk, which would fail everybody alike
                raise _disk_error(task.folder, outcome.error)
            made = _made(task) if outcome.error else len(task.indices)
            finished, total = finished + made, total - len(task.indices) + made
            if outcome.error:
                named = "" if isinstance(outcome.error, InputError) else f"{task.person}: "
                failures[task.person] = f"{named}{outcome.error}"
        now = time.monotonic()
        if tasks and (ended or now - counted > COUNT_SECONDS):
            begun = (running.get(name, {}) for name in store.staged_people(tasks[0].folder))
            counted, underway = now, sum(_made(task) for own in begun for task in own.values())
        progress = Progress(finished + underway, total, progress.resumed, now - started, failures)
        yield progress


def _made(task: _Task) -> int:
    return len(set(task.indices).intersection(store.staged_views(task.folder, task.person)))


def _render(task: _Task) -> None:
    """One person's views, in a worker."""
    if isinstance(task.source, Head):
        head, photo = task.source, None
    else:
        from .core.pipeline.reconstruct import reconstruct

        head, photo = reconstruct(task.source, task.head_options), task.source[0]
    for sample in render_samples(
        head,
        task.person,
        task.options,
        task.indices,
        engine=task.engine,
        threads=task.threads,
        photo=photo,
    ):
        store.write_sample(task.folder, sample)
