"""The headwear in one photo: its mask, its outline, and how far a model is from them."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy.ndimage import map_coordinates

from ...arrays import Floats, Mask, Pixels
from ...geometry.camera import Camera
from ...geometry.mesh import unit
from ...geometry.surface import depth_map, in_sight
from ...library.zones import SKULL_CENTRE, zones_of
from ...shape.shape import Shape
from ...vision.labels import FACE, GLASSES, Label
from ...vision.masks import filled, grown, hull
from ...vision.sighting import Sighting
from ...vision.windows import Window

STEP, SIDE = 0.002, 288  # metres a pixel of the picture in which headwear is fitted, and its pixels
SQUARE = (SIDE, SIDE)
# Headwear is a blob of this many square metres or more, that the parser is this sure of on average,
# and that lies on the skull or on as much hair as this.
LEAST_AREA, SURE, ON_HAIR = 0.0016, 0.7, 0.02
LEAST_ON_SKULL = 0.001  # square metres of it
PIECE = 0.15  # of the largest blob: one this large is of the same hat, cut off by a hand or a lock
OUTLINE_POINTS = 90
BESIDE = 2.5  # pixels outside the outline, where it is read what the headwear borders on
# A point of a model covers a point of the outline if it lies beyond it, but by no more than the
# first of these pixels, and no more to the side than the second.
BEYOND, ASIDE = 16.0, 5.0
BEHIND = 0.01  # metres past the skull's middle, from where hair and shoulders may hide a hat


@dataclass(frozen=True, eq=False)
class Outline:
    points: Floats  # (n, 2) pixels
    normals: Floats  # (n, 2) outwards
    free: Mask  # (n,) against the backdrop, and not against the person
    passing: Mask  # (n,) beside the head, where the cloth may go on behind the person

    def shortfall(self, pixels: Floats) -> Floats:
        """How far (..., n, 2) pixels are from covering the points, each its own."""
        (x, y), (right, down) = self.points.T.astype(np.float32), self.normals.T.astype(np.float32)
        x, y = pixels[..., 0] - x, pixels[..., 1] - y
        beyond, aside = x * right + y * down, x * down - y * right
        return np.sqrt((beyond - beyond.clip(0, BEYOND)) ** 2 + (abs(aside) - ASIDE).clip(0) ** 2)


@dataclass(frozen=True, eq=False)
class View:
    """Its maps are SQUARE, as `camera` sees them."""

    shape: Shape
    photo: int
    sighting: Sighting

    @cached_property
    def camera(self) -> Camera:
        return self.shape.cameras[self.photo].cropped(*self._crop, SQUARE)

    @cached_property
    def _crop(self) -> tuple[Floats, float]:
        camera = self.shape.cameras[self.photo]
        zoom = camera.metres_per_pixel(SKULL_CENTRE) / STEP
        return camera.project(SKULL_CENTRE[None])[0, :2] - SIDE / 2 / zoom, zoom

    def of(self, *labels: Label) -> Floats:
        regions = self.sighting.regions
        return regions.warped(regions.of(*labels), *self._crop, SQUARE)

    @cached_property
    def picture(self) -> Pixels:
        corner, zoom = self._crop
        x, y = corner + SIDE / 2 / zoom
        return self.sighting.pyramid.cut(Window(x, y, SIDE / zoom), SIDE)

    def project(self, points: Floats) -> Floats:
        """(..., 3) -> (..., 3) as `Camera.project` gives them."""
        return self.camera.project(points.reshape(-1, 3)).reshape(points.shape)

    @cached_property
    def mask(self) -> Mask:
        """The blobs that are worn on this head. It is empty if there are none."""
        share = self.of(Label.HEADWEAR)
        count, blobs = cv2.connectedComponents((share > 0.5).astype(np.uint8))
        cranium = self.shape.vertices[zones_of(self.shape.library).skin]
        cranium = cranium[cranium[:, 1] > SKULL_CENTRE[1]]
        skull = grown(filled(hull(self.project(cranium)[:, :2]), SQUARE), ON_HAIR / STEP)
        areas, sure, on_skull = (
            np.bincount(blobs.ravel(), one.ravel(), count) * STEP**2
            for one in (blobs > 0, share, skull)
        )
        worn = (areas > LEAST_AREA) & (sure > SURE * areas) & (on_skull > LEAST_ON_SKULL)
        if worn.any():
            worn |= (areas > PIECE * areas[worn].max()) & (on_skull > 0)
        return worn[blobs]

    @cached_property
    def unknown(self) -> Mask:
        """Beyond the photo, or behind a hand."""
        regions = self.sighting.regions
        pictured = regions.warped(regions.pictured, *self._crop, SQUARE)
        return grown(pictured - self.of(Label.OCCLUDER) < 0.5, 1)

    @cached_property
    def person(self) -> Mask:
        others = self.of(*FACE, *GLASSES, Label.EARS, Label.NECK, Label.HAIR, Label.CLOTHES)
        return grown(others > 0.4, 1) & ~self.mask

    @cached_property
    def head_depth(self) -> Floats:
        return depth_map(self.shape.vertices, self.shape.library.skin, self.camera)

    @cached_property
    def outline(self) -> Outline:
        """Evenly spread over the mask's edge, where the photo shows it."""
        # A small hole is a badge or a highlight that the parser missed.
        holes = cv2.connectedComponents((~self.mask).astype(np.uint8), connectivity=4)[1]
        whole = self.mask | (np.bincount(holes.ravel())[holes] * STEP**2 < LEAST_AREA)
        contours = cv2.findContours(whole.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
        edge = np.vstack(contours)[:, 0]
        x, y = edge[:: max(1, len(edge) // OUTLINE_POINTS)].T
        down, right = np.gradient(cv2.GaussianBlur(whole.astype(np.float32), (0, 0), 2))
        normals = -unit(np.column_stack([right[y, x], down[y, x]]))
        points = np.column_stack([x, y]) + 0.5 + 0.5 * normals
        shown = at(self.unknown, points + BESIDE * normals) < 0.1
        points, normals = points[shown], normals[shown]
        free = at(self.person, points + BESIDE * normals) < 0.5
        on_head = at(np.isfinite(self.head_depth), points - BESIDE * normals) > 0.5
        return Outline(points, normals, free, ~free & ~on_head)

    @cached_property
    def _strays(self) -> tuple[Floats, Floats]:
        """Pixels from where cloth may be, in front of the person and behind them."""
        allowed = self.mask | self.unknown
        front, back = (
            (cv2.distanceTransform((~one).astype(np.uint8), cv2.DIST_L2, 5) - 0.5).clip(0)
            for one in (allowed, allowed | self.person | np.isfinite(self.head_depth))
        )
        return front, back

    def behind(self, seen: Floats) -> Mask:
        """Which projected (n, 3) points the person may hide."""
        return (seen[:, 2] > self.project(SKULL_CENTRE)[2] + BEHIND) | self.hidden(seen)

    def hidden(self, seen: Floats) -> Mask:
        """Which projected (n, 3) points the bare head does hide."""
        return ~in_sight(seen.clip(0, SIDE - 1e-3), self.head_depth, 0.0)

    def strayed(self, pixels: Floats, behind: Mask) -> Floats:
        """How far (..., n, 2) pixels of a model are from where it may be."""
        distances = np.empty(pixels.shape[:-1])
        for which, strays in zip((~behind, behind), self._strays, strict=True):
            distances[..., which] = at(strays, pixels[..., which, :])
        return distances


def at(picture: Floats | Mask, pixels: Floats) -> Floats:
    x, y = np.moveaxis(pixels[..., :2] - 0.5, -1, 0)
    return np.asarray(map_coordinates(picture, [y, x], float, order=1, mode="nearest"))
