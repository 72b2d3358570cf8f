"""Whom one photo is of, whether it shows them from the front or from the side."""

from dataclasses import dataclass, replace

import numpy as np

from ...errors import InputError, NoFaceError
from ...library.format import Library
from ...shape.side_views import side_sighting
from ...vision.detection import detect, same_face
from ...vision.faces import BYSTANDER, RIVAL, choose_face, none_stands_out
from ...vision.photo import Photo
from ...vision.side_view import find_side_view
from ...vision.sighting import Sighting
from ...vision.windows import Window

# Where other faces are sought, as (across, side) in sizes of the subject's window. The detector
# sees a rival in a window of up to four sizes, and these reach six sizes to either side.
NEIGHBOURHOOD = ((0, 3.0), (-1.5, 3.0), (1.5, 3.0), (-4, 4.0), (4, 4.0))
CLOSE_UP = 1.4  # sizes of a face's window, at which the detector judges it best
SURE = 0.9  # log-odds on that close-up; side views reach it, and patterns rarely do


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
    others = _other_faces(sighting)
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


def _other_faces(sighting: Sighting) -> list[float]:
    """The sizes of the other faces that the detector is sure of, as shares of the subject's."""
    own, pyramid = sighting.face.window, sighting.pyramid
    height, width = sighting.photo.pixels.shape[:2]
    # The eyes of a side view overlap, so the line through them does not say which way is up.
    up = 0.0 if sighting.face.guessed else own.angle
    windows = [Window(width / 2, height / 2, max(width, height), up)]
    for across, side in NEIGHBOURHOOD:
        x, y = replace(own, angle=up).to_picture(np.array([0.5 + across, 0.5]))
        if 0 < x < width and 0 < y < height:
            windows.append(Window(x, y, own.side * side, up))
    found = [own]
    for window in windows:
        for one in detect(pyramid, window):
            if not any(same_face(one.window, known) for known in found):
                close_up = replace(one.window, side=one.window.side * CLOSE_UP, angle=up)
                again = (seen.window for seen in detect(pyramid, close_up, SURE)[:1])
                found += [seen for seen in again if not any(same_face(seen, k) for k in found)]
    return [window.side / own.side for window in found[1:] if window.side > own.side / BYSTANDER]
