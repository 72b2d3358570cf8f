"""What each photo says of the space round the head."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...arrays import Floats, Mask
from ...geometry.camera import Camera
from ...geometry.mesh import unit
from ...geometry.surface import depth_map
from ...shape.shape import Shape
from ...vision.labels import FLESH, Label
from ...vision.sighting import Sighting
from . import chart

PIXEL = 0.002  # metres, in the maps of a view
PIXELS = 300  # along each side
CENTRE = np.array([0.0, -0.04, 0.0])
OWN_HAIR = 0.15  # metres from the middle of the skull, within which each blob of it starts
BEHIND = 0.008  # metres behind the skin from which a point is hidden


@dataclass(frozen=True, eq=False)
class View:
    """(PIXELS, PIXELS) maps. Where the shares sum to less than one, something hides the rest."""

    sighting: Sighting
    photo_camera: Camera
    camera: Camera  # of these maps
    hair: Floats
    flesh: Floats
    ears: Floats  # the part of `flesh` that is ear
    clothes: Floats
    backdrop: Floats
    depth: Floats  # metres to the bald head; infinite beside it

    @property
    def known(self) -> Floats:
        """0 beyond the photo's border, and behind a hat, a hand or glasses."""
        return self.hair + self.flesh + self.clothes + self.backdrop

    @property
    def head(self) -> Mask:
        return np.isfinite(self.depth)

    @property
    def frontal(self) -> float:
        """The cosine of the head's turn."""
        return float(unit(self.camera.position * [1, 0, 1])[2])

    def project(self, points: Floats) -> tuple[Floats, Mask]:
        """The (..., 2) places of (..., 3) points in the maps, and which the head does not hide."""
        seen = self.camera.project(points.reshape(-1, 3)).reshape(points.shape)
        column, row = np.moveaxis(seen[..., :2].clip(0, PIXELS - 1).astype(np.intp), -1, 0)
        return seen[..., :2] - 0.5, seen[..., 2] < self.depth[row, column] + BEHIND

    def shares(self, places: Floats) -> tuple[Floats, Floats]:
        """How far each place is hair, and how far it is known at all."""
        return chart.read(self.hair, places), chart.read(self.known, places)

    def facing(self, points: Floats, normals: Floats) -> Floats:
        """The cosine between each normal and the way to the camera."""
        towards = unit(self.camera.position.astype(np.float32) - points)
        return np.asarray(np.einsum("...i,...i", towards, normals))

    def rays(self, places: Floats) -> Floats:
        """(n, 3) unit directions from the camera through (n, 2) places."""
        flat = (places + 0.5 - self.camera.centre) / self.camera.focal
        return unit(np.column_stack([flat, np.ones(len(flat))]) @ self.camera.rotation)


def view_of(shape: Shape, photo: int, sighting: Sighting) -> View:
    whole, regions, size = shape.cameras[photo], sighting.regions, (PIXELS, PIXELS)
    zoom = whole.metres_per_pixel() / PIXEL
    corner = whole.project(CENTRE[None])[0, :2] - PIXELS / 2 / zoom
    camera = whole.cropped(corner, zoom, size)
    classes = (Label.HAIR,), FLESH, (Label.EARS,), (Label.CLOTHES,), (Label.BACKGROUND,)
    hair, flesh, ears, clothes, backdrop = (
        regions.warped(regions.of(*labels), corner, zoom, size) for labels in classes
    )
    depth = depth_map(shape.vertices, shape.library.skin, camera)
    hair *= _own_blobs(hair, camera.project(chart.AXIS_TOP[None])[0, :2])
    return View(sighting, whole, camera, hair, flesh, ears, clothes, backdrop, depth)


def _own_blobs(hair: Floats, middle: Floats) -> Mask:
    """All but the hair that comes nowhere near the head's middle, and so is somebody else's."""
    count, blobs = cv2.connectedComponents((hair > 0.3).astype(np.uint8))
    rows, columns = np.ogrid[:PIXELS, :PIXELS]
    near = np.hypot(columns - middle[0], (rows - middle[1])) < OWN_HAIR / PIXEL
    return np.asarray((np.bincount(blobs[near], minlength=count) > 0)[blobs])
