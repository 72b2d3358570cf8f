"""Photos of heads whose shape, expression and camera are known.

They are painted here and drawn by the rasteriser alone, so that no fault of the texture or of an
engine can hide one of the shape.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np
import pytest
from scipy.ndimage import map_coordinates
from scipy.spatial.transform import Rotation

from face_from_photo.core.colour import to_linear, to_srgb
from face_from_photo.core.geometry.alignment import align, smoothstep
from face_from_photo.core.geometry.camera import FRONT, Camera
from face_from_photo.core.geometry.mesh import Tissue, unit, vertex_normals
from face_from_photo.core.geometry.raster import rasterise
from face_from_photo.core.library.format import load_library
from face_from_photo.core.library.zones import zones_of
from face_from_photo.core.units import MM
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.faces import choose_face
from face_from_photo.core.vision.photo import Photo
from face_from_photo.core.vision.sighting import Sighting

SIZE, FIELD = 560, 0.36  # pixels and metres across a photo
COLOURS = {
    "skin": (208, 160, 135), "lips": (178, 96, 96), "hair": (58, 42, 34), "wall": (110, 140, 175),
    "sclera": (235, 230, 225), "iris": (82, 58, 38), "pupil": (8, 8, 8), "teeth": (238, 232, 215),
    "mouth": (70, 22, 24),
}  # fmt: skip
LINEAR = {name: to_linear(np.array(codes, np.uint8)) for name, codes in COLOURS.items()}
LAMP = unit(np.array([0.0, 0.45, 1.0]))
FRECKLES, FRECKLE_SIZE = 0.14, 1.6 * MM  # what patches are matched by
CANVAS = 1600  # pixels across the front view that lips and brows are drawn in
IRIS_RADIUS, PUPIL_RADIUS = 5.8 * MM, 2 * MM


@dataclass(frozen=True)
class Portrait:
    """One of the library's sample heads before a plain wall. Each stage is worked out once."""

    sample: int
    yaw: float = 0.0  # degrees that the camera stands to the person's left
    keys: tuple[tuple[str, float], ...] = ()
    distance: float = 1.3  # metres
    hair: bool = False

    @cached_property
    def neutral(self):
        library = load_library()
        return library.head(library.samples[self.sample]).astype(float)

    @cached_property
    def posed(self):
        offsets = (load_library().expressions[name] * value for name, value in self.keys)
        return sum(offsets, self.neutral)

    @cached_property
    def camera(self):
        rotation = FRONT @ Rotation.from_euler("y", -self.yaw, degrees=True).as_matrix()
        translation = [0, 0, self.distance] - rotation @ [0, 0, 0.05]
        focal = SIZE * self.distance / FIELD
        return Camera(rotation, translation, focal, np.full(2, SIZE / 2), (SIZE, SIZE))

    @cached_property
    def fragments(self):
        triangles = load_library().topology.triangles
        return rasterise(self.camera.project(self.posed), triangles, self.camera.size)

    @cached_property
    def photo(self):
        library, fragments = load_library(), self.fragments
        normals = vertex_normals(self.posed, library.topology.triangles)
        # The inside of the mouth is lit as if it were open.
        sky = np.where(zones_of(library).skin, 0.25 + 0.75 * library.openness, 0.9)
        light = sky * (0.5 + 0.55 * (normals @ LAMP).clip(0))
        colours = self._albedo() * fragments.interpolate(light[:, None], library.topology.triangles)
        picture = fragments.image(colours - LINEAR["wall"]) + LINEAR["wall"]
        return Photo("portrait", to_srgb(cv2.GaussianBlur(picture, (0, 0), 0.7)))

    @cached_property
    def sighting(self):
        return Sighting(self.photo, choose_face(self.photo))

    def pixels_of(self, landmarks):
        """(n, 2) where the photo truly has these landmarks."""
        return self.camera.project(load_library().landmarks[landmarks].on(self.posed))[:, :2]

    def miss(self, pixels, landmarks):
        """The mean millimetres from these pixels to where the landmarks truly are."""
        gaps = np.linalg.norm(pixels[:, :2] - self.pixels_of(landmarks), axis=1)
        return gaps.mean() * FIELD / SIZE / MM

    def error(self, vertices):
        """The face's mean millimetres from the true one, after the best turn, shift and scale."""
        face = zones_of(load_library()).from_face == 0
        made, true = vertices[face], self.neutral[face]
        return np.linalg.norm(align(made, true)(made) - true, axis=1).mean() / MM

    def _albedo(self):
        library, fragments = load_library(), self.fragments
        triangles, mean = library.topology.triangles, library.mean
        places = fragments.interpolate(mean, triangles)  # on the mean head, so paint follows skin
        marks = library.landmarks.on(mean)
        albedo = np.tile(LINEAR["skin"], (len(places), 1))

        def paint(name, share):
            albedo[:] += share[:, None] * (LINEAR[name] - albedo)

        def within(outline):
            canvas = np.zeros((CANVAS, CANVAS), np.uint8)
            cv2.fillPoly(canvas, [_on_canvas(marks[outline])], 1)
            x, y = _on_canvas(places).T
            return canvas[y, x] * (places[:, 2] > 0.05)

        paint("lips", within(lm.OUTER_LIPS))
        for side in lm.SIDES:
            paint("hair", 0.85 * within(side[lm.RIGHT_BROW]))
        if self.hair:
            inside = fragments.interpolate(zones_of(library).in_short_hair[:, None], triangles)
            paint("hair", inside[:, 0] > 0)
        noise = np.random.default_rng(0).normal(size=(64, 64, 64))
        freckles = map_coordinates(noise, places.T / FRECKLE_SIZE, order=1, mode="grid-wrap")
        albedo *= np.exp(FRECKLES * freckles)[:, None]

        tissue = library.topology.triangle_groups[fragments.triangles]
        paint("teeth", tissue == Tissue.TEETH)
        paint("mouth", tissue == Tissue.MOUTH)
        paint("sclera", tissue == Tissue.EYES)
        for ball in library.eyeballs:
            off_axis = np.linalg.norm(places[:, :2] - mean[ball, :2].mean(0), axis=1)
            for name, radius in (("iris", IRIS_RADIUS), ("pupil", PUPIL_RADIUS)):
                paint(
                    name,
                    (tissue == Tissue.EYES)
                    * smoothstep(radius + 0.2 * MM, radius - 0.2 * MM, off_axis),
                )
        return albedo


def _on_canvas(points):
    """(n, 2) the pixels of (n, 3) points in a front view of quarter millimetres."""
    return (points[:, :2] / (0.25 * MM) + CANVAS / 2).astype(np.int32).clip(0, CANVAS - 1)


@pytest.fixture(scope="session")
def portrait():
    """Makes a Portrait, or gives the one that was made before. Shape keys are given by name."""

    @cache
    def make(sample, yaw=0.0, distance=1.3, hair=False, **keys):
        return Portrait(sample, yaw, tuple(keys.items()), distance, hair)

    return make
