"""What two photos say together: where the shape is right, the same skin falls on the same place.

The head carries both photos into one view that lies halfway between them. Where a patch of one is
then not on its match in the other, the shape or a camera is wrong.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import Floats, Ints
from ...geometry.camera import Camera
from ...geometry.mesh import SurfacePoints, unit
from ...geometry.raster import Fragments, rasterise
from ...geometry.surface import depth_map, in_sight
from ...library.zones import zones_of
from ...units import MM
from ...vision.sighting import Sighting
from ..estimate import Estimate, Rows
from ..pose import PIVOT
from .patches import fine_detail, match_patches

# Photos that are further apart share too little skin, and closer ones show too little depth.
WIDEST_TURN, LEAST_TURN = np.radians(62), np.radians(8)
FEWEST_MATCHES = 10  # fewer could all be chance

# The view between the two photos.
PIXEL, SIZE = 0.6 * MM, 336  # which just holds a face
DISTANCE = 2.0  # metres
AIM = 0.85 * PIVOT  # a little further inside the head, so that a turned face stays in view
FACE_MARGIN = 4 * MM  # beyond the face there is hair, and a neck that bends between photos

# What a photo must show of a place for it to be matched.
DEPTH_MAP, DEPTH_SLACK = 400, 4 * MM  # pixels of a millimetre, and how far behind it is in sight
LEAST_FACING = 0.2  # the cosine to the camera; skin that is seen more obliquely is smeared
LEAST_PERSON = 0.8  # in the regions' map
COLOUR_SAMPLES = 896  # across the regions' window: about one for each PIXEL
DARK_FLOOR = 15  # sRGB codes added before the logarithm, so that noise in the dark stays small
FLATTEST = 0.05  # a patch that a photo shows narrower than this says nothing in that direction


@dataclass(frozen=True, eq=False)
class _Warped:
    """One photo, carried by the head into the view between the two."""

    detail: Floats  # (SIZE, SIZE) its fine contrast
    valid: Floats  # (SIZE, SIZE) 1 where it shows the skin well, else 0
    pixels: Floats  # (SIZE, SIZE, 2) where each place is in the photo

    def from_photo(self, row: Ints, column: Ints) -> Floats:
        """(n, 2, 2) takes a move in the photo to one in this view, at each of these places."""
        across = self.pixels[row, column + 1] - self.pixels[row, column - 1]
        down = self.pixels[row + 1, column] - self.pixels[row - 1, column]
        return np.linalg.pinv(np.stack([across, down], axis=2) / 2, FLATTEST)


def pairs_to_match(estimate: Estimate) -> list[tuple[int, int]]:
    """Each photo with the nearest that is more frontal, where they are apart but overlap."""
    towards = np.array([pose.towards for pose in estimate.poses])
    order, pairs = np.argsort(-towards[:, 2]), []
    for rank, photo in enumerate(order):
        turns = np.arccos((towards[order[:rank]] @ towards[photo]).clip(-1, 1))
        turns[turns < LEAST_TURN] = np.inf
        if turns.min(initial=np.inf) < WIDEST_TURN:
            pairs.append((int(order[turns.argmin()]), int(photo)))
    return pairs


def stereo_rows(
    estimate: Estimate, photos: tuple[int, int], sightings: tuple[Sighting, Sighting]
) -> list[Rows]:
    """Two rows for each patch that is found in both of these photos."""
    skin, zones = estimate.model.library.skin, zones_of(estimate.model.library)
    between = _camera_between(estimate, photos)
    fragments = rasterise(between.project(estimate.vertices[photos[0]]), skin, between.size)
    from_face = fragments.image(fragments.interpolate(zones.from_face[:, None], skin)[:, 0], np.inf)
    one, other = (
        _warp(estimate, photo, sighting, fragments)
        for photo, sighting in zip(photos, sightings, strict=True)
    )
    valid = one.valid * other.valid * (from_face < FACE_MARGIN)
    matches = match_patches(one.detail, other.detail, valid)
    if len(matches.shifts) < FEWEST_MATCHES:
        return []

    at = matches.rows, matches.columns
    index = fragments.image(np.arange(len(fragments.pixels)))[at]
    places = SurfacePoints(skin[fragments.triangles[index]], fragments.weights[index])
    # A shift closes as its place moves in the second photo, or moves back in the first.
    jacobian = np.zeros((len(index), 2, estimate.unknowns))
    for photo, warped, sign in zip(photos, (one, other), (-1, 1), strict=True):
        jacobian += sign * warped.from_photo(*at) @ estimate.linearise(photo, places)[1][:, :2]
    gaps = np.einsum("nij,nj->ni", matches.whitening, matches.shifts)
    return [Rows((matches.whitening @ jacobian).reshape(-1, estimate.unknowns), gaps.ravel())]


def _camera_between(estimate: Estimate, photos: tuple[int, int]) -> Camera:
    both = Rotation.from_matrix([estimate.poses[photo].rotation for photo in photos])
    rotation = both.mean().as_matrix()
    translation = [0, 0, DISTANCE] - rotation @ AIM
    return Camera(rotation, translation, DISTANCE / PIXEL, np.full(2, SIZE / 2), (SIZE, SIZE))


def _warp(estimate: Estimate, photo: int, sighting: Sighting, fragments: Fragments) -> _Warped:
    skin, vertices = estimate.model.library.skin, estimate.vertices[photo]
    camera, regions = estimate.poses[photo].camera, sighting.regions
    small = camera.framing(1 / MM, DEPTH_MAP)
    facing = (estimate.normals[photo] * unit(camera.position - vertices)).sum(1)
    facing *= in_sight(small.project(vertices), depth_map(vertices, skin, small), DEPTH_SLACK)
    by_vertex = np.column_stack([camera.project(vertices)[:, :2], facing])
    by_pixel = fragments.image(fragments.interpolate(by_vertex, skin))
    pixels, facing = by_pixel[..., :2], by_pixel[..., 2]

    places = regions.window.to_window(pixels).astype(np.float32) * len(regions.person) - 0.5
    person = cv2.remap(regions.person, places, None, cv2.INTER_LINEAR)
    shown = (facing > LEAST_FACING) & (person > LEAST_PERSON)
    valid = cv2.erode(shown.astype(np.float32), np.ones((3, 3), np.uint8))
    green = sighting.pyramid.at(pixels, regions.window.side / COLOUR_SAMPLES)[..., 1]
    return _Warped(fine_detail(np.log(green + np.float32(DARK_FLOOR)), valid), valid, pixels)
