"""What a surface is made of. Blender's shader, the exporters and both engines all read this.

Light to import, because the panel asks on every redraw.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import TYPE_CHECKING

from .errors import InputError

if TYPE_CHECKING:
    from .arrays import Pixels

ALBEDO, LIT, PHOTO, ALPHA = "albedo", "lit", "photo", "alpha"
ATLAS_UV, PHOTO_UV = "Atlas", "Photo"
TEXTURES = ("atlas", "photo")


@dataclass(frozen=True)
class MapKind:
    label: str  # of its node and its image in Blender. Saved heads are read by it
    uv_map: str


# A part's material may have any of these, each (height, width, 3) sRGB. The skin's has them all.
# It may also have ALPHA, on the atlas's UVs: (height, width), from 0 for a hole to 255 where solid.
# In files and in Blender that is the fourth channel of the albedo.
MAPS = {
    ALBEDO: MapKind("De-lit Atlas", ATLAS_UV),  # the colour, with the photo's light removed
    LIT: MapKind("Atlas", ATLAS_UV),  # the same in the photo's own light
    PHOTO: MapKind("Photo", PHOTO_UV),  # the head's part of the main photo, and nothing else of it
}


@dataclass(frozen=True, eq=False)
class Material:
    """A dielectric, as Blender's Principled BSDF and glTF describe one."""

    roughness: float
    ior: float  # the index of refraction, which sets how much light the surface reflects
    maps: "Mapping[str, Pixels]" = field(default_factory=dict)  # by ALPHA and MAPS' names
    colour: tuple[float, float, float] = (1.0, 1.0, 1.0)  # linear, where there is no albedo map
    opacity: float = 1.0  # times the alpha map. A lens has less, and what is behind shows through
    two_sided: bool = False  # a sheet, such as a hair card or a brim, which shows from behind too
    # From 0 to 1, how far the surface is fibres along V. Their highlight is a band across them.
    anisotropy: float = 0.0

    @property
    def solid(self) -> bool:
        return self.opacity == 1 and ALPHA not in self.maps

    @property
    def reflectance(self) -> float:
        """The share of light that is mirrored at normal incidence, by Fresnel's equations."""
        return ((self.ior - 1) / (self.ior + 1)) ** 2


@dataclass(frozen=True)
class Look:
    """Which of its colour maps a head wears."""

    texture: str = "atlas"  # or "photo": the skin wears the plain photo, on its own UV map
    delighting: float = 1.0  # 0: the photo's own light; 1: that light removed

    def __post_init__(self) -> None:
        if self.texture not in TEXTURES:
            raise InputError(f"the texture must be {' or '.join(TEXTURES)}, not {self.texture}")
        if not (isinstance(self.delighting, Real) and 0 <= float(self.delighting) <= 1):
            raise InputError(f"de-lighting must be a number from 0 to 1, not {self.delighting!r}")


DEFAULT_LOOK = Look()
