"""The record of one image. docs/datasets.md describes each field."""

from typing import Any

import numpy as np

from ...arrays import Floats, Mask
from ...geometry.raster import Fragments
from ..plan.framing import CHIN, above_neck, angles_of_head, bounds, five_points
from ..plan.lighting import Lighting, angles_of
from ..plan.view import View
from ..render.degrade import Degraded
from ..render.gbuffer import OVERSAMPLING, GBuffer

DEPTH_SLACK = 0.004  # metres that a landmark may lie under the surface: lids and lips meet there
LIDS, EYE_CENTRES = slice(36, 48), slice(68, 70)  # among the 68 points and the five after them


def label(view: View, surfaces: GBuffer, degraded: Degraded, match: float | None) -> dict[str, Any]:
    camera, pose = view.camera, angles_of_head(view.camera.rotation)
    (cx, cy), focal = camera.centre, camera.focal
    points = np.vstack([view.landmarks[:68], five_points(view.landmarks)])
    seen = camera.project(points)
    in_camera = points @ camera.rotation.T + camera.translation
    visible = _visible(seen, surfaces.fine, degraded.hidden)
    # An eye's centre lies inside the eyeball, so it is visible when half its lids' points are.
    visible[EYE_CENTRES] = visible[LIDS].reshape(2, 6).sum(1) >= 3
    skull = camera.project(above_neck(view.vertices, view.landmarks))[:, :2]
    record: dict[str, Any] = {
        "person": view.person,
        "view": view.index,
        **{name: round(angle, 3) + 0.0 for name, angle in vars(pose).items()},
        "intrinsics": _listed([[focal, 0, cx], [0, focal, cy], [0, 0, 1]], 4),
        "extrinsics": _listed(np.column_stack([camera.rotation, camera.translation]), 7),
        "box": _box(np.vstack([skull, _piece_box(view, surfaces)]), camera.size),
        "face_box": _box(seen[:68, :2], camera.size),
    }
    for count, which in ((5, slice(68, None)), (68, slice(68))):
        record[f"landmarks_{count}"] = _listed(seen[which, :2], 2)
        record[f"landmarks_{count}_3d"] = _listed(in_camera[which], 5)
        record[f"visible_{count}"] = visible[which].tolist()
    return record | {
        "light": _light(view.lighting),
        "expression": view.expression,
        "shape_keys": {name: round(value, 4) for name, value in view.key_values.items()},
        "degradations": degraded.amounts,
        "match": match,
    }


def _piece_box(view: View, surfaces: GBuffer) -> Floats:
    """(2 or 0, 2) the box of the pieces from the chin up. Hair cards reach beyond their strands."""
    if not view.pieces:
        return np.zeros((0, 2))
    fragments = surfaces.fine
    vertices = surfaces.batch.triangles[:, 0].take(fragments.triangles)
    heights = surfaces.vertices[:, 1].take(vertices)
    own = (vertices >= len(view.vertices)) & (heights >= view.landmarks[CHIN, 1])
    rows, columns = np.divmod(fragments.pixels[own], fragments.size[0])
    corners = [[end(columns), end(rows)] for end in (np.min, np.max) if len(rows)]
    return (np.reshape(corners, (-1, 2)) + 0.5) / OVERSAMPLING


def _visible(seen: Floats, fragments: Fragments, hidden: Mask) -> Mask:
    """In the picture, and no deeper than the surface at one of the four fragments around it."""
    height, width = hidden.shape
    inside = ((seen[:, :2] >= 0) & (seen[:, :2] < (width, height))).all(1) & (seen[:, 2] > 0)
    depth = fragments.image(fragments.depth, np.inf)
    corner = np.floor(seen[:, :2] * (fragments.size[0] / width) - 0.5).astype(int)
    around = corner + np.array([[0, 0], [0, 1], [1, 0], [1, 1]])[:, None]
    x, y = around.clip(0, np.subtract(fragments.size, 1)).T
    column, row = seen[:, :2].clip(0, (width - 1, height - 1)).astype(int).T
    return inside & (seen[:, 2] <= depth[y, x].max(1) + DEPTH_SLACK) & ~hidden[row, column]


def _box(points: Floats, size: tuple[int, int]) -> Any:
    return _listed(np.clip(bounds(points), 0, size).ravel(), 2)


def _light(lighting: Lighting) -> dict[str, Any]:
    lamps = []
    for lamp in lighting.lamps:
        azimuth, elevation, size = _listed([*angles_of(lamp.direction), lamp.size], 2)
        colour = _listed(lamp.colour, 4)
        lamps.append({"azimuth": azimuth, "elevation": elevation, "size": size, "colour": colour})
    return {
        "lamps": lamps,
        "ambient": _listed(lighting.ambient, 4),
        "environment": lighting.environment,
        "rotation": round(lighting.rotation, 2),
        "texture": lighting.texture,
    }


def _listed(values: Any, digits: int) -> Any:
    return (np.asarray(values, float).round(digits) + 0.0).tolist()
