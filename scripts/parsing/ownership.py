"""Which of the people's pixels in a square are its subject's, and which a bystander's."""

import cv2
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from face_from_photo.core.arrays import Floats, Ints, Mask, Pixels
from face_from_photo.core.vision.faces import SURE_MESH
from face_from_photo.core.vision.masks import grown

from .hints import USUAL_FACE, Hints
from .kinds import Kind
from .photos import SIZE
from .seeds import face_and_under

# A pixel is whose face it is nearest to, along a path whose steps cost one, and this much more
# for each Lab code of change and for each step over the backdrop.
EDGE_COST, BACKDROP_COST = 0.25, 20.0
CORE = 0.2  # of a face's window: the radius within which it surely is that face
LEAST_FACE = 0.006  # of the square: a smaller blob of face is the teacher's mistake
BEYOND_FACE = 0.13  # of the square: face this far beside the subject's landmarks is another's
APART = 0.33  # of the square, between the middles of two faces
TOO_FAR = 110.0  # the cost, without that of changes, beyond which a thing is nobody's
DOUBT = 20.0  # costs that differ by less do not settle it


def ownership(pixels: Pixels, kinds: Ints, hints: Hints) -> Floats:
    """From -1, surely not the subject's, to 1, over a small square picture and its `kinds`."""
    size = len(kinds)
    y, x = (np.indices(kinds.shape) + 0.5) * SIZE / size
    facial = np.isin(kinds, [Kind.FACE, Kind.BEARD, Kind.GLASSES, Kind.DARK_GLASSES])
    own = facial & (np.hypot(x - USUAL_FACE.x, y - USUAL_FACE.y) < CORE * USUAL_FACE.side)
    others = np.zeros_like(own)
    if hints.presence > SURE_MESH:
        face = face_and_under(hints, size)[0]
        own = facial & grown(face, -2)
        beside = y > hints.points[:, 1].min()
        others = grown(grown(facial & beside & ~grown(face, BEYOND_FACE * size), -2), 1)
    if not own.any():
        return np.zeros(kinds.shape, np.float32)
    for other in hints.others:
        # The detector often takes a part of a side view for a second face.
        if np.hypot(other.x - USUAL_FACE.x, other.y - USUAL_FACE.y) > APART * SIZE:
            others |= facial & ~own & (np.hypot(x - other.x, y - other.y) < CORE * other.side)
    others = grown(others, -1) | _other_blobs(grown(facial, -1), own)
    backdrop = kinds == Kind.BACKGROUND
    lead = TOO_FAR - _costs(_steps(0 * pixels, backdrop), own)
    if others.any():
        graph = _steps(pixels, backdrop)
        lead = np.minimum(lead, _costs(graph, others) - _costs(graph, own))
    return np.clip(lead / DOUBT, -1, 1).astype(np.float32)


def _other_blobs(facial: Mask, own: Mask) -> Mask:
    _, blobs, statistics, _ = cv2.connectedComponentsWithStats(facial.astype(np.uint8))
    is_other = statistics[:, cv2.CC_STAT_AREA] > LEAST_FACE * facial.size
    # A hand or a pair of glasses can cut a piece off the subject's own face.
    is_other[[0, *np.unique(blobs[grown(own, len(own) / 16)])]] = False
    return is_other[blobs]


def _steps(pixels: Pixels, backdrop: Mask) -> coo_array:
    lab = cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab).reshape(-1, 3).astype(np.float32)
    numbers = np.arange(backdrop.size).reshape(backdrop.shape)
    start = np.r_[numbers[:-1].ravel(), numbers[:, :-1].ravel()]
    end = np.r_[numbers[1:].ravel(), numbers[:, 1:].ravel()]
    change = np.linalg.norm(lab[start] - lab[end], axis=1)
    off = backdrop.ravel()[start] | backdrop.ravel()[end]
    costs = 1 + EDGE_COST * change * ~off + BACKDROP_COST * off
    return coo_array((costs * 0.5, (start, end)), (backdrop.size,) * 2).tocsr()


def _costs(graph: coo_array, sources: Mask) -> Floats:
    costs = dijkstra(graph, False, np.flatnonzero(sources), min_only=True)
    return costs.reshape(sources.shape)
