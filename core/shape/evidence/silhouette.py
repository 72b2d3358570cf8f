"""What the person's outline says: cheeks, ears, neck and a bare skull, or a whole profile.

From each point of the head's outline, a ray runs across that outline in the photo. The gap is how
far along the ray the person ends.
"""

from functools import lru_cache

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cdist

from ...arrays import Floats, Ints, Mask
from ...geometry.mesh import SurfacePoints, unit
from ...geometry.surface import depth_map
from ...library.format import Library
from ...library.zones import in_mid_face, zones_of
from ...ramp import Ramp
from ...units import MM
from ...vision.labels import FLESH
from ...vision.sighting import Sighting
from ..estimate import Estimate, Rows, whitened

# The head's own outline is found in a drawing with one pixel to the millimetre.
DRAWING = 400  # pixels across it, which holds a head and its neck
CLEARANCE = 1.5  # mm beyond a point at which that drawing must be empty
SPACING = 2.0  # mm between the points that are used
LEAST_OPENNESS = 0.25  # edges that see less of the sky are inside the mouth, nose or ears

# Along the rays, in mm.
STEP = 0.5  # between samples
MARGIN = 3.5  # either side of the edge, where skin and backdrop are checked for
OVERRUN = 5.0  # past the reach, to leave room for that
SHARPENING_REACH = 2.5  # from the mask's edge, within which the colours' edge is sought
SHARPENING_POWER = 4  # of the change in colour, so that the sharpest change all but wins
COLOUR_SAMPLES = 768  # across the regions' window: the detail at which colours are read
# What the regions' maps must show at that margin.
LEAST_SKIN, LEAST_PICTURED, MOST_PERSON = 0.6, 0.9, 0.3
THINNEST_HAIR = 2.0  # mm between the skull and the hair's outline

# Standard errors in mm. The neck bends and the ears' sliders are few, so they are held loosely.
FACE_NOISE, LOOSE_NOISE = 0.5, 2.0
PROFILE_NOISE = 0.2  # of the face in a side view, whose outline is all that it offers
ON_FACE = 2 * MM  # from the face's outline
OFF_FACE = Ramp(ON_FACE, 20 * MM)  # over which the one noise becomes the other
SHARED_REACH = 15.0  # mm within which points err together
# A gap that is unlike its neighbours' is a lash, a strand or a fold of the backdrop. Its variance
# grows by this many times the square of the difference from those within this many mm.
ODD_DOUBT, NEIGHBOURHOOD = 2.0, 8.0
FAR_GAP = 1.5  # times the reach: a gap of this size has an error as large as itself


def silhouette_rows(estimate: Estimate, photo: int, sighting: Sighting, reach: float) -> list[Rows]:
    """`reach` is how many mm either way the photo's outline is sought."""
    library, pixels_per_mm = estimate.model.library, estimate.poses[photo].scale * MM
    places, out = _outline(estimate, photo)
    if not len(out):
        return []
    seen, jacobian = estimate.linearise(photo, places)
    gap, found, is_skin = _find_edges(sighting, seen[:, :2], out, pixels_per_mm, reach)

    zones = zones_of(library)
    from_face, in_hair = places.on(np.column_stack([zones.from_face, zones.in_short_hair])).T
    # Lips and beards are not skin-coloured, but nothing else is expected in the middle of the face.
    is_skin |= in_mid_face(places.on(library.mean)) & (from_face < ON_FACE)
    # Hair only tells that the skull ends before it does.
    under_hair = ~is_skin & (in_hair > 0) & (gap < THINNEST_HAIR)
    gap -= THINNEST_HAIR * under_hair
    used = found & (is_skin | under_hair)
    if not used.any():
        return []

    least = PROFILE_NOISE if sighting.face.is_turned else FACE_NOISE
    noise = least + (LOOSE_NOISE - least) * OFF_FACE(from_face[used])
    points = places.on(estimate.vertices[photo])[used] / MM
    root = np.linalg.cholesky(_covariance(points, noise, gap[used], reach))
    across = np.einsum("nd,ndu->nu", out[used], jacobian[used, :2]) / pixels_per_mm
    return [whitened(root, across, gap[used])]


def _outline(estimate: Estimate, photo: int) -> tuple[SurfacePoints, Floats]:
    """Places on the head's outline against the backdrop, and the (n, 2) ways out in the photo."""
    library, camera = estimate.model.library, estimate.poses[photo].camera
    vertices, normals = estimate.vertices[photo], estimate.normals[photo]
    # The outline crosses each edge that has one end facing the camera and the other facing away.
    facing = (normals * unit(camera.position - vertices)).sum(1)
    edges = _outer_edges(library)
    edges = edges[facing[edges[:, 0]] * facing[edges[:, 1]] < 0]
    share = facing[edges[:, 0]] / (facing[edges[:, 0]] - facing[edges[:, 1]])
    places = SurfacePoints(edges[:, [0, 1, 1]], np.column_stack([1 - share, share, 0 * share]))

    small = camera.framing(1 / MM, DRAWING)
    seen = small.project(places.on(vertices))[:, :2]
    out = unit(small.project(places.on(vertices) + places.on(normals) * MM)[:, :2] - seen)
    column, row = (seen + CLEARANCE * out).astype(np.intp).clip(0, DRAWING - 1).T
    kept = np.flatnonzero(np.isinf(depth_map(vertices, library.skin, small)[row, column]))
    cells = (seen[kept] // SPACING) @ [1, DRAWING]
    kept = kept[np.unique(cells, return_index=True)[1]]
    return places[kept], out[kept]


def _find_edges(
    sighting: Sighting, starts: Floats, out: Floats, pixels_per_mm: float, reach: float
) -> tuple[Floats, Mask, Mask]:
    """Follow rays from (n, 2) pixels along the ways `out`.

    Gives the mm to the person's nearest edge, whether there is one with backdrop beyond it, and
    whether there is skin just inside it.
    """
    regions = sighting.regions
    steps = np.arange(-reach - OVERRUN, reach + OVERRUN + STEP / 2, STEP)
    rays = starts[:, None] + out[:, None] * steps[:, None] * pixels_per_mm
    inside = regions.at(regions.person, rays) >= 0.5
    ends = inside[:, :-1] & ~inside[:, 1:] & (abs(steps[:-1]) <= reach)
    end = np.where(ends, abs(steps[:-1]), np.inf).argmin(1)
    within, beyond = (
        rays[np.arange(len(end)), (end + way * int(MARGIN / STEP)).clip(0, len(steps) - 1)]
        for way in (-1, 1)
    )
    found = (
        ends.any(1)
        & (regions.at(regions.pictured, beyond) > LEAST_PICTURED)
        & (regions.at(regions.person, beyond) < MOST_PERSON)
    )
    is_skin = regions.at(regions.of(*FLESH), within) > LEAST_SKIN
    return _sharpened(sighting, rays, steps, end), found, is_skin


def _sharpened(sighting: Sighting, rays: Floats, steps: Floats, end: Ints) -> Floats:
    """mm to the sharpest change of colour near the mask's edge, which is only good to a mm."""
    colours = sighting.pyramid.at(rays, sighting.regions.window.side / COLOUR_SAMPLES)
    slopes = gaussian_filter1d(colours.astype(np.float32), 1.0, axis=1, order=1)
    change = np.linalg.norm(slopes, axis=2) + 1e-3
    near = np.exp(-(((steps - steps[end, None]) / SHARPENING_REACH) ** 2))
    weights = (change * near) ** SHARPENING_POWER
    return (weights @ steps) / weights.sum(1)


def _covariance(points: Floats, noise: Floats, gap: Floats, reach: float) -> Floats:
    """(n, n) square mm, of the gaps at these (n, 3) points with this usual noise, all in mm."""
    apart = cdist(points, points)
    shared = np.outer(noise, noise) * np.exp(-((apart / SHARED_REACH) ** 2) / 2)
    odd = gap - np.nanmedian(np.where(apart < NEIGHBOURHOOD, gap, np.nan), axis=1)
    return shared + np.diag(noise**2 + ODD_DOUBT * odd**2 + (gap**2 / (FAR_GAP * reach)) ** 2)


@lru_cache(maxsize=2)
def _outer_edges(library: Library) -> Ints:
    """(edges, 2) the ends of the skin's edges that could lie on an outline, each edge once."""
    pairs = np.column_stack([library.skin.ravel(), np.roll(library.skin, 1, axis=1).ravel()])
    return pairs[(pairs[:, 0] < pairs[:, 1]) & (library.openness[pairs].min(1) > LEAST_OPENNESS)]
