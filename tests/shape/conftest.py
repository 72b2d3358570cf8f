"""Photos of heads whose shape, expression and camera are known.

They are painted here and drawn by the rasteriser alone, so that no fault of the texture or of an
engine can hide one of the shape.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import cv2
import numpy as np
import pytest
from scipy.ndimage import binary_erosion, map_coordinates
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from face_from_photo.core.colour import to_linear, to_srgb
from face_from_photo.core.geometry.alignment import align, smoothstep
from face_from_photo.core.geometry.camera import FRONT, Camera
from face_from_photo.core.geometry.mesh import Tissue, unit, vertex_normals
from face_from_photo.core.geometry.raster import rasterise
from face_from_photo.core.library.format import load_library
from face_from_photo.core.library.zones import zones_of
from face_from_photo.core.pipeline.meshing import mesh_estimate
from face_from_photo.core.pipeline.sightings import find_sightings
from face_from_photo.core.shape.estimate import Estimate
from face_from_photo.core.shape.fit import fit_shape
from face_from_photo.core.shape.shape import Shape
from face_from_photo.core.shape.statistics import load_statistics
from face_from_photo.core.threads import one_blas_thread
from face_from_photo.core.units import MM
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.photo import Photo

SIZE, FIELD = 560, 0.36  # pixels and metres across a photo
COLOURS = {
    "skin": (208, 160, 135), "lips": (178, 96, 96), "hair": (58, 42, 34), "wall": (110, 140, 175),
    "sclera": (235, 230, 225), "iris": (82, 58, 38), "pupil": (8, 8, 8), "teeth": (238, 232, 215),
    "mouth": (70, 22, 24),
}  # fmt: skip
LINEAR = {name: to_linear(np.array(codes, np.uint8)) for name, codes in COLOURS.items()}
LAMP = unit(np.array([0.0, 0.45, 1.0]))
FRECKLES, FRECKLE_SIZE = 0.14, 1.6 * MM  # what patches are matched by
LASH_LINE = 1.2 * MM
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
    gaze: tuple[float, float] = (0.0, 0.0)  # mm that the pupils are moved, to the left and up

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
        sky = 0.1 + 0.9 * library.openness
        if lm.lip_gap(library.landmarks.on(self.posed)) > 3 * MM:
            sky[library.topology.vertices_of(Tissue.TEETH)] = 0.9
        light = sky * (0.5 + 0.55 * (normals @ LAMP).clip(0))
        colours = self._albedo() * fragments.interpolate(light[:, None], library.topology.triangles)
        picture = fragments.image(colours - LINEAR["wall"]) + LINEAR["wall"]
        return Photo("portrait", to_srgb(cv2.GaussianBlur(picture, (0, 0), 0.7)))

    @cached_property
    def sighting(self):
        return find_sightings([self.photo], load_library())[0]

    def pixels_of(self, landmarks):
        """(n, 2) where the photo truly has these landmarks."""
        return self.camera.project(load_library().landmarks[landmarks].on(self.posed))[:, :2]

    def miss(self, pixels, landmarks):
        """The mean millimetres from these pixels to where the landmarks truly are."""
        gaps = np.linalg.norm(pixels[:, :2] - self.pixels_of(landmarks), axis=1)
        return self.in_mm(gaps.mean())

    def in_mm(self, pixels):
        return pixels * FIELD / SIZE / MM

    def outline_miss(self, mask):
        """The mean millimetres between the outline of a (SIZE, SIZE) mask and the head's.

        The neck is left out, as it ends in mid-air.
        """
        chin = int(self.pixels_of([lm.CHIN])[0, 1])
        true = self.fragments.image(np.ones(len(self.fragments.pixels), bool))
        edge = true & ~binary_erosion(true)
        return self.in_mm((true ^ mask)[:chin].sum() / edge[:chin].sum())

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
            lid = marks[side[lm.RIGHT_UPPER_LID]]
            lashes = KDTree(np.linspace(lid[:-1], lid[1:], 10).reshape(-1, 3))
            paint("hair", np.isfinite(lashes.query(places, distance_upper_bound=LASH_LINE)[0]))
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
            pupil = mean[ball, :2].mean(0) + np.multiply(self.gaze, MM)
            off_axis = np.linalg.norm(places[:, :2] - pupil, axis=1)
            for name, radius in (("iris", IRIS_RADIUS), ("pupil", PUPIL_RADIUS)):
                paint(
                    name,
                    (tissue == Tissue.EYES)
                    * smoothstep(radius + 0.2 * MM, radius - 0.2 * MM, off_axis),
                )
        return albedo


class Fitted(NamedTuple):
    estimate: Estimate
    shape: Shape


def _on_canvas(points):
    """(n, 2) the pixels of (n, 3) points in a front view of quarter millimetres."""
    return (points[:, :2] / (0.25 * MM) + CANVAS / 2).astype(np.int32).clip(0, CANVAS - 1)


@pytest.fixture(scope="session")
def fitted():
    """Fits a head to portraits, or gives the fit that was made before: its Estimate and Shape."""

    @cache
    def fit(*portraits, method="alle"):
        sightings = [one.sighting for one in portraits]
        with one_blas_thread():
            estimate = fit_shape(load_library(), sightings, load_statistics(), method)
            return Fitted(estimate, mesh_estimate(estimate, sightings))

    return fit


@pytest.fixture(scope="session")
def portrait():
    """Makes a Portrait, or gives the one that was made before.

    Shape keys are given by name; one without its "Left" or "Right" stands for both.
    """

    @cache
    def shared(one):
        return one

    def make(sample, yaw=0.0, distance=1.3, hair=False, gaze=(0.0, 0.0), **keys):
        worn = [
            (name + side, value)
            for name, value in keys.items()
            for side in ("", "Left", "Right")
            if name + side in load_library().expressions
        ]
        assert len(worn) >= len(keys)
        return shared(Portrait(sample, yaw, tuple(worn), distance, hair, gaze))

    return make
