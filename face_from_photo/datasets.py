"""Rendering a dataset of many people, in worker processes or on a cluster."""

import math
import time
from collections.abc import Callable, Generator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path
from typing import Any

from .core.arguments import PathLike, as_path, expect
from .core.dependencies import require_blender
from .core.errors import InputError
from .core.head import Head
from .core.notices import Notice
from .core.options import ATLAS_SIZES, HeadOptions
from .core.progress import Progress
from .core.views.dataset import store
from .core.views.dataset.layout import check_outside_datasets, passed_over
from .core.views.dataset.listing import staged_folders, staged_views
from .core.views.dataset.lock import LockedDataset, locking
from .core.views.dataset.manifest import Manifest, new_manifest, same_accents, spelt_as
from .core.views.dataset.provenance import settings_record
from .core.views.dataset.samples import in_format, render_samples
from .core.views.render.backgrounds import background_files
from .core.views.render.engine import Engine
from .core.views.settings import ViewOptions
from .core.workers.cluster import poll_cluster
from .core.workers.pool import Polls, core_count, poll_tasks
from .core.workers.process import POLL_SECONDS
from .engines import choose_engine
from .entrants import Entrant, HeadSource, People, RunReport, gather_entrants

__all__ = ["Progress", "poll_dataset", "render_dataset"]

Steps = Generator[Progress, None, None]

# Sharing out one person's views repeats the reconstruction, so a share has to be worth that.
LEAST_SHARE, CLUSTER_SHARE = 100, 1000
TEXELS_PER_PIXEL = 8  # of the atlas's side to the picture's; more cannot be seen
COUNT_SECONDS = 0.25  # between counts of the finished views, and between steps that check files


@dataclass(frozen=True)
class _Task:
    person: str
    person_folder: str
    source: HeadSource
    indices: list[int]
    dataset: LockedDataset
    options: ViewOptions
    head_options: HeadOptions
    engine: Engine
    mask_classes: tuple[str, ...]  # the dataset's own
    absent_labels: tuple[str, ...]
    threads: int = 1


def render_dataset(
    people: People,
    folder: PathLike,
    options: ViewOptions | None = None,
    head_options: HeadOptions | None = None,
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    watch: Callable[[Progress], object] | None = None,
    engine: Engine | None = None,
) -> Progress:
    """Add people to a dataset, and resume those who were begun. Its other people stay.

    `people` is a photo, a folder of people, a list of photos, or a mapping from names to heads or
    photos. The result's `notices` name all that was left out, and its `failures` who was skipped.
    `engine` is that of `choose_engine`, for a caller that had to choose it in another process.
    """
    if not (watch is None or callable(watch)):
        raise InputError(f"watch must be a function, not {type(watch).__name__}")
    steps = poll_dataset(
        people, folder, options, head_options, jobs=jobs, cluster=cluster, engine=engine
    )
    with closing(steps):
        for progress in steps:
            if watch:
                watch(progress)
            time.sleep(POLL_SECONDS)
    return progress


def poll_dataset(
    people: People,
    folder: PathLike,
    options: ViewOptions | None = None,
    head_options: HeadOptions | None = None,
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    engine: Engine | None = None,
) -> Steps:
    """`render_dataset` in steps that do not wait. Closing it stops, and lists what is done."""
    folder = as_path(folder, "the dataset's folder").absolute()
    options = ViewOptions() if options is None else expect(options, ViewOptions, "the options")
    head_options = _for_workers(HeadOptions() if head_options is None else head_options, options)
    _check_workers(jobs, cluster)
    engine, report = engine or choose_engine(options), RunReport()
    if engine.needs_blender and not cluster:
        require_blender(f"the {options.engine} engine")
    if isinstance(options.background, Path):
        report.tell(*passed_over(options.background, background_files(options.background)))
    entrants = gather_entrants(people, report)
    settings = settings_record(options, head_options)

    with locking(folder) as dataset:
        entrants, manifest = _enter(dataset, entrants, settings, report)
        try:
            missing = yield from _survey(folder, manifest, entrants, report)
            tasks = [
                _Task(
                    name,
                    manifest.people[name].folder,
                    entrants[name].source,
                    missing[name],
                    dataset,
                    options,
                    _with_photo_options(head_options, manifest.people[name].photo_options),
                    engine,
                    manifest.mask_classes,
                    manifest.absent_labels,
                )
                for name in entrants
                if missing[name]
            ]
            tasks, polls = _start(tasks, engine, jobs or core_count(), cluster, report)
            with closing(polls):
                yield from _follow(polls, tasks, len(entrants) * options.views, report)
        finally:
            # A run over everybody has the last word on who was skipped. Any other adds to the list.
            is_partial = bool(manifest.people.keys() - entrants.keys() - report.failures.keys())
            earlier = manifest.skipped.difference(entrants) if is_partial else frozenset()
            store.publish(dataset, replace(manifest, skipped=earlier.union(report.failures)))


def _check_workers(jobs: object, cluster: object) -> None:
    if not (jobs is None or (isinstance(jobs, Integral) and int(jobs) >= 1)):
        raise InputError(f"the number of jobs must be 1 or more, not {jobs!r}")
    if cluster is not None:
        expect(cluster, str, "the cluster's address")


def _for_workers(head: HeadOptions, options: ViewOptions) -> HeadOptions:
    expect(head, HeadOptions, "the head's options")
    enough = [size for size in ATLAS_SIZES if size >= TEXELS_PER_PIXEL * max(options.frame)]
    library = as_path(head.library, "the library").absolute() if head.library else None
    if library:
        check_outside_datasets(library)
    # Nobody sees which face was taken before it is labelled with a name, so none is guessed.
    size = min([head.atlas_size, *enough])
    return replace(head, atlas_size=size, library=library, unattended=True)


def _with_photo_options(head: HeadOptions, recorded: Mapping[str, Any]) -> HeadOptions:
    clicks = tuple(map(tuple, recorded.get("clicks", ())))  # JSON has only lists
    return replace(head, **{**recorded, "clicks": clicks})


def _enter(
    dataset: LockedDataset,
    entrants: dict[str, Entrant],
    settings: dict[str, Any],
    report: RunReport,
) -> tuple[dict[str, Entrant], Manifest]:
    """Enter the people in the dataset, and give them by their names as it spells them."""
    found = store.found_in(dataset)
    known = spelt_as(found.people)
    entrants = {known.get(same_accents(name), name): one for name, one in entrants.items()}
    digests = {name: one.digest for name, one in entrants.items()}
    heads = [name for name, one in entrants.items() if isinstance(one.source, Head)]
    wanted = new_manifest(settings, digests, heads)
    return entrants, store.begin(dataset, found, wanted, report.tell)


def _survey(
    folder: Path, manifest: Manifest, entrants: dict[str, Entrant], report: RunReport
) -> Generator[Progress, None, dict[str, list[int]]]:
    """The views that the run's people lack. A large dataset takes several steps to check."""
    missing, views, stepped = {}, manifest.settings["views"], time.monotonic()
    for name, indices in store.missing_views(folder, manifest):
        if name in entrants:
            missing[name] = indices
        elif indices:
            cause = f"{len(indices)} of the {views} views of '{name}' are missing or incomplete"
            remedy = f"render that person again, or {store.REMOVE} deletes all their files"
            report.tell(Notice(f"{folder}: {cause}; {remedy}"))
        if time.monotonic() - stepped > COUNT_SECONDS:
            done = sum(views - len(own) for own in missing.values())
            yield _progress(done, len(entrants) * views, done, 0, report)
            stepped = time.monotonic()
    return missing


def _start(
    people: list[_Task], engine: Engine, jobs: int, cluster: str | None, report: RunReport
) -> tuple[list[_Task], Polls]:
    tasks = []
    for task in people:
        count = len(task.indices)
        shares = min(math.ceil(jobs / len(people)), math.ceil(count / LEAST_SHARE))
        if cluster:
            shares = math.ceil(count / CLUSTER_SHARE)
        tasks += [replace(task, indices=task.indices[n::shares]) for n in range(shares)]
    if cluster:
        return tasks, poll_cluster(_render, tasks, cluster, report.tell)
    threads = max(1, core_count() // max(1, min(jobs, len(tasks))))
    tasks = [replace(task, threads=threads) for task in tasks]
    return tasks, poll_tasks(_render, tasks, jobs, blender=engine.needs_blender)


def _follow(polls: Polls, tasks: list[_Task], total: int, report: RunReport) -> Steps:
    started = counted = time.monotonic()
    resumed = finished = total - sum(len(task.indices) for task in tasks)
    underway = 0
    running: dict[str, dict[int, _Task]] = {}
    for number, task in enumerate(tasks):
        running.setdefault(task.person_folder, {})[number] = task
    yield _progress(resumed, total, resumed, 0, report)
    for ended in polls:
        for number, outcome in ended:
            task = running[tasks[number].person_folder].pop(number)
            if isinstance(outcome.error, OSError):  # the disk, which would fail everybody alike
                raise outcome.error
            made = _made(task) if outcome.error else len(task.indices)
            finished, total = finished + made, total - len(task.indices) + made
            if outcome.error:
                named = "" if isinstance(outcome.error, InputError) else f"{task.person}: "
                report.fail(task.person, f"{named}{outcome.error}")
            else:
                report.tell(*outcome.result)
        now = time.monotonic()
        if tasks and (ended or now - counted > COUNT_SECONDS):
            begun = (running.get(name, {}) for name in staged_folders(tasks[0].dataset.folder))
            counted, underway = now, sum(_made(task) for own in begun for task in own.values())
        yield _progress(finished + underway, total, resumed, now - started, report)


def _progress(done: int, total: int, resumed: int, seconds: float, report: RunReport) -> Progress:
    return Progress(done, total, resumed, seconds, dict(report.failures), tuple(report.notices))


def _made(task: _Task) -> int:
    staged = staged_views(task.dataset.folder, task.person_folder)
    return len(set(task.indices).intersection(staged))


def _render(task: _Task) -> list[Notice]:
    """One person's views, in a worker."""
    head, photo = _head_of(task.source, task.head_options)
    notices = list(head.notices)
    for sample in render_samples(
        head,
        task.person,
        task.options,
        task.indices,
        engine=task.engine,
        tell=notices.append,
        threads=task.threads,
        photo=photo,
    ):
        stored = in_format(sample, task.mask_classes, task.absent_labels)
        store.write_sample(task.dataset, task.person_folder, stored)
    return notices


def _head_of(source: HeadSource, options: HeadOptions) -> tuple[Head, Path | None]:
    """Also gives the file of the main photo, which need not be the first, for its background."""
    if isinstance(source, Head):
        return source, None
    from .core.pipeline.reconstruct import reconstruct

    head = reconstruct(source, options)
    files = {str(photo): photo for photo in source if isinstance(photo, Path)}
    return head, files.get(head.photo_names[0])
