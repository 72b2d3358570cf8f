"""What the person's outline says: cheeks, ears, neck and a bare skull, or a whole profile."""

from functools import lru_cache

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cdist

from ...arrays import Floats, Ints
from ...geometry.alignment import smoothstep
from ...geometry.mesh import SurfacePoints, unit
from ...geometry.surface import depth_map
from ...library.format import Library
from ...library.zones import zones_of
from ...vision.sighting import Sighting
from ..estimate import Estimate, Rows, whitened

MM = 1e-3
SPACING = 2.0  # mm between the points that are used
STEP = 0.5  # mm between samples across the outline
# Standard errors in mm. The neck bends and the ears' sliders are few, so they are held loosely.
FACE_NOISE, LOOSE_NOISE, SHARED_SIZE = 0.5, 2.0, 15.0
PROFILE_NOISE = 0.2  # of the face in a side view, whose outline is all that it offers
THINNEST_HAIR = 2.0  # mm between the skull and the hair's outline


def silhouette_rows(estimate: Estimate, photo: int, sighting: Sighting, reach: float) -> list[Rows]:
    """`reach` is how many mm either way the photo's outline is sought."""
    zones, regions, pose = zones_of(estimate.model.library), sighting.regions, estimate.poses[photo]
    places, out = _outline(estimate, photo)
    if not len(out):
        return []
    seen, jacobian = estimate.linearise(photo, places)
    steps = np.arange(-reach - 5, reach + 5 + STEP / 2, STEP)
    rays = seen[:, None, :2] + out[:, None] * steps[:, None] * (pose.scale * MM)
    person = regions.at(regions.person, rays)
    ends = (person[:, :-1] >= 0.5) & (person[:, 1:] < 0.5) & (abs(steps[:-1]) <= reach)
    end = np.where(ends, abs(steps[:-1]), np.inf).argmin(1)
    gap = _sharpened(sighting, rays, steps, end)

    row, margin = np.arange(len(end)), int(3.5 / STEP)
    within, beyond = (
        rays[row, (end - margin).clip(0)],
        rays[row, (end + margin).clip(0, len(steps) - 1)],
    )
    found = (
        ends.any(1)
        & (regions.at(regions.pictured, beyond) > 0.9)
        & (regions.at(regions.person, beyond) < 0.3)
    )
    from_face, in_hair = places.on(np.column_stack([zones.from_face, zones.in_short_hair])).T
    is_skin = regions.at(regions.skin, within) > 0.6
    # Lips and beards are not skin-coloured, but nothing else is expected in the middle of the face.
    x, y, _ = places.on(estimate.model.library.mean).T
    is_skin |= (abs(x) < 0.03) & (y < 0.02) & (from_face < 0.002)
    # Hair only tells that the skull ends before it does.
    under_hair = ~is_skin & (in_hair > 0) & (gap < THINNEST_HAIR)
    gap -= THINNEST_HAIR * under_hair
    used = found & (is_skin | under_hair)
    if not used.any():
        return []
    least = PROFILE_NOISE if sighting.face.guessed else FACE_NOISE
    noise = (least + (LOOSE_NOISE - least) * smoothstep(0.002, 0.02, from_face))[used]
    points = places.on(estimate.vertices[photo])[used] / MM
    shared = np.outer(noise, noise) * np.exp(
        -cdist(points, points, "sqeuclidean") / (2 * SHARED_SIZE**2)
    )
    # A gap that is unlike its neighbours' is a lash, a strand or a fold of the backdrop.
    near = cdist(points, points) < 8
    odd = gap[used] - np.nanmedian(np.where(near, gap[used], np.nan), axis=1)
    own = noise**2 + 2 * odd**2 + (gap[used] ** 2 / (1.5 * reach)) ** 2
    across = np.einsum("nd,ndu->nu", out[used], jacobian[used, :2]) / (pose.scale * MM)
    return [whitened(np.linalg.cholesky(shared + np.diag(own)), across, gap[used])]


def _outline(estimate: Estimate, photo: int) -> tuple[SurfacePoints, Floats]:
    """Places on the head's outline against the backdrop, and the (n, 2) ways out in the photo."""
    library, pose = estimate.model.library, estimate.poses[photo]
    vertices, normals, camera = estimate.vertices[photo], estimate.normals[photo], pose.camera
    facing = (normals * unit(camera.position - vertices)).sum(1)
    edges = _edges(library)
    edges = edges[facing[edges[:, 0]] * facing[edges[:, 1]] < 0]
    share = facing[edges[:, 0]] / (facing[edges[:, 0]] - facing[edges[:, 1]])
    places = SurfacePoints(edges[:, [0, 1, 1]], np.column_stack([1 - share, share, 0 * share]))
    small = camera.framing(1 / MM, 400)
    seen = small.project(places.on(vertices))[:, :2]
    out = unit(small.project(places.on(vertices) + places.on(normals) * MM)[:, :2] - seen)
    column, row = (seen + 1.5 * out).astype(np.intp).clip(0, 399).T
    kept = np.flatnonzero(np.isinf(depth_map(vertices, library.skin, small)[row, column]))
    kept = kept[np.unique((seen[kept] // SPACING) @ [1, 1000], return_index=True)[1]]
    return places[kept], out[kept]


def _sharpened(sighting: Sighting, rays: Floats, steps: Floats, end: Ints) -> Floats:
    """mm to the sharpest change of colour near the mask's edge, which is only good to a mm."""
    colours = sighting.pyramid.at(rays, sighting.regions.window.side / 768).astype(np.float32)
    change = np.linalg.norm(gaussian_filter1d(colours, 1.0, axis=1, order=1), axis=2) + 1e-3
    weights = (change * np.exp(-(((steps - steps[end, None]) / 2.5) ** 2))) ** 4
    return (weights @ steps) / weights.sum(1)


@lru_cache(maxsize=2)
def _edges(library: Library) -> Ints:
    pairs = np.column_stack([library.skin.ravel(), np.roll(library.skin, 1, axis=1).ravel()])
    return pairs[(pairs[:, 0] < pairs[:, 1]) & (library.openness[pairs].min(1) > 0.25)]
