"""Masks, depth and normals, at the pixels' centres. They are the same for both engines."""

from collections.abc import Collection
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import PchipInterpolator

from ...arrays import Floats, Ints, Mask, Pixels
from ...geometry.mesh import unit
from ...head import ZONES, Head
from .gbuffer import MASK_CLASSES, GBuffer

# Regions of the skin, by Multi-PIE's numbers for the 68 landmarks.
# The lips' edges run from one corner of the mouth to the other.
LIP_TOP, LIP_BOTTOM = [48, 49, 50, 51, 52, 53, 54], [54, 55, 56, 57, 58, 59, 48]
BETWEEN_LIPS = [54, 64, 63, 62, 61, 60, 48]
BROWS = ([17, 18, 19, 20, 21], [22, 23, 24, 25, 26])
NOSE_BRIDGE, NOSE_TIP = 27, 30
NOSTRILS, INSIDE_JAW = slice(31, 36), slice(17, None)
CURVE_POINTS = 25
BROW_HEIGHT = 0.008  # metres, hanging from the landmarks on the brow's upper edge
NOSE_WING = 0.005  # metres that the nose reaches beyond the nostrils' landmarks
FACE_DEPTH = 0.02  # metres behind the landmarks; skin further back is the back of the head
CHART_SIDE, CHART_METRES = 512, 0.2  # the front view of the neutral face that holds the regions


def render_passes(
    head: Head, surfaces: GBuffer, names: Collection[str], hidden: Mask
) -> dict[str, NDArray[Any]]:
    """Depth and normals are the scene's, also where the mask says that an occluder hides it."""
    passes: dict[str, NDArray[Any]] = {}
    if "mask" in names:
        passes["mask"] = mask_of(head, surfaces)
        passes["mask"][hidden] = MASK_CLASSES.index("occluder")
    if "depth" in names:
        passes["depth"] = surfaces.depth()
    if "normal" in names:
        turned = surfaces.normals @ surfaces.camera.rotation.T
        normals = unit(surfaces.centres.interpolate(turned, surfaces.sides))
        passes["normal"] = surfaces.centres.image((normals * 127.5 + 128).astype(np.uint8))
    return passes


def mask_of(head: Head, surfaces: GBuffer) -> Pixels:
    """The parts' classes, with the features, the ears and the neck told from the other skin."""
    classes, fragments, batch = surfaces.classes(), surfaces.centres, surfaces.batch
    landmarks = head.landmarks.on(head.vertices)
    middle = landmarks[NOSE_TIP, :2]
    places = fragments.image(fragments.interpolate(batch.neutral, batch.triangles))
    x, y = np.moveaxis(_on_chart(places[..., :2] - middle), -1, 0)
    regions = _chart(landmarks[:, :2] - middle)[y, x]
    in_front = places[..., 2] > landmarks[INSIDE_JAW, 2].min() - FACE_DEPTH
    is_skin = classes == MASK_CLASSES.index("skin")
    if (zones := head.mesh.zones) is not None:  # the skin's vertices are the batch's first
        on_skin = fragments[np.flatnonzero(is_skin.ravel()[fragments.pixels])]
        inside = on_skin.interpolate(zones, batch.triangles.clip(max=len(zones) - 1)) > 0.5
        for name in ("neck", "ears"):
            classes.ravel()[on_skin.pixels[inside[:, ZONES.index(name)]]] = MASK_CLASSES.index(name)
    return np.where(is_skin & in_front & (regions > 0), regions, classes)


def _on_chart(points: Floats) -> Ints:
    return ((points / CHART_METRES + 0.5) * CHART_SIDE).clip(0, CHART_SIDE - 1).astype(np.int32)


def _chart(landmarks: Floats) -> Pixels:
    top, bottom, between = (_curve(landmarks[edge]) for edge in (LIP_TOP, LIP_BOTTOM, BETWEEN_LIPS))
    shapes = [("lower lip", np.vstack([top, bottom])), ("upper lip", np.vstack([top, between]))]
    nostrils = landmarks[NOSTRILS]
    wings = nostrils[[0, -1]] + NOSE_WING * np.array([[-1, 1], [1, 1]])
    bridge = landmarks[NOSE_BRIDGE] + NOSE_WING * np.array([[1, 0], [-1, 0]])
    shapes.append(("nose", np.vstack([wings[0], nostrils, wings[1], bridge])))
    for brow in BROWS:
        upper = _curve(landmarks[brow])
        shapes.append(("brows", np.vstack([upper, upper[::-1] - (0, BROW_HEIGHT)])))
    chart = np.zeros((CHART_SIDE, CHART_SIDE), np.uint8)
    for name, outline in shapes:
        cv2.fillPoly(chart, [_on_chart(outline)], (MASK_CLASSES.index(name),))
    return chart


def _curve(points: Floats) -> Floats:
    """A smooth line through (n, 2) points, as straight ones between them would cut its bulge."""
    count = len(points)
    return PchipInterpolator(np.arange(count), points)(np.linspace(0, count - 1, CURVE_POINTS))
