"""A photo as it falls on the atlas's grid."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats, Pixels, Values
from ..geometry.alignment import smoothstep
from .grid import Grid, enlarged
from .mapping import Mapping


@dataclass(frozen=True, eq=False)
class Layer:
    """Maps over the grid. Colours are sRGB codes from 0 to 255, where light is a plain gain."""

    mapping: Mapping
    places: Floats  # (n, n, 2)
    colours: Floats  # (n, n, 3)
    weight: Floats  # 1 where the photo shows this spot well
    skin: Floats
    hair: Floats
    glimpse: Floats  # 1 where the scalp's colour shows, if too edge-on for its detail

    def sharp(self, size: int) -> Pixels:
        """The photo on the atlas itself."""
        return _sample(self.mapping.picture, self.places, size)


def layer_of(mapping: Mapping, grid: Grid) -> Layer:
    places = grid.spread(mapping.places)
    as_skin, as_eye, skin, hair = cv2.split(_sample(mapping.masks, places, grid.size))
    trust, only_skin, only_hair, glimpse = cv2.split(
        grid.spread(np.column_stack([mapping.trust, mapping.needs]))
    )
    weight = np.where(grid.skin, as_skin, as_eye) * smoothstep(0.15, 1.0, trust)
    weight *= (1 - only_skin * smoothstep(0.85, 0.5, skin)) * (
        1 - only_hair * smoothstep(0.8, 0.5, hair)
    )
    # Blurring and taking the lesser fades every edge inwards, never out onto what is not trusted.
    weight = np.minimum(weight, smoothstep(0.35, 0.95, cv2.blur(weight, (3, 3))))
    side = max(2, min(len(mapping.picture), grid.size * 3 // 4))
    small = cv2.resize(mapping.picture, (side, side), interpolation=cv2.INTER_AREA)
    return Layer(
        mapping,
        places,
        _sample(small, places, grid.size).astype(np.float32),
        weight,
        skin,
        hair,
        glimpse * as_skin,
    )


def _sample(picture: Values, places: Floats, size: int) -> Values:
    pixels = enlarged(places * len(picture) - 0.5, size)
    return cv2.remap(picture, pixels, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
