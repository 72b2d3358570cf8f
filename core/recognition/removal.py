"""Taking people out of a model, whole.

A model's means, axes and stored points are all made from everybody's faces, so none of it can be
kept. Nor does it hold the pictures to make them again, which would turn it into a photo album. So
the other people are learnt anew from the folder that it was trained on.
"""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from .batches import Advance
from .enrolment import enrol, learn
from .model import Model, name_key
from .results import Training, refusal
from .sources import people_in
from .strangers import stranger_threshold

# The least agreement of a person's pictures with their template. On ORL, the views that were learnt
# give 1.00 under every method, and the photos that they were rendered from 0.85 at most.
SAME_PICTURES = 0.95


def without_people(
    model: Model, names: Iterable[str], dataset: Path | None, jobs: int | None, advance: Advance
) -> Training:
    """What training on the dataset would have given, had it held only the model's other people."""
    kept = _others(model, names)
    if dataset is None:
        why = "every part of a model is made from all its people, so the others are learnt again"
        remedy = "give the dataset that it was trained on, or delete the file"
        raise InputError(f"{model.file}: {why}; {remedy}")
    remedy = "give the folder that the model was trained on, or train a new one in its place"
    roster = people_in(dataset)
    people = tuple(person for person in roster.people if name_key(person.name) in kept)
    if lacking := kept.keys() - {name_key(person.name) for person in people}:
        raise InputError(f"{dataset}: has no pictures of {_quoted(lacking)}; {remedy}")
    enrolment = enrol(dataset, replace(roster, people=people), jobs, advance)

    # Other pictures, such as the photos that the dataset was rendered from, could give a model that
    # has the same names and knows them far less well.
    agreement = model.recogniser.agreement(model.arrays, enrolment.gallery)
    rows = zip(map(name_key, enrolment.gallery.names), agreement, strict=True)
    if changed := kept.keys() - {name for name, row in rows if row[kept[name]] > SAME_PICTURES}:
        cause = f"the pictures of {_quoted(changed)} are not those that were learnt"
        raise refusal(f"{dataset}: {cause}; {remedy}", enrolment.notices)

    training = learn(enrolment, model.method)
    if model.threshold != stranger_threshold(model.recogniser, len(model.names)):  # the user's own
        return replace(training, model=replace(training.model, threshold=model.threshold))
    return training


def _others(model: Model, names: Iterable[str]) -> dict[str, int]:
    """The model's people but those named, each with their place in it."""
    places, removed = model.places, set(map(name_key, names))
    if unknown := removed - places.keys():
        raise InputError(f"{model.file}: has nobody named {_quoted(unknown)}")
    if len(places) - len(removed) < model.recogniser.least_people:
        raise InputError(f"{model.file}: too few people would be left for a model; delete the file")
    return {name: place for name, place in places.items() if name not in removed}


def _quoted(names: Iterable[str]) -> str:
    return ", ".join(map(repr, sorted(names)))
