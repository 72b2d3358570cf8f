"""A photo as it falls on the atlas's grid."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats, Pixels, Values
from ..geometry.alignment import smoothstep
from .grid import Box, Grid, enlarged
from .mapping import Mapping


@dataclass(frozen=True, eq=False)
class Layer:
    """Maps over the grid. Colours are sRGB codes from 0 to 255, where light is a plain gain."""

    mapping: Mapping
    places: Floats  # (n, n, 2)
    colours: Floats  # (n, n, 3)
    weight: Floats  # 1 where the photo shows this spot well
    shown: Floats  # the same, out to the very edge of the jaw
    skin: Floats
    hair: Floats
    glimpse: Floats  # 1 where the scalp's colour shows, if too edge-on for its detail

    def sharp(self, size: int, box: Box) -> Pixels:
        """The photo on a part of the atlas itself."""
        return _sample(self.mapping.picture, enlarged(self.places, size, box))


def layer_of(mapping: Mapping, grid: Grid) -> Layer:
    places = grid.spread(mapping.places)
    as_skin, as_eye, skin, hair = cv2.split(_sample(mapping.masks, places))
    seen = mapping.visibility
    stacked = seen.trust, seen.only_skin, seen.only_hair, seen.glimpse, seen.jaw_edge
    trust, only_skin, only_hair, glimpse, jaw_edge = cv2.split(
        grid.spread(np.column_stack(stacked))
    )
    weight = np.where(grid.skin, as_skin, as_eye) * smoothstep(0.15, 1.0, trust)
    # The masks are blurred, so skin only counts as such a little inside its edge.
    surely_skin = cv2.erode(skin, np.ones((5, 5), np.uint8))
    weight *= 1 - only_skin * smoothstep(0.85, 0.5, surely_skin)
    weight *= 1 - only_hair * smoothstep(0.8, 0.5, hair)
    # Blurring and taking the lesser fades every edge inwards, never out onto what is not trusted.
    weight = np.minimum(weight, smoothstep(0.35, 0.95, cv2.blur(weight, (3, 3))))
    return Layer(
        mapping,
        places,
        _sample(mapping.small, places).astype(np.float32),
        weight * (1 - jaw_edge),
        weight,
        skin,
        hair,
        glimpse * as_skin,
    )


def _sample(picture: Values, places: Floats) -> Values:
    pixels = places * len(picture) - 0.5
    return cv2.remap(picture, pixels, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
