"""From a folder of people to a model."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ..errors import InputError
from ..notices import Notice
from ..people import Roster
from ..vision.crops.placement import MOST_YAW
from .batches import Advance, map_groups, worker_count
from .gallery import Gallery, gather
from .model import fit_model
from .reading import read_person
from .results import Training, refusal
from .sources import labelled_placements

LABELLED_COST = 0.1  # the time to read a labelled view, over the time to find a face
# Beyond this many pictures without labels, faces are placed in a hurry, where a person has enough
# of them for the errors to even out.
MANY_PHOTOS = 4000


@dataclass(frozen=True, eq=False)
class Enrolment:
    folder: Path
    gallery: Gallery
    images: int  # the pictures that were used
    notices: tuple[Notice, ...]  # on all that was not


def enrol(
    folder: Path,
    roster: Roster,
    jobs: int | None = None,
    advance: Advance | None = None,
    compared: bool = False,
) -> Enrolment:
    """Read the pictures of these people of the folder. `compared` is as in `read_person`."""
    known, notices = labelled_placements(folder), list(roster.notices)
    behind = {path for path, placement in known.items() if not abs(placement.yaw) <= MOST_YAW}
    if count := len(behind.intersection(roster.photos)):
        why = f"they are turned by over {MOST_YAW:.0f} degrees and show no face"
        notices.append(Notice(f"{folder}: {count} of the views passed over, as {why}"))
    groups = [
        [(path, known.get(path)) for path in person.photos if path not in behind]
        for person in roster.people
    ]
    unlabelled = sum(path not in known for path in roster.photos)
    workers = worker_count(jobs, unlabelled + LABELLED_COST * (len(roster.photos) - unlabelled))
    read = partial(read_person, hurried=unlabelled > MANY_PHOTOS, compared=compared)
    results, crops, images = map_groups(read, groups, workers, advance), {}, 0
    for person, group, (own, failed) in zip(roster.people, groups, results, strict=True):
        notices += failed
        if own:
            images += len(group) - len(failed)
            crops[person.name] = own
        elif len(group) != 1:  # the line on a single picture says enough
            text = f"{person.name}: left out, as their pictures cannot be used"
            notices.append(Notice(text, failed=True))
    if not crops:
        raise refusal(f"{folder}: nobody can be learnt", notices)
    return Enrolment(folder, gather(crops), images, tuple(notices))


def learn(enrolment: Enrolment, method: str) -> Training:
    try:
        model = fit_model(enrolment.gallery, method)
    except InputError as error:  # too few people, perhaps because some were left out
        raise refusal(str(error), enrolment.notices) from None
    model = replace(model, learnt_from=enrolment.folder.absolute())
    return Training(model, enrolment.images, enrolment.notices)
