"""Painting whole eyeballs, with the size and colour of the person's irises."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...arrays import Floats, Pixels
from ...colour import LUMINANCE
from ...geometry.alignment import smoothstep
from ...geometry.mesh import flipped
from ...shape.shape import Shape
from ...texture.grid import Box, Grid, enlarged
from ...vision import landmarks as lm
from ...vision.inference import Window
from ...vision.masks import filled
from ...vision.sighting import Sighting
from .seating import ball_of

IRIS_RADII = (0.0053, 0.0066)  # metres: nearly everybody's is in this range
PUPIL = 0.33  # of the iris
# sRGB codes, for eyes that are shut or too small to read
BROWN, SCLERA = np.array([74.0, 50.0, 36.0]), np.array([205.0, 194.0, 186.0])
CUT = 96
SPOKES = 110
FURTHEST = 2.5  # iris radii, beyond which the white stays the same


@dataclass(frozen=True, eq=False)
class Eyes:
    radius: float  # of the iris, metres
    inner: Floats  # (2, 3) each iris's colour near the pupil
    outer: Floats  # (2, 3) and near its rim
    white: Floats  # (3,)

    @property
    def exposure(self) -> float:
        """How bright the photo is; the whites of the eyes tell that whatever the skin's tone."""
        return float(np.clip(self.white @ LUMINANCE / (SCLERA @ LUMINANCE) * 1.3, 0.45, 1))


def read_eyes(shape: Shape, sighting: Sighting, tone: Floats) -> Eyes:
    camera, points = shape.cameras[0], sighting.face.points[:, :2]
    metres = float(np.linalg.norm(camera.position - [0, 0, 0.08])) / camera.focal
    rings: list[list[Floats]] = [[], []]
    radii, whites = [], []
    for side in (np.arange(lm.COUNT), lm.MIRROR):
        centre, *rim = points[side[lm.RIGHT_IRIS]]
        radius = float(np.clip(np.linalg.norm(rim - centre, axis=1).mean() * metres, *IRIS_RADII))
        window = Window(centre[0], centre[1], 6 * radius / metres)
        pixels = sighting.pyramid.cut(window, CUT).astype(float)
        opening = filled(window.to_window(points[side[lm.RIGHT_EYE]]) * CUT - 0.5, (CUT, CUT))
        opening = cv2.erode(opening.astype(np.uint8), np.ones((5, 5), np.uint8)) > 0
        out = np.hypot(*(np.mgrid[:CUT, :CUT] + 0.5 - CUT / 2)) * 6 / CUT
        for ring, (near, far) in zip(rings, ((0.42, 0.62), (0.62, 0.85)), strict=True):
            ring.append(pixels[opening & (out > near) & (out < far)])
        whites.append(pixels[opening & (out > 1.15)])
        radii.append(radius)

    def colours(ring: list[Floats]) -> Floats:
        if min(len(one) for one in ring) < 25:
            both = np.vstack(ring)
            return np.array([np.median(both, axis=0) if len(both) > 50 else BROWN] * 2)
        own = np.array([np.median(one, axis=0) for one in ring])
        # Eyes are alike in lightness once the light is gone, though rarely they differ in hue.
        own *= (own.mean(0) @ LUMINANCE + 1) / (own @ LUMINANCE + 1)[:, None]
        return own + (own.mean(0) - own) * smoothstep(
            30, 15, float(np.linalg.norm(own[0] - own[1]))
        )

    seen = np.vstack(whites)
    white = (
        np.quantile(seen, 0.75, axis=0) if len(seen) > 40 else SCLERA * (tone.max() / 255) ** 0.4
    )
    # Lids and lashes tint and dim what little of the white is seen.
    grey = min(max(white @ LUMINANCE, tone @ LUMINANCE), 225)
    tint = (white + 1) / (white @ LUMINANCE + 1) + SCLERA / (SCLERA @ LUMINANCE)
    return Eyes(
        float(np.mean(radii)),
        colours(rings[0]),
        colours(rings[1]),
        np.minimum(grey * tint / 2, 240),
    )


def paint_eyes(atlas: Pixels, eyes: Eyes, shape: Shape, grid: Grid) -> list[Box]:
    """Paint both eyeballs in place, and give the parts of the atlas that they take."""
    zoom, boxes = len(atlas) // grid.size, []
    topology, arms = shape.library.topology, np.zeros_like(shape.vertices)
    for ball in shape.library.eyeballs:
        arms[ball] = shape.vertices[ball] - ball_of(shape.vertices[ball])[0]
    spread = grid.spread(arms)
    for eye, ball in enumerate(shape.library.eyeballs):
        uv = flipped(topology.uv[np.isin(topology.corners, ball)])
        left, top = (uv.min(0) * grid.size - 1).astype(int).clip(0) * zoom
        right, bottom = (uv.max(0) * grid.size + 2).astype(int).clip(0, grid.size) * zoom
        boxes.append(np.s_[top:bottom, left:right])
        cells = enlarged(spread, len(atlas), boxes[-1])
        x, y, z = cv2.split(cells / np.float32(eyes.radius))
        out = np.hypot(x, y) + (1.2 - z).clip(0)
        # The colour depends on the way out from the pupil alone, so it is worked out once for each.
        rings = np.linspace(0, FURTHEST, 256)[:, None]
        iris = eyes.inner[eye] + (eyes.outer[eye] - eyes.inner[eye]) * smoothstep(0.45, 0.75, rings)
        iris *= 1.08 * (1 - 0.42 * smoothstep(0.78, 0.98, rings))
        iris += (np.minimum(iris, 12) - iris) * smoothstep(PUPIL + 0.05, PUPIL - 0.03, rings)
        # The white turns pink towards the corners, and lies in the upper lid's shade.
        white = eyes.white * (1 - smoothstep(1.3, 2.4, rings) * [0.1, 0.22, 0.22])
        table = (iris + (white - iris) * smoothstep(0.95, 1.09, rings)).astype(np.float32)
        spokes = np.random.default_rng(eye).normal(size=SPOKES)
        angle = np.arctan2(y, x)
        angle += 0.04 * np.sin(9 * out + 5 * angle)
        fibres = np.interp(angle, np.linspace(-np.pi, np.pi, SPOKES), spokes) * (out < 1)
        shade = (1 + 0.09 * fibres) * (1 - 0.3 * smoothstep(-0.1, 0.8, y))
        colours = table.take(cv2.convertScaleAbs(out, alpha=255 / FURTHEST), axis=0)
        atlas[boxes[-1]] = cv2.convertScaleAbs(colours * shade[..., None].astype(np.float32))
    return boxes
