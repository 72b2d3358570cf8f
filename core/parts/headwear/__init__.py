"""Hats, caps, bands and headscarves, with the outline and the colours of the photo's."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from ...arrays import Floats
from ...material import ALBEDO, Material
from ...options import HeadOptions
from ...shape.shape import Shape
from ...vision.labels import Label
from ...vision.sighting import Sighting
from ..attachment import Piece
from .cloth import paint_cloth
from .cover import Cover, cover_by
from .forms import form_of
from .view import View

ROUGHNESS, IOR = 0.85, 1.3  # cloth has next to no shine

# The hair asks for the cover after the headwear is made, so each is kept with its shape's vertices
# for as long as its main sighting lives.
_COVERS: WeakKeyDictionary[Sighting, tuple[Floats, Cover]] = WeakKeyDictionary()


def headwear_pieces(
    shape: Shape, sightings: Sequence[Sighting], options: HeadOptions
) -> list[Piece]:
    """The headwear of the main photo, if it has any. Other photos that show some add to it."""
    if not (views := _views_of(shape, sightings)):
        return []
    form = form_of(shape, views)
    _COVERS[sightings[0]] = shape.vertices, cover_by(form.topology, form.vertices)
    albedo, hangs = paint_cloth(form, views, options.atlas_size // 2), form.style is None
    cloth = {"Headwear": Material(ROUGHNESS, IOR, {ALBEDO: albedo}, two_sided=hangs)}
    return [Piece("Headwear", form.topology, form.vertices, cloth, "headwear", rigid=not hangs)]


def cover_of(shape: Shape, sightings: Sequence[Sighting], options: HeadOptions) -> Cover | None:
    """What the headwear covers; None if there is none, or if the options leave it off."""
    if options.headwear != "keep":
        return None
    if (known := _COVERS.get(sightings[0])) and known[0] is shape.vertices:
        return known[1]
    if not (views := _views_of(shape, sightings)):
        return None
    form = form_of(shape, views)
    return cover_by(form.topology, form.vertices)


def _views_of(shape: Shape, sightings: Sequence[Sighting]) -> list[View]:
    """Those that show headwear; none unless the main one does."""
    if sightings[0].regions.shares[Label.HEADWEAR].max() < 0.5:
        return []
    views = [View(shape, photo, one) for photo, one in enumerate(sightings)]
    return [one for one in views if one.mask.any()] if views[0].mask.any() else []
