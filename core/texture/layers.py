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
    shown: Floats  # and where it shows it at all, out to the edge of the face
    skin: Floats
    hair: Floats
    grazing: Floats  # 1 where the scalp's colour shows, if too edge-on for its detail

    def sharp(self, size: int, box: Box) -> Pixels:
        """The photo on a part of the atlas itself."""
        return _sample(self.mapping.picture, enlarged(self.places, size, box))


def layer_of(mapping: Mapping, grid: Grid) -> Layer:
    places = grid.spread(mapping.places)
    as_skin, as_eye, skin, hair = cv2.split(_sample(mapping.masks, places))
    seen = mapping.visibility
    stacked = seen.trust, seen.only_skin, seen.only_hair, seen.grazing, seen.jaw_edge
    trust, only_skin, only_hair, grazing, jaw_edge = cv2.split(
        grid.spread(np.column_stack(stacked))
    )
    usable = np.where(grid.skin, as_skin, as_eye) * (1 - only_hair * smoothstep(0.8, 0.5, hair))

    def weight(trusted: Floats, like_skin: Floats) -> Floats:
        rough = usable * trusted * (1 - only_skin * smoothstep(0.85, 0.5, like_skin))
        # Blurring and taking the lesser fades every edge inwards, never onto what is not trusted.
        return np.minimum(rough, smoothstep(0.35, 0.95, cv2.blur(rough, (3, 3))))

    # The masks are blurred, so skin is only sure a little inside its edge.
    sure = weight(smoothstep(0.15, 1.0, trust), cv2.erode(skin, np.ones((5, 5), np.uint8)))
    shown = np.maximum(sure, weight(smoothstep(0.0, 0.4, trust), skin))
    colours = _sample(mapping.small, places).astype(np.float32)
    return Layer(
        mapping, places, colours, sure * (1 - jaw_edge), shown, skin, hair, grazing * as_skin
    )


def _sample(picture: Values, places: Floats) -> Values:
    pixels = places * len(picture) - 0.5
    return cv2.remap(picture, pixels, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
