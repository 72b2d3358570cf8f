"""A fit under the artist's pins and sliders. It needs no pixels, and is quick enough for a drag."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from .arrays import Floats, Ints
from .errors import InputError
from .fitted import Fit
from .geometry.camera import Camera
from .geometry.mesh import SurfacePoints
from .library.format import Library
from .options import Adjustments, Pin
from .shape.estimate import Estimate
from .shape.finish import finish_shape
from .shape.labels import eye_distance, labels_of
from .shape.landmark_evidence import surface_points
from .shape.pins import follow_pins, handles_of, is_profile, meet_pins
from .shape.shape import Shape
from .vision import landmarks as lm
from .vision.sighting import Sighting

FINEST_POWER = 3.0  # the finest mode fades with this power of the likeness, the coarsest with 1


@dataclass(frozen=True, eq=False)
class Refit:
    shape: Shape  # at the library's size, and wearing the photo's whole expression
    points: Floats  # (478, 3) the main photo's landmarks, moved along with the head
    places: SurfacePoints  # the first 468 of them on the head
    handles: Ints  # those that can be pinned
    adjustments: Adjustments

    @cached_property
    def seen(self) -> Floats:
        """(468, 2) the pixels at which the head's landmarks show."""
        return self.shape.cameras[0].project(self.places.on(self.shape.posed(0)))[:, :2]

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

    def camera_like(self, crop: Camera, other: "Refit") -> Camera:
        """Sees this head, scaled, in the part of the photo in which `crop` sees the other."""
        camera, zoom = self.shape.cameras[0], crop.focal / other.shape.cameras[0].focal
        return replace(
            crop,
            rotation=camera.rotation,
            translation=camera.translation * self.scale,
            focal=camera.focal * zoom,
        )


@lru_cache(maxsize=2)  # the head as it is, and as it is about to be
def refit(fit: Fit, adjustments: Adjustments) -> Refit:
    estimate, smooth = _smoothed(fit, adjustments.likeness)
    if adjustments.pins:
        smooth = _pinned(fit, estimate, smooth, adjustments.pins)
    return replace(smooth, adjustments=adjustments)


def library_places(library: Library) -> Floats:
    """(vertices, 3) that tell every vertex from every other, even between closed lips."""
    return library.mean + library.expressions.get("jawOpen", 0)


@lru_cache(maxsize=1)  # every step of a pin's drag starts from the same head
def _smoothed(fit: Fit, likeness: float) -> tuple[Estimate, Refit]:
    estimate, points = fit.estimate, fit.sightings[0].face.points
    places = surface_points(estimate, 0)[0]
    if likeness < 1:
        misses = points[: lm.MESH_COUNT, :2] - _seen(estimate, places)
        kept = likeness ** np.linspace(1, FINEST_POWER, len(estimate.identity))
        estimate = replace(estimate, identity=estimate.identity * kept)
        points = _moved(
            points, _seen(estimate, places) + likeness * misses - points[: lm.MESH_COUNT, :2]
        )
    handles = handles_of(fit.estimate, fit.sightings[0].face.points)
    return estimate, Refit(_finished(fit, estimate, points), points, places, handles, Adjustments())


def _pinned(fit: Fit, start: Estimate, free: Refit, pins: tuple[Pin, ...]) -> Refit:
    handles, targets = free.handles, free.seen.copy()
    for landmark, x, y in pins:
        if landmark not in handles or not np.isfinite([x, y]).all():
            raise InputError(f"landmark {landmark} cannot be pinned at {x:g}, {y:g}")
        targets[landmark] = x, y
    pinned, places = np.isin(handles, [pin.landmark for pin in pins]), free.places[handles]
    read = not fit.sightings[0].face.guessed or is_profile(start)
    estimate = follow_pins(start, places, (targets - free.seen)[handles], pinned, handles, read)
    points = _moved(free.points, _seen(estimate, free.places) - _seen(start, free.places))
    shape = meet_pins(_finished(fit, estimate, points), places, targets[handles], pinned)
    met = replace(free, shape=shape)
    return replace(met, points=_moved(free.points, met.seen - free.seen))


def _finished(fit: Fit, estimate: Estimate, points: Floats) -> Shape:
    main, *others = fit.sightings
    if points is not main.face.points:
        main = Sighting(main.photo, replace(main.face, points=points))
    return finish_shape(estimate, [main, *others])


def _seen(estimate: Estimate, places: SurfacePoints) -> Floats:
    return estimate.poses[0].camera.project(places.on(estimate.vertices[0]))[:, :2]


def _moved(points: Floats, moves: Floats) -> Floats:
    """The landmarks after (468, 2) moves. Each iris goes with its lids."""
    eyes = moves[lm.EYES].reshape(2, -1, 2).mean(1)
    return points + np.pad(np.vstack([moves, eyes.repeat(5, axis=0)]), ((0, 0), (0, 1)))
