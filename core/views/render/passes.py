"""Part masks, depth and normals, at the pixels' centres. They are the same for both engines."""

from collections.abc import Collection
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ...arrays import Mask, Pixels
from ...geometry.mesh import Tissue, unit, vertex_normals
from ...geometry.raster import Fragments
from ...head import Head
from ..plan.view import View
from .engine import see

MASK_CLASSES = (
    *("background", "skin", "eyes", "teeth", "mouth"),  # one more than each Part
    *("nose", "brows", "upper lip", "lower lip", "occluder"),
)
# Regions of the skin, as outlines through the 68 landmarks.
OUTLINES = {
    "upper lip": [48, 49, 50, 51, 52, 53, 54, 64, 63, 62, 61, 60],
    "lower lip": [48, 60, 67, 66, 65, 64, 54, 55, 56, 57, 58, 59],
}
BROWS = ([17, 18, 19, 20, 21], [22, 23, 24, 25, 26])
BROW_HEIGHT = 0.008  # metres, hanging from the landmarks on the brow's upper edge
NOSE_WING = 0.005  # metres that the nose reaches beyond the nostrils' landmarks
CHART_SIDE, CHART_METRES = 512, 0.2  # the front view of the neutral face that holds the regions


def render_passes(
    head: Head, view: View, names: Collection[str], hidden: Mask
) -> dict[str, NDArray[Any]]:
    """Depth and normals are the head's, also where the mask says that something hides it."""
    if not names:
        return {}
    fragments, triangles = see(head, view, zoom=1), head.topology.triangles
    passes: dict[str, NDArray[Any]] = {}
    if "mask" in names:
        passes["mask"] = fragments.image(_classes(head, fragments))
        passes["mask"][hidden] = MASK_CLASSES.index("occluder")
    if "depth" in names:
        passes["depth"] = fragments.image(fragments.depth)
    if "normal" in names:
        turned = vertex_normals(view.vertices, triangles) @ view.camera.rotation.T
        normals = unit(fragments.interpolate(turned, triangles))
        passes["normal"] = fragments.image((normals * 127.5 + 128).astype(np.uint8))
    return passes


def _classes(head: Head, fragments: Fragments) -> Any:
    parts = head.topology.triangle_groups[fragments.triangles]
    landmarks = head.landmarks.on(head.vertices)
    middle = landmarks[30, :2]
    places = fragments.interpolate(head.vertices, head.topology.triangles)
    x, y = _on_chart(places[:, :2] - middle).T
    regions = _chart(landmarks[:, :2] - middle)[y, x]
    on_face = (
        (parts == Tissue.SKIN) & (places[:, 2] > landmarks[17:, 2].min() - 0.02) & (regions > 0)
    )
    return np.where(on_face, regions, parts + 1).astype(np.uint8)


def _on_chart(points: Any) -> Any:
    return ((points / CHART_METRES + 0.5) * CHART_SIDE).clip(0, CHART_SIDE - 1).astype(np.int32)


def _chart(landmarks: Any) -> Pixels:
    shapes = [(name, landmarks[outline]) for name, outline in OUTLINES.items()]
    wings = [landmarks[n] + (side * NOSE_WING, NOSE_WING) for n, side in ((31, -1), (35, 1))]
    bridge = [landmarks[27] + (side * NOSE_WING, 0) for side in (1, -1)]
    shapes.append(("nose", np.array([wings[0], *landmarks[31:36], wings[1], *bridge])))
    for brow in BROWS:
        lower = landmarks[brow[::-1]] - (0, BROW_HEIGHT)
        shapes.append(("brows", np.vstack([landmarks[brow], lower])))
    chart = np.zeros((CHART_SIDE, CHART_SIDE), np.uint8)
    # Where the lips touch, the inner landmarks leave a sliver that belongs to them too.
    for name, outline in [("lower lip", landmarks[48:60]), *shapes]:
        cv2.fillPoly(chart, [_on_chart(outline)], (MASK_CLASSES.index(name),))
    return chart
