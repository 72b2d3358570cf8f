"""Whom one photo is of, whether it shows them from the front or from the side."""

from dataclasses import dataclass

from ...errors import InputError, NoFaceError
from ...library.format import Library
from ...shape.side_views import side_sighting
from ...vision.crops.rivals import other_faces
from ...vision.faces import RIVAL, choose_face, none_stands_out
from ...vision.photo import Photo
from ...vision.side_view import find_side_view
from ...vision.sighting import Sighting


@dataclass(frozen=True, eq=False)
class Subject:
    sighting: Sighting
    crowd: str | None = None  # for the user, where the product chose among several faces


def find_subject(
    photo: Photo, library: Library, number: int | None, unattended: bool, among_others: bool
) -> Subject:
    """Face `number`, or the largest. `unattended` refuses to choose between two of about one size.

    The mesh network misreads some side views as three-quarter ones. That is of use in a photo on
    its own, but `among_others` a side view is taken for what it is.
    """
    sighting = _side_sighting(photo, library) if among_others and number in (None, 1) else None
    try:
        sighting = sighting or Sighting(photo, choose_face(photo, number, unattended))
    except NoFaceError:
        if not (sighting := _side_sighting(photo, library)):
            raise
    if number:
        return Subject(sighting)
    # The search for faces to read passes over those that are seen from the side.
    side = sighting.face.window.side
    others = [one.window.side / side for one in other_faces(sighting.pyramid, sighting.face)]
    among, largest = max(sighting.face.among, 1 + len(others)), max(others, default=0)
    if unattended and largest > RIVAL:
        raise InputError(none_stands_out(photo.name, among))
    which = "the largest that could be read" if largest > 1 / RIVAL else "the largest"
    return Subject(
        sighting, f"{photo.name}: {among} faces; {which} was used" if among > 1 else None
    )


def _side_sighting(photo: Photo, library: Library) -> Sighting | None:
    view = find_side_view(photo)
    return side_sighting(library, photo, view) if view else None
