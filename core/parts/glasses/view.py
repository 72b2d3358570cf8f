"""Reading a photo at places on a pair of glasses, on both sides at once."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ...arrays import Floats, Pixels
from ...colour import LUMINANCE
from ...geometry.camera import Camera
from ...geometry.mesh import unit
from ...units import MM
from ...vision.labels import GLASSES, Label
from ...vision.sighting import Sighting
from .seat import Seat, Wearer, usual_seat

SIDES = np.array([1.0, -1.0])  # the left, then the right
FINEST = 0.5  # mm between samples of the photo
NOSE_STEPS = np.array([6.0, 12.0, 20.0])  # mm towards the camera, at which the nose may be met
REBLURS = (0.3, 1.2)  # mm
LINES = 1.25  # thin lines flatten more than edges do, and make a photo seem sharper than it is
HIDING = (Label.HAIR, Label.HEADWEAR, Label.OCCLUDER)


@dataclass(frozen=True, eq=False)
class View:
    """Its methods take (..., 3) points of the left half, and answer for (2, ...) both halves."""

    wearer: Wearer
    sighting: Sighting
    camera: Camera

    @cached_property
    def towards(self) -> Floats:
        """(3,) the way to the camera."""
        return unit(self.camera.position - self.wearer.origin)

    @cached_property
    def pixel(self) -> float:
        """The size of one of the photo's, in mm."""
        return self.camera.metres_per_pixel(self.wearer.origin) / MM

    @cached_property
    def blur(self) -> float:
        """The photo's, as a Gaussian's deviation in mm. An enlarged photo has more than a pixel.

        After Zhuo and Sim: blurring again flattens a sharp edge more than a soft one.
        """
        x, y = np.meshgrid(np.arange(0.0, 70, FINEST), np.arange(-30.0, 30, FINEST))
        seat = usual_seat(self.wearer)
        colours = self.colours(seat, seat.surface(np.dstack([x, y]))).reshape(-1, x.shape[1], 3)
        grey = colours @ LUMINANCE
        sharp, soft = (
            abs(np.gradient(cv2.GaussianBlur(grey, (0, 0), one / FINEST), axis=0))
            for one in REBLURS
        )
        crests = (soft >= cv2.dilate(soft, np.ones((3, 1), np.uint8))) & (
            soft >= np.quantile(soft, 0.95)
        )
        ratio = max(float(np.median(sharp[crests] / (soft[crests] + 1e-6))) ** 2, 1.2)
        variance = (REBLURS[1] ** 2 - ratio * REBLURS[0] ** 2) / (ratio - 1)
        return max(LINES * float(np.sqrt(max(variance, 0))), self.pixel / 2)

    @cached_property
    def glasses(self) -> Floats:
        return self.sighting.regions.of(*GLASSES)

    @cached_property
    def unhidden(self) -> Floats:
        regions = self.sighting.regions
        return (regions.pictured - regions.of(*HIDING)).clip(0)

    def share(self, region: Floats, seat: Seat, points: Floats) -> Floats:
        return self.sighting.regions.at(region, self._pixels(seat, points))

    def colours(self, seat: Seat, points: Floats) -> Pixels:
        pixels = self._pixels(seat, points)
        flat = self.sighting.pyramid.at(
            pixels.reshape(-1, pixels.shape[-2], 2), FINEST / self.pixel
        )
        return flat.reshape(*pixels.shape[:-1], 3)

    def lab(self, seat: Seat, points: Floats) -> Floats:
        colours = self.colours(seat, points)
        flat = colours.reshape(1, -1, 3).astype(np.float32) / 255
        return cv2.cvtColor(flat, cv2.COLOR_RGB2Lab).reshape(colours.shape)

    def in_sight(self, seat: Seat, points: Floats) -> Floats:
        """From 0 to 1: in the photo, and not behind the nose, hair or a hand."""
        steps = self.both(seat, points)[..., None, :] + NOSE_STEPS[:, None] * self.towards
        clear = (self.wearer.front(steps) < steps[..., 2]).all(-1)
        return clear * self.share(self.unhidden, seat, points)

    def both(self, seat: Seat, points: Floats) -> Floats:
        return seat.worn(np.array([points * [side, 1, 1] for side in SIDES]))

    def _pixels(self, seat: Seat, points: Floats) -> Floats:
        both = self.wearer.to_head(self.both(seat, points))
        return self.camera.project(both.reshape(-1, 3))[:, :2].reshape(*both.shape[:-1], 2)
