"""What a head keeps of each photo for the rest of the run."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..geometry.camera import Camera
from ..shot import UNPICTURED, Glimpse, Shot
from ..vision import landmarks as lm
from ..vision.photo import Photo
from ..vision.sighting import Sighting
from ..vision.windows import Pyramid, Window
from .refit import Refit

GLIMPSE_SIDE, GLIMPSE_METRES = 160, 0.36  # the head with its hair, at about 2 mm a pixel


def shots_of(
    final: Refit, photos: Sequence[Photo], sightings: Sequence[Sighting]
) -> tuple[Shot, ...]:
    """`photos` are the sightings' own, before their colours were corrected."""
    each = zip(photos, sightings, final.shape.cameras, final.shape.values, strict=True)
    return tuple(
        Shot(
            photo.name,
            photo.full_size or camera.size,
            photo.mirrored,
            _scaled(camera, final.scale),
            values,
            None if sighting.face.guessed else sighting.face.points[lm.MULTI_PIE, :2],
            _glimpse(photo, sighting, camera, final.scale),
        )
        for photo, sighting, camera, values in each
    )


def _glimpse(photo: Photo, sighting: Sighting, camera: Camera, scale: float) -> Glimpse:
    near, regions = camera.framing(GLIMPSE_SIDE / GLIMPSE_METRES, GLIMPSE_SIDE), sighting.regions
    zoom = near.focal / camera.focal
    corner, side = camera.centre - near.centre / zoom, GLIMPSE_SIDE / zoom
    pyramid = sighting.pyramid if sighting.photo is photo else Pyramid(photo.pixels)
    pixels = pyramid.cut(Window(corner[0] + side / 2, corner[1] + side / 2, side), GLIMPSE_SIDE)
    shares = np.array([regions.warped(one, corner, zoom, near.size) for one in regions.shares])
    labels = np.where(shares.sum(0) > 0.5, shares.argmax(0), UNPICTURED).astype(np.uint8)
    return Glimpse(_scaled(near, scale), pixels, labels)


def _scaled(camera: Camera, scale: float) -> Camera:
    """The camera that takes the same picture of a head of `scale` times the size."""
    return replace(camera, translation=camera.translation * scale)
