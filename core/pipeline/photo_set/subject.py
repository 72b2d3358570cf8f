"""Whom one photo is of."""

from dataclasses import dataclass

from ...vision.faces import choose_face
from ...vision.photo import Photo
from ...vision.sighting import Sighting


@dataclass(frozen=True, eq=False)
class Subject:
    sighting: Sighting
    crowd: str | None = None  # for the user, where the product chose among several faces


def find_subject(photo: Photo, number: int | None, unattended: bool) -> Subject:
    """Face `number`, or the largest. `unattended` refuses to guess between two of one size."""
    face = choose_face(photo, number, unattended)
    crowd = f"{photo.name}: {face.among} faces; the largest was used"
    return Subject(Sighting(photo, face), crowd if face.among > 1 and not number else None)
