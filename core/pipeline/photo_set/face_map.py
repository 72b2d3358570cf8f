"""A photo's face, unrolled so that the same skin lies at the same place in every view."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import Delaunay

from ...arrays import Floats, Mask, Pixels
from ...geometry.alignment import align
from ...units import MM
from ...vision import landmarks as lm
from ...vision.masks import grown, spread
from ...vision.person import person_within
from ...vision.sighting import Sighting
from ...vision.windows import Window

# The map is a cylinder round the head, with the face's midline down its middle.
MAP_SIZE, MAP_PIXEL = 256, 0.8 * MM
RADIUS, AXIS_DEPTH, MAP_TOP = 85 * MM, -10 * MM, 85 * MM  # in the head frame
HEAD_SIZE, HEAD_SIDE = 256, 420 * MM  # of the cut that holds the whole head and some backdrop
SURELY_PERSON, RIM = 0.8, 2  # the person's mask is trusted over this, and this many pixels in


@dataclass(frozen=True, eq=False)
class UsualFace:
    landmarks: Floats  # (468, 3) symmetric, in the head frame

    @cached_property
    def unrolling(self) -> csr_array:
        """(pixels of the map, 468) each pixel as a mix of landmarks. Rows off the face are zero."""
        x, y, z = self.landmarks.T
        places = np.column_stack([RADIUS * np.arctan2(x, z - AXIS_DEPTH), MAP_TOP - y]) / MAP_PIXEL
        mesh = Delaunay(places + np.array([MAP_SIZE / 2, 0]))
        pixels = _centres(MAP_SIZE).reshape(-1, 2)
        found = mesh.find_simplex(pixels)
        frames = mesh.transform[found]
        two = np.einsum("nij,nj->ni", frames[:, :2], pixels - frames[:, 2])
        weights = np.column_stack([two, 1 - two.sum(1)]) * (found >= 0)[:, None]
        starts = np.arange(0, weights.size + 1, 3)
        shape = len(pixels), lm.MESH_COUNT
        return csr_array((weights.ravel(), mesh.simplices[found].ravel(), starts), shape)

    @cached_property
    def on_face(self) -> Mask:
        return self.unrolling.sum(1).reshape(MAP_SIZE, MAP_SIZE) > 0


@dataclass(frozen=True, eq=False)
class HeadCut:
    """The whole head, upright and at a fixed scale, round the head frame's origin."""

    window: Window
    pixels: Pixels  # (HEAD_SIZE, HEAD_SIZE, 3)
    person: Floats  # from 0 to 1
    pictured: Mask  # inside the photo
    yaw: float  # degrees, positive where the person's left side shows

    @cached_property
    def inside(self) -> Mask:
        """The person, with no backdrop mixed in."""
        return grown((self.person > SURELY_PERSON) & self.pictured, -RIM)

    def at(self, region: Floats | Mask, places: Floats) -> Floats:
        """A map over the cut, at (m, n, 2) pixels of the photo."""
        within = (self.window.to_window(places) * HEAD_SIZE - 0.5).astype(np.float32)
        return cv2.remap(region.astype(np.float32), within, None, cv2.INTER_LINEAR)


@dataclass(frozen=True, eq=False)
class FaceMap:
    pixels: Pixels  # (MAP_SIZE, MAP_SIZE, 3), filled in smoothly where the person does not show
    facing: Floats  # 1 where the skin faces the camera, and 0 or less where it is hidden


def map_head(sighting: Sighting, usual: UsualFace) -> tuple[HeadCut, FaceMap]:
    head = cut_head(sighting, usual)
    return head, _unroll(sighting, head, usual)


def cut_head(sighting: Sighting, usual: UsualFace) -> HeadCut:
    placed = align(usual.landmarks, sighting.face.points[: lm.MESH_COUNT])
    (x, y, _), up, towards = placed.shift, placed.rotation[:, 1], -placed.rotation[2]
    window = Window(x, y, HEAD_SIDE * placed.scale, float(np.arctan2(up[0], -up[1])))
    pixels = sighting.pyramid.cut(window, HEAD_SIZE)
    pictured = window.pictured(sighting.photo.pixels.shape[1::-1], HEAD_SIZE)
    yaw = float(np.degrees(np.arctan2(towards[0], towards[2])))
    return HeadCut(window, pixels, person_within(pixels, pictured), pictured, yaw)


def _unroll(sighting: Sighting, head: HeadCut, usual: UsualFace) -> FaceMap:
    points, spacing = (
        sighting.face.points[: lm.MESH_COUNT],
        head.window.side / HEAD_SIDE * MAP_PIXEL,
    )
    places = (usual.unrolling @ points[:, :2]).reshape(MAP_SIZE, MAP_SIZE, 2)
    shown = usual.on_face & (head.at(head.inside, places) > 0.5)
    pixels = sighting.pyramid.at(places, spacing).astype(np.float32)
    # Skin that faces the camera covers as much of the photo as of the map.
    down, across = np.gradient(cv2.GaussianBlur(places / spacing, (0, 0), 3), axis=(0, 1))
    area = across[..., 0] * down[..., 1] - across[..., 1] * down[..., 0]
    filled = np.where(shown[..., None], pixels, spread(pixels, shown))
    return FaceMap(filled.clip(0, 255).astype(np.uint8), area * grown(shown, -RIM))


def _centres(size: int) -> Floats:
    """(size, size, 2) x and y of each pixel's centre."""
    return np.indices((size, size)).T + 0.5
