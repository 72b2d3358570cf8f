"""A photo's face, unrolled so that the same skin lies at the same place in every view."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from scipy.ndimage import map_coordinates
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
# A side view is matched to the usual one in a cut of this size, centred this far forward.
SIDE_SIZE, SIDE_PIXEL, SIDE_CENTRE = 128, 1.7 * MM, 70 * MM
SHADING, SURROUND = 8, 16  # pixels of that cut: coarser changes are light, and set the contrast
SIDE_ZOOMS = np.exp(np.linspace(-0.18, 0.3, 9))  # an outline alone can put the size this far out
SIDE_REACH = 16  # pixels that a side view may be shifted
FLOW_PATCH, FLOW_STRIDE, FLOW_BLUR = 16, 4, 4  # pixels; a smooth flow keeps the features' shapes


@dataclass(frozen=True, eq=False)
class UsualFace:
    landmarks: Floats  # (468, 3) symmetric, in the head frame
    side_view: Pixels  # (SIDE_SIZE, SIDE_SIZE) the mean of many `side_picture`s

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

    @cached_property
    def from_side(self) -> Floats:
        """(468, 2) the landmarks' pixels in `side_view`, which faces right."""
        _, y, z = self.landmarks.T
        return np.column_stack([z - SIDE_CENTRE, -y]) / SIDE_PIXEL + SIDE_SIZE / 2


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
    if sighting.face.guessed:
        sighting = resized_side(sighting, cut_head(sighting, usual), usual)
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
    face, spacing = sighting.face, head.window.side / HEAD_SIDE * MAP_PIXEL
    points = _side_points(sighting, head, usual) if face.guessed else face.points[: lm.MESH_COUNT]
    places = (usual.unrolling @ points[:, :2]).reshape(MAP_SIZE, MAP_SIZE, 2)
    shown = usual.on_face & (head.at(head.inside, places) > 0.5)
    pixels = sighting.pyramid.at(places, spacing).astype(np.float32)
    # Skin that faces the camera covers as much of the photo as of the map.
    down, across = np.gradient(cv2.GaussianBlur(places / spacing, (0, 0), 3), axis=(0, 1))
    area = across[..., 0] * down[..., 1] - across[..., 1] * down[..., 0]
    filled = np.where(shown[..., None], pixels, spread(pixels, shown))
    return FaceMap(filled.clip(0, 255).astype(np.uint8), area * grown(shown, -RIM))


def resized_side(sighting: Sighting, head: HeadCut, usual: UsualFace) -> Sighting:
    """A side view with its landmarks scaled and shifted to where it is most like the usual one."""
    middle = usual.side_view[SIDE_REACH:-SIDE_REACH, SIDE_REACH:-SIDE_REACH]
    matches = np.array(
        [
            cv2.matchTemplate(
                side_picture(sighting, head, usual, zoom), middle, cv2.TM_CCOEFF_NORMED
            )
            for zoom in SIDE_ZOOMS
        ]
    )
    best, down, across = np.unravel_index(matches.argmax(), matches.shape)
    to_photo, zoom = _side_to_photo(sighting, usual), SIDE_ZOOMS[best]
    centre = np.r_[np.full(2, SIDE_SIZE / 2) @ to_photo[:2] + to_photo[2], 0]
    shift = np.r_[(np.array([across, down]) - SIDE_REACH) @ to_photo[:2], 0]
    points = centre + (sighting.face.points - centre + shift) * zoom
    return replace(sighting, face=replace(sighting.face, points=points))


def side_picture(sighting: Sighting, head: HeadCut, usual: UsualFace, zoom: float = 1) -> Pixels:
    """A side view as `usual.side_view` has it: grey, evenly lit, and before a white backdrop."""
    to_photo = _side_to_photo(sighting, usual)
    wider = (_centres(SIDE_SIZE) - SIDE_SIZE / 2) * zoom + SIDE_SIZE / 2
    places = wider @ to_photo[:2] + to_photo[2]
    cut = sighting.pyramid.at(places, zoom * float(np.linalg.norm(to_photo[0])))
    person = head.at(head.person * head.pictured, places) + 1e-3

    def around(values: Floats, reach: float) -> Floats:
        weights = cv2.GaussianBlur(person, (0, 0), reach)
        return cv2.GaussianBlur(values * person, (0, 0), reach) / weights

    light = np.log(cv2.cvtColor(cut, cv2.COLOR_RGB2GRAY).astype(np.float32) + 10)
    light -= around(light, SHADING)
    contrast = np.tanh(light / np.sqrt(around(light**2, SURROUND) + 0.01) / 2)
    return ((128 + 80 * contrast) * person + 228 * (1 - person)).clip(0, 255).astype(np.uint8)


def side_flow(picture: Pixels, usual: Pixels) -> Floats:
    """(SIDE_SIZE, SIDE_SIZE, 2) how far each pixel of the usual side view has moved in this one."""
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    solver.setFinestScale(0)
    solver.setPatchSize(FLOW_PATCH)
    solver.setPatchStride(FLOW_STRIDE)
    return cv2.GaussianBlur(solver.calc(usual, picture, None), (0, 0), FLOW_BLUR)


def _side_points(sighting: Sighting, head: HeadCut, usual: UsualFace) -> Floats:
    """A side view's guessed landmarks follow only its outline. These lie on its eye and mouth."""
    flow = side_flow(side_picture(sighting, head, usual), usual.side_view)
    rows_and_columns = usual.from_side.T[::-1] - 0.5
    moves = [map_coordinates(part, rows_and_columns, order=1) for part in flow.transpose(2, 0, 1)]
    to_photo = _side_to_photo(sighting, usual)
    return (usual.from_side + np.transpose(moves)) @ to_photo[:2] + to_photo[2]


def _side_to_photo(sighting: Sighting, usual: UsualFace) -> Floats:
    """(3, 2) the affine map from the usual side view. It mirrors a face that looks left."""
    source = np.column_stack([usual.from_side, np.ones(lm.MESH_COUNT)])
    return np.linalg.lstsq(source, sighting.face.points[: lm.MESH_COUNT, :2], rcond=None)[0]


def _centres(size: int) -> Floats:
    """(size, size, 2) x and y of each pixel's centre."""
    return np.indices((size, size)).T + 0.5
