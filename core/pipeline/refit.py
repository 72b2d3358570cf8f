"""A fit under the artist's pins and sliders. It needs no pixels, and is quick enough for a drag."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..geometry.camera import Camera
from ..library.format import Library
from ..options import Adjustments, Pin
from ..shape.estimate import Estimate
from ..shape.labels import eye_distance, labels_of
from ..shape.pins import Marks, Pull, follow_pins, marks_of, meet_pins
from ..shape.shape import Shape
from ..vision import landmarks as lm
from ..vision.sighting import Sighting
from .meshing import mesh_estimate
from .stored_fit import Fit

FINEST_POWER = 3.0  # the finest mode fades with this power of the likeness, the coarsest with 1


@dataclass(frozen=True, eq=False)
class Refit:
    shape: Shape  # at the library's size, and wearing the photo's whole expression
    marks: tuple[Marks, ...]  # of each photo, moved along with the head
    adjustments: Adjustments

    @cached_property
    def seen(self) -> Floats:
        """(photos, 468, 2) the pixels at which the head's landmarks show."""
        heads = np.array([self.shape.posed(photo) for photo in range(len(self.marks))])
        return _projected(self.shape.cameras, heads, self.marks)

    @cached_property
    def natural_eye_distance(self) -> float:
        return eye_distance(labels_of(self.shape.library), self.shape.vertices)

    @property
    def scale(self) -> float:
        """From the library's size to the known one."""
        known = self.adjustments.eye_distance
        return known / self.natural_eye_distance if known else 1.0

    @property
    def key_values(self) -> Mapping[str, float]:
        worn, strength = self.shape.values[0], self.adjustments.expression
        return {name: min(1.0, float(worn.get(name, 0)) * strength) for name in self.shape.keys}

    def camera_like(self, crop: Camera, focal: float) -> Camera:
        """This fit's camera for the part of the main photo that `crop` sees.

        `crop` was cut from a camera of the whole photo with this `focal` length.
        """
        camera, zoom = self.shape.cameras[0], crop.focal / focal
        return replace(
            crop,
            rotation=camera.rotation,
            translation=camera.translation * self.scale,
            focal=camera.focal * zoom,
        )


@lru_cache(maxsize=2)  # the pin tool asks for the same head on every redraw
def refit(fit: Fit, adjustments: Adjustments) -> Refit:
    estimate, smooth = _smoothed(fit, adjustments.likeness)
    if adjustments.pins:
        smooth = _pinned(fit, estimate, smooth, adjustments.pins)
    return replace(smooth, adjustments=adjustments)


def library_places(library: Library) -> Floats:
    """(vertices, 3) the mean head with its mouth open, so that no two vertices share a place.

    Stored on a mesh, they say which vertex of the library each one is, after any edit.
    """
    return library.mean + library.expressions.get("jawOpen", 0)


def with_marks(fit: Fit, marks: Sequence[Marks]) -> list[Sighting]:
    """The fit's sightings with these landmarks. An unchanged one keeps its cached masks."""
    return [
        one
        if own.points is one.face.points
        else Sighting(one.photo, replace(one.face, points=own.points))
        for one, own in zip(fit.sightings, marks, strict=True)
    ]


@lru_cache(maxsize=1)  # every step of a pin's drag starts from the same head
def _smoothed(fit: Fit, likeness: float) -> tuple[Estimate, Refit]:
    estimate = fit.estimate
    marks = tuple(marks_of(estimate, photo, one.face) for photo, one in enumerate(fit.sightings))
    if likeness < 1:
        kept = likeness ** np.linspace(1, FINEST_POWER, len(estimate.identity))
        parsed = tuple(one.faded(likeness) for one in estimate.parsed)
        estimate = replace(estimate, identity=estimate.identity * kept, parsed=parsed)
        # The landmarks move with the head. Their distance from it is detail, and fades as well.
        detected = np.array([one.points[: lm.MESH_COUNT, :2] for one in marks])
        beyond = detected - _seen(fit.estimate, marks)
        marks = _moved(marks, _seen(estimate, marks) + likeness * beyond - detected)
    return estimate, Refit(mesh_estimate(estimate, with_marks(fit, marks)), marks, Adjustments())


def _pinned(fit: Fit, start: Estimate, free: Refit, pins: tuple[Pin, ...]) -> Refit:
    estimate = follow_pins(start, _pulls(free, pins))
    marks = _moved(free.marks, _seen(estimate, free.marks) - _seen(start, free.marks))
    near = replace(free, shape=mesh_estimate(estimate, with_marks(fit, marks)))
    met = replace(free, shape=meet_pins(near.shape, _pulls(near, pins)))
    return replace(met, marks=_moved(free.marks, met.seen - free.seen))


def _pulls(head: Refit, pins: tuple[Pin, ...]) -> list[Pull]:
    gaps, pinned = np.zeros_like(head.seen), np.zeros(head.seen.shape[:2], bool)
    for landmark, x, y, photo in pins:
        known = photo in range(len(head.marks)) and landmark in head.marks[photo].handles
        if not (known and np.isfinite([x, y]).all()):
            raise InputError(
                f"landmark {landmark} of photo {photo} cannot be pinned at {x:g}, {y:g}"
            )
        gaps[photo, landmark], pinned[photo, landmark] = (x, y) - head.seen[photo, landmark], True
    return [
        Pull(marks, pinned[photo, marks.handles], gaps[photo, marks.handles])
        for photo, marks in enumerate(head.marks)
    ]


def _seen(estimate: Estimate, marks: Sequence[Marks]) -> Floats:
    return _projected([pose.camera for pose in estimate.poses], estimate.vertices, marks)


def _projected(cameras: Sequence[Camera], heads: Floats, marks: Sequence[Marks]) -> Floats:
    each = zip(cameras, heads, marks, strict=True)
    return np.array([camera.project(own.places.on(head))[:, :2] for camera, head, own in each])


def _moved(marks: Sequence[Marks], moves: Floats) -> tuple[Marks, ...]:
    """The landmarks after (photos, 468, 2) moves. Each iris goes with its lids."""
    eyes = moves[:, lm.EYES].reshape(len(moves), 2, -1, 2).mean(2)
    moves = np.pad(
        np.hstack([moves, eyes.repeat(len(lm.RIGHT_IRIS), axis=1)]), ((0, 0), (0, 0), (0, 1))
    )
    return tuple(replace(one, points=one.points + by) for one, by in zip(marks, moves, strict=True))
