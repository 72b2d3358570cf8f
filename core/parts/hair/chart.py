"""The chart that the hair is worked out on: the head seen from above, unrolled into a disc.

The crown is in the middle, and hair that falls runs outwards. Each cell is a ray that leaves a
vertical axis: fanned out from the axis's top over the skull, and level below that. A surface is
then a picture of distances along the rays, with no seam and no pole. A place is the x and y of a
cell, with the first cell's centre at 0; x grows to the person's left, and y towards the face.
"""

import cv2
import numpy as np

from ...arrays import Floats, Mask
from ...geometry.mesh import unit

CELLS = 160  # along each side
CELL = 0.0046  # metres that one spans on the skull
MIDDLE = (CELLS - 1) / 2
AXIS_TOP = np.array([0.0, 0.04, -0.01], np.float32)
SKULL_RADIUS = 0.09
EQUATOR = SKULL_RADIUS * np.pi / 2  # metres from the crown to where the rays are level
SQUEEZE = 0.7  # metres: hanging hair needs fewer cells, so the chart shrinks it over this length

PLACES = np.dstack(np.meshgrid(*[np.arange(CELLS, dtype=np.float32)] * 2))
FLAT = (PLACES - MIDDLE) * CELL  # metres from the crown, on the chart
ARC = np.linalg.norm(FLAT, axis=2)
OUTWARDS = unit(FLAT)
AROUND = np.degrees(np.arctan2(abs(FLAT[..., 0]), FLAT[..., 1]))  # 0 at the nose, 180 behind
LEFT = (0.5 + OUTWARDS[..., 0]).clip(0, 1)  # 0 on the right side, easing to 1 on the left
RIM = (MIDDLE - 1) * CELL  # metres from the crown; the chart's corners lie beyond it

_past = (np.minimum(ARC, RIM) - EQUATOR).clip(0)
_tilt = np.minimum(ARC, EQUATOR) / SKULL_RADIUS
ORIGINS = AXIS_TOP - (_past / (1 - _past / SQUEEZE))[..., None] * np.array([0, 1, 0], np.float32)
RAYS = np.dstack(
    [OUTWARDS[..., 0] * np.sin(_tilt), np.cos(_tilt), OUTWARDS[..., 1] * np.sin(_tilt)]
)
_RINGS = (ARC / CELL).astype(np.intp)
_ROW = 1024  # cv2.remap takes maps of at most 32,767 on a side


def points_of(radii: Floats) -> Floats:
    """(CELLS, CELLS) metres along the rays -> (CELLS, CELLS, 3) in the head frame."""
    return (ORIGINS + RAYS * radii[..., None]).astype(np.float32)


def locate(points: Floats) -> tuple[Floats, Floats]:
    """The (..., 2) places of (..., 3) points, and how far along their rays they lie."""
    x, y, z = np.moveaxis(points - AXIS_TOP, -1, 0)
    level, above, below = np.hypot(x, z) + 1e-9, y.clip(0), (-y).clip(0)
    arc = SKULL_RADIUS * np.arctan2(level, above) + below / (1 + below / SQUEEZE)
    places = np.stack([x, z], -1) * (arc / level / CELL)[..., None] + MIDDLE
    return places, np.hypot(level, above)


def read(picture: Floats, places: Floats) -> Floats:
    """A picture of up to four channels at (..., 2) places, with its border continued."""
    count = places.size // 2
    padded = np.zeros((count // _ROW + 1, min(count + 1, _ROW), 2), np.float32)
    padded.reshape(-1, 2)[:count] = places.reshape(-1, 2)
    values = picture.astype(np.float32, copy=False)
    found = cv2.remap(values, padded, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    channels = picture.shape[2:]
    return np.asarray(found).reshape(-1, *channels)[:count].reshape(*places.shape[:-1], *channels)


def blurred(cells: Floats | Mask, metres: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(cells.astype(np.float32), (0, 0), metres / CELL))


def ring_means(cells: Floats, weights: Floats, rings: float) -> Floats:
    """Each cell's weighted mean over its circle round the crown, and over `rings` more or so.

    A circle with no weight takes the nearest one's that has some.
    """
    numbers = np.arange(_RINGS.max() + 1)
    near = np.exp(-abs(numbers[:, None] - numbers) / rings)
    total = near @ np.bincount(_RINGS.ravel(), weights.ravel()) + 1e-300
    sums = [
        near @ np.bincount(_RINGS.ravel(), (channel * weights).ravel()) / total
        for channel in np.moveaxis(np.atleast_3d(cells), -1, 0)
    ]
    return read(np.stack(sums, -1)[None], (ARC / CELL - 0.5)[..., None] * [1, 0]).reshape(
        cells.shape
    )


def slopes(cells: Floats) -> tuple[Floats, Floats]:
    """The change from one cell to the next, along x and along y."""
    along_x, along_y = (
        cv2.Sobel(cells.astype(np.float32), -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1))
    )
    return along_x, along_y


def normals_of(points: Floats) -> Floats:
    along_x, along_y = slopes(points)
    return unit(np.cross(along_y, along_x))


def noise(random: np.random.Generator, metres: float) -> Floats:
    """Smooth random cells with features of about this size, and a deviation of one."""
    cells = blurred(random.standard_normal((CELLS, CELLS), np.float32), metres)
    return cells / cells.std()
