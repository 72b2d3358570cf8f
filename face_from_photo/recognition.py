"""Training a recogniser on a folder of people, naming photos with it, and measuring it."""

import os
import time
from collections.abc import Callable, Sequence
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from .core.arguments import PathLike, PhotoLike, PhotosLike, as_path, as_photo, as_photos
from .core.errors import InputError
from .core.notices import Notice
from .core.outputs import check_outputs
from .core.progress import Progress
from .core.recognition.batches import Advance, map_groups, worker_count
from .core.recognition.enrolment import enrol, learn
from .core.recognition.evaluation import rates_by_rank, true_ranks
from .core.recognition.gallery import joined
from .core.recognition.model import Model, load_model, name_key, save_model
from .core.recognition.reading import Probe, read_probe, read_probes
from .core.recognition.recognisers import recogniser_named
from .core.recognition.removal import without_people
from .core.recognition.results import (
    Evaluation,
    Identification,
    Identifications,
    Training,
    check_plot,
    refusal,
)
from .core.recognition.sources import files_of, people_in, without_folders
from .core.threads import one_blas_thread

__all__ = [
    "Evaluation",
    "Identification",
    "Identifications",
    "Training",
    "evaluate",
    "identify",
    "identify_all",
    "remove_from_model",
    "train",
]

Watch = Callable[[Progress], object]


@one_blas_thread()
def train(
    folder: PathLike,
    method: str = "default",
    *,
    output: PathLike | None = None,
    overwrite: bool = False,
    same_person: bool = False,
    jobs: int | None = None,
    watch: Watch | None = None,
) -> Training:
    """Learn the people of a dataset, or of any folder of photos, from one picture each or more.

    With `output`, that path is checked before the work, and the model is saved there.
    `same_person` takes each subfolder's photos for one person's, even where they seem not to be.
    """
    folder = as_path(folder, "the folder to learn from")
    recogniser_named(method)
    if output is not None:
        check_outputs([as_path(output, "the model's file")], overwrite, files_of([folder]))
    enrolment = enrol(folder, people_in(folder), jobs, _advance(watch), compared=not same_person)
    training = learn(enrolment, method)
    if output is not None:
        save_model(training.model, output)
    return training


@one_blas_thread()
def remove_from_model(
    path: Path,
    names: Sequence[str],
    dataset: PathLike | None,
    *,
    jobs: int | None = None,
    watch: Watch | None = None,
) -> Training:
    """Replace a model's file by one that has never seen these people.

    Its other people are learnt again from `dataset`, the folder that it was trained on.
    """
    folder = None if dataset is None else as_path(dataset, "the dataset")
    training = without_people(load_model(path), names, folder, jobs, _advance(watch))
    # Replacing a link would leave the file behind it as it was.
    save_model(training.model, path.resolve())
    return training


@one_blas_thread()
def identify(model: Model | PathLike, photo: PhotoLike) -> Identification | Any:
    """Who the photo's largest face is. For a folder or a list, what `identify_all` gives."""
    # The result's type says `Any` for that, so that callers with one photo need not check it.
    if isinstance(photo, list | tuple) or (
        isinstance(photo, str | os.PathLike) and Path(photo).is_dir()
    ):
        return identify_all(model, photo)
    return _named(_as_model(model), read_probe(as_photo(photo), strict=True))


@one_blas_thread()
def identify_all(
    model: Model | PathLike,
    photos: PhotosLike,
    *,
    top: int | None = None,
    jobs: int | None = None,
    watch: Watch | None = None,
) -> Identifications:
    """Who is in each photo, and in each photo under each folder, with `top` names in a ranking."""
    if not (top is None or (isinstance(top, Integral) and top >= 1)):
        raise InputError(f"the number of names must be a whole number from 1, not {top!r:.40}")
    model = _as_model(model)
    sources, notices = without_folders(as_photos(photos))
    groups = [[source] for source in sources]
    workers = worker_count(jobs, len(groups))
    read = map_groups(partial(read_probes, strict=True), groups, workers, _advance(watch))
    results = tuple(_named(model, probe, top) for (probe,) in read)
    return Identifications(results, (*notices, *(one for who in results for one in who.notices)))


@one_blas_thread()
def evaluate(
    model: Model | PathLike,
    folder: PathLike,
    *,
    plot: PathLike | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    watch: Watch | None = None,
) -> Evaluation:
    """Rank every picture of `folder/<person>/`. All count, and the threshold plays no part.

    With `plot`, that path is checked before the work, and the rank curve is drawn there.
    """
    model, folder = _as_model(model), as_path(folder, "the folder of probes")
    sources = folder.absolute(), model.file, model.learnt_from
    if plot is not None:
        check_plot(as_path(plot, "the plot"), overwrite, sources)
    roster, places = people_in(folder), model.places
    people = [person for person in roster.people if name_key(person.name) in places]
    if not people:
        cause = f"the model knows none of the folder's people, such as '{roster.people[0].name}'"
        raise refusal(f"{folder}: {cause}", roster.notices)
    strangers = tuple(one.name for one in roster.people if name_key(one.name) not in places)
    notices = list(roster.notices)
    notices += [Notice(f"'{name}' is not enrolled, and counts as missed") for name in strangers]

    groups = [person.photos for person in people]
    workers = worker_count(jobs, sum(map(len, groups)))
    read = map_groups(read_probes, groups, workers, _advance(watch))
    ranks, faceless = [np.zeros(0, int)], []
    for person, probes in zip(people, read, strict=True):
        notices += [notice for probe in probes for notice in probe.notices]
        faceless += [probe.photo for probe in probes if probe.crop and not probe.face_found]
        if crops := [probe.crop for probe in probes if probe.crop]:
            truth = np.full(len(crops), places[name_key(person.name)])
            ranks.append(true_ranks(model.score(joined(crops)), truth))
    notices += [Notice(f"{photo}: no face found; it was still ranked") for photo in faceless]

    count = len(roster.photos)
    rates = tuple(rates_by_rank(np.concatenate(ranks), count, len(model.names)).tolist())
    result = Evaluation(count, rates, len(faceless), strangers, tuple(notices), sources)
    if plot is not None:
        result.plot(plot)
    return result


def _named(model: Model, probe: Probe, top: int | None = None) -> Identification:
    if not probe.crop:
        return Identification(None, False, (), probe.photo, probe.notices)
    scores = model.score(probe.crop)[0]
    order = np.argsort(-scores, kind="stable")[:top]
    ranking = tuple(zip([model.names[n] for n in order], scores[order].tolist(), strict=True))
    name, best = ranking[0]
    known = name if probe.face_found and best >= model.threshold else None
    return Identification(known, probe.face_found, ranking, probe.photo, probe.notices)


def _advance(watch: Watch | None) -> Advance:
    if not (watch is None or callable(watch)):
        raise InputError(f"watch must be a function, not {type(watch).__name__}")
    started = time.monotonic()
    return lambda done, total: watch and watch(Progress(done, total, 0, time.monotonic() - started))


def _as_model(model: Model | PathLike) -> Model:
    if not isinstance(model, Model | str | os.PathLike):
        raise InputError(f"the model must be a Model or its path, not {type(model).__name__}")
    return model if isinstance(model, Model) else load_model(model)
