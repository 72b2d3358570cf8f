"""The fill on the atlas: its colours, times the person's own detail at the atlas's full size."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from ..arrays import Floats, Pixels
from ..library.format import Library
from ..library.zones import zones_of
from .average_face import chart_of, load_average_face
from .detail import BEARD, SKIN, STUBBLE, quilt, tile_places, with_blurs
from .filling import Fill
from .grid import Box, Grid, boxes_over, enlarged
from .logarithms import from_log, grey_of
from .mapping import PhotoMapping
from .sketch import sketch_of

UNIT = 128  # the code of a detail that changes nothing
STEP = 1 / 256  # of a logarithm, in the 8-bit pictures that detail is read from
USUAL_BROW = 0.3  # how much darker than the skin it is, at which its hairs have their full contrast
FAINTEST, STRONGEST = 0.08, 2.5  # times a tile's own strength
CHIN = 0.6  # a beard goes on from the jaw's sides, so the chin is asked for its detail only next
EAR_DETAIL = 0.5  # ears are smoother than cheeks

# Skin is mottled, in brightness and in how much blood shows. Each kind is a size in metres and
# the logarithms of its gains at one standard deviation.
MOTTLES = (
    (0.003, (0.005, 0.011, 0.011)),
    (0.005, (0.005, 0.005, 0.006)),
    (0.012, (0.002, 0.01, 0.009)),
    (0.025, (0.006, 0.008, 0.010)),
)
WAVES = 24  # that are summed to make one kind


@dataclass(frozen=True, eq=False)
class PaintedFill:
    colours: Floats  # (n, n, 3) sRGB codes
    detail: Pixels  # (size, size) a gain, where the code UNIT is 1

    def times(self, gain: Floats) -> Pixels:
        """The whole atlas, times the (n, n, 3) gain."""
        size, small = len(self.detail), cv2.convertScaleAbs(self.colours * gain)
        atlas = np.empty((size, size, 3), np.uint8)
        for box in boxes_over(np.ones(gain.shape[:2], bool), size):
            detail = cv2.cvtColor(self.detail[box], cv2.COLOR_GRAY2RGB)
            cv2.multiply(enlarged(small, size, box), detail, atlas[box], scale=1 / UNIT)
        return atlas


def paint_fill(
    fill: Fill,
    mouth: Floats,
    from_photos: Floats,
    mapping: PhotoMapping,
    grid: Grid,
    library: Library,
    size: int,
) -> PaintedFill:
    """`mouth` holds the (vertices, 3) colours of what is not skin.

    `from_photos` is the (n, n) share that the photos will have in the atlas.
    """
    zones, masks = zones_of(library), mapping.masks
    skin, colours = grid.spread(zones.skin), from_log(fill.colours + _mottles(library, grid))
    colours = cv2.blendLinear(colours, grid.spread(mouth), skin, 1 - skin)

    # Two details that are cross-faded weaken each other, which would show as a smooth band.
    boost = np.sqrt((1 + from_photos) / (1.001 - from_photos)) * (from_photos < 0.99)
    beard, stubble = fill.beard.share, fill.stubble.share
    bare = (1 - beard - stubble).clip(0) * zones.skin * (1 - EAR_DETAIL * library.ears)
    detail, (whole, fractions) = (
        np.full((size, size), UNIT, np.uint8),
        tile_places(library, grid, size),
    )
    for share, mask, zone, grain in (
        (bare, masks.skin, zones.plain_face * (1 - zones.creases), SKIN),
        (
            beard,
            1 - masks.features,
            beard * zones.beard * (CHIN + (1 - CHIN) * zones.beside_chin),
            BEARD,
        ),
        (stubble, 1 - masks.features, stubble, STUBBLE),
    ):
        if share.any():
            tile = with_blurs(quilt(mapping, mask * masks.for_skin, zone, grain))
            strength = np.sqrt(grid.spread(share)) * boost
            _add_detail(detail, tile, lambda box: (whole[box], fractions[box]), strength)

    chart = chart_of(library, grid, load_average_face())
    sketch = sketch_of(chart.average)
    places = cv2.transform(chart.places, np.diag(sketch.shape[::-1]).astype(np.float32))
    brows, others = cv2.split(grid.spread(np.column_stack([zones.brows, zones.lids_and_lips])))
    strength = np.maximum(brows * grey_of(fill.face) / -USUAL_BROW, others) * (from_photos < 0.99)
    _add_detail(detail, sketch, lambda box: (enlarged(places, size, box), None), strength)
    return PaintedFill(colours, detail)


def _add_detail(
    detail: Pixels, picture: Floats, places: Callable[[Box], tuple[Any, Any]], strength: Floats
) -> None:
    """In place, from a picture of logarithms. `places` gives the two maps of `cv2.remap`."""
    size, scale = len(detail), UNIT * STEP * STRONGEST / 255
    picture = cv2.convertScaleAbs((picture / STEP + 128).clip(0))
    codes = cv2.convertScaleAbs(strength, alpha=255 / STRONGEST)
    for box in boxes_over(strength > FAINTEST, size):
        signed = (cv2.remap(picture, *places(box), cv2.INTER_LINEAR) ^ 128).view(np.int8)
        change = cv2.multiply(signed, enlarged(codes, size, box), scale=scale, dtype=cv2.CV_8S)
        detail[box] = cv2.add(detail[box], change, dtype=cv2.CV_8U)


@lru_cache(maxsize=2)
def _mottles(library: Library, grid: Grid) -> Floats:
    """(n, n, 3) logarithms. They are waves through space, and so run on across UV seams."""
    random, places = np.random.default_rng(0), grid.spread(library.mean)[::2, ::2].reshape(-1, 3)
    total = np.zeros_like(places)
    for size, gains in MOTTLES:
        rates = random.standard_normal((3, WAVES), np.float32) * np.float32(2 / size)
        waves = np.sin(places @ rates + random.uniform(0, 2 * np.pi, WAVES).astype(np.float32))
        total += np.outer(waves @ np.ones(WAVES, np.float32), gains) * np.sqrt(2 / WAVES)
    return enlarged(total.reshape(grid.size // 2, -1, 3), grid.size)
