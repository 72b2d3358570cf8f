"""A photo as it falls on the atlas's grid."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats, Pixels, Values
from ..ramp import Ramp
from .grid import Box, Grid, enlarged
from .mapping import PhotoMapping
from .strands import find_strands

# These read a vertex's trust: the albedo asks for much, and the lit texture takes all it can get.
WELL_SEEN, SEEN_AT_ALL = Ramp(0.15, 1.0), Ramp(0.0, 0.15)
AMONG_USABLE = Ramp(0.35, 0.95)  # the mean weight of a cell and its eight neighbours
AMONG_WISPS = Ramp(0.5, 1.0)  # the photo's mask of shade, which tells how near the hair is
OTHER_PART = Ramp(0.15, 0.5)  # the parser's share of a part that the mesh does not have there


@dataclass(frozen=True, eq=False)
class Layer:
    """Maps over the grid. Colours are sRGB codes from 0 to 255; light is a gain on those too."""

    mapping: PhotoMapping
    places: Floats  # (n, n, 2) in the mapping's picture
    colours: Floats  # (n, n, 3)
    weight: Floats  # 1 where the photo shows this spot well
    shown: Floats  # and where it shows it at all, out to the edge of the face
    oblique: Floats  # 1 where it shows it from so far aside that rim light and sheen colour it
    # These are the photo's masks.
    shaded: Floats
    skin: Floats
    growth: Floats
    features: Floats

    def texels(self, size: int, box: Box) -> Pixels:
        """The photo at full sharpness, on a box of an atlas of this size."""
        return _sample(self.mapping.picture, enlarged(self.places, size, box))


def layer_of(mapping: PhotoMapping, grid: Grid) -> Layer:
    places, seen = grid.spread(mapping.places), mapping.visibility
    pixels = cv2.convertMaps(places * len(mapping.small) - 0.5, None, cv2.CV_16SC2)
    masks = mapping.masks.each(lambda mask: cv2.remap(mask, *pixels, cv2.INTER_LINEAR))
    stacked = [seen.trust, seen.oblique, seen.ear, seen.hairline, seen.under_strands, seen.jaw_edge]
    trust, oblique, ear, hairline, under_strands, jaw_edge = cv2.split(
        grid.spread(np.column_stack(stacked)).clip(0, 1)
    )
    usable = np.where(grid.skin, masks.for_skin, masks.for_eyes)
    other_part = OTHER_PART(abs(masks.ears - ear))
    colours = _sample(mapping.small, places).clip(1).astype(np.float32)  # no gain lifts a 0
    under_strands *= (1 - masks.growth) * (trust > 0)
    usable *= 1 - find_strands(colours, under_strands, masks.shaded, grid.pitch)

    def weight(trusted: Floats) -> Floats:
        hard = np.maximum(usable * trusted, 0)
        # Blurring and taking the lesser fades every edge inwards, never onto what is not trusted.
        return np.minimum(hard, AMONG_USABLE(cv2.blur(hard, (3, 3))))

    sure = weight(WELL_SEEN(trust) * (1 - other_part)) * (1 - hairline * AMONG_WISPS(masks.shaded))
    sure *= 1 - jaw_edge * (1 - masks.growth)  # a beard has no edge at the jaw
    return Layer(
        mapping=mapping,
        places=places,
        colours=colours,
        weight=sure.clip(0),  # rounding can leave it just below
        shown=weight(SEEN_AT_ALL(trust) * (1 - other_part * ear)),
        oblique=np.maximum(oblique, masks.neck),
        shaded=masks.shaded,
        skin=masks.skin,
        growth=masks.growth,
        features=masks.features,
    )


def _sample(picture: Values, places: Floats) -> Values:
    pixels = places * len(picture) - 0.5
    return cv2.remap(picture, pixels, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
