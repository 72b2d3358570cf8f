"""A photo as it falls on the atlas's grid."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats, Pixels, Values
from ..ramp import Ramp
from .grid import Box, Grid, enlarged
from .mapping import PhotoMapping

# These read the photo's masks of hair and skin.
NOT_HAIR, NOT_SKIN = Ramp(0.8, 0.5), Ramp(0.85, 0.5)
# These read a vertex's trust: the albedo asks for much, and the lit texture takes all it can get.
WELL_SEEN, SEEN_AT_ALL = Ramp(0.15, 1.0), Ramp(0.0, 0.4)
AMONG_USABLE = Ramp(0.35, 0.95)  # the mean weight of a cell and its eight neighbours


@dataclass(frozen=True, eq=False)
class Layer:
    """Maps over the grid. Colours are sRGB codes from 0 to 255; light is a gain on those too."""

    mapping: PhotoMapping
    places: Floats  # (n, n, 2) in the mapping's picture
    colours: Floats  # (n, n, 3)
    weight: Floats  # 1 where the photo shows this spot well
    shown: Floats  # and where it shows it at all, out to the edge of the face
    skin: Floats  # 1 where its pixel is like skin
    hair: Floats
    grazing: Floats  # 1 where the scalp's colour shows, though maybe too edge-on for its detail

    def texels(self, size: int, box: Box) -> Pixels:
        """The photo at full sharpness, on a box of an atlas of this size."""
        return _sample(self.mapping.picture, enlarged(self.places, size, box))


def layer_of(mapping: PhotoMapping, grid: Grid) -> Layer:
    places, seen = grid.spread(mapping.places), mapping.visibility
    for_skin, for_eyes, skin, hair = cv2.split(_sample(mapping.masks, places))
    stacked = [seen.trust, seen.only_skin, seen.only_hair, seen.grazing, seen.jaw_edge]
    trust, only_skin, only_hair, grazing, jaw_edge = cv2.split(
        grid.spread(np.column_stack(stacked))
    )
    usable = np.where(grid.skin, for_skin, for_eyes) * (1 - only_hair * NOT_HAIR(hair))

    def weight(trusted: Floats, like_skin: Floats) -> Floats:
        hard = usable * trusted * (1 - only_skin * NOT_SKIN(like_skin))
        # Blurring and taking the lesser fades every edge inwards, never onto what is not trusted.
        return np.minimum(hard, AMONG_USABLE(cv2.blur(hard, (3, 3))))

    # The masks are blurred, so skin is only sure a little inside its edge.
    sure = weight(WELL_SEEN(trust), cv2.erode(skin, np.ones((5, 5), np.uint8)))
    return Layer(
        mapping=mapping,
        places=places,
        colours=_sample(mapping.small, places).astype(np.float32),
        weight=sure * (1 - jaw_edge),
        shown=np.maximum(sure, weight(SEEN_AT_ALL(trust), skin)),
        skin=skin,
        hair=hair,
        grazing=grazing * for_skin,
    )


def _sample(picture: Values, places: Floats) -> Values:
    pixels = places * len(picture) - 0.5
    return cv2.remap(picture, pixels, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
