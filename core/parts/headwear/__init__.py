"""Hats, caps, bands and headscarves, with the outline and the colours of the photo's."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from ...arrays import Floats
from ...geometry.mesh import Topology
from ...library.zones import SKULL_CENTRE
from ...material import ALBEDO, Material
from ...options import HeadOptions
from ...shape.shape import Shape
from ...vision import landmarks as lm
from ...vision.labels import Label
from ...vision.sighting import Sighting
from ..attachment import Piece
from ..lofting import joined, loft
from .chart import ROWS, block_of
from .cloth import GIRTH, paint_cloth
from .cover import Cover, cover_by
from .fitting import fit_hat, onto_outline
from .hat import CLOTH, GAP, closed, hat_rings
from .scarf import coverage, cut, draped, hangs_down
from .styles import BEANIE, CAP, HAT, HEADBAND, VISOR
from .view import View

AROUND, CROWN_RINGS, BAND_RINGS, BRIM_RINGS = 56, 14, 5, 4
REACH, FIRM = 0.04, 0.12  # of the move from a hat's model onto the outline, as `onto_outline` has them
LINING_SHARE = 0.1  # of its due in the map, as it is hardly seen
ROUGHNESS, IOR = 0.85, 1.35
SMALLEST_MAP = 384
OPEN_TOP = 0.5  # a band leaves this share of the top of the head bare, at least


@dataclass(frozen=True, eq=False)
class Form:
    """Headwear before it is painted: a mesh whose UVs are those of the loft through `rings`."""

    topology: Topology
    vertices: Floats
    rings: Floats
    heights: Floats
    views: Sequence[View]
    hangs: bool


# The hair asks for the cover after the headwear is made. A shape's entry goes when the shape does.
_COVERS: WeakKeyDictionary[Sighting, tuple[Floats, Cover | None]] = WeakKeyDictionary()


def headwear_pieces(
    shape: Shape, sightings: Sequence[Sighting], options: HeadOptions
) -> list[Piece]:
    """The headwear of the main photo, if it has any."""
    form = _form_of(shape, sightings)
    if form is None:
        return []
    wanted = GIRTH / shape.cameras[0].metres_per_pixel()
    size = SMALLEST_MAP * int(
        np.clip(round(wanted / SMALLEST_MAP), 1, max(1, options.atlas_size / 2 // SMALLEST_MAP))
    )
    albedo = paint_cloth(form.rings, form.heights, form.topology, form.vertices, form.views, size)
    cloth = {"Headwear": Material(ROUGHNESS, IOR, {ALBEDO: albedo}, two_sided=form.hangs)}
    return [
        Piece("Headwear", form.topology, form.vertices, cloth, "headwear", rigid=not form.hangs)
    ]


def cover_of(shape: Shape, sightings: Sequence[Sighting], options: HeadOptions) -> Cover | None:
    """What the headwear covers; None if there is none, or if the options leave it off."""
    if options.headwear != "keep":
        return None
    if _COVERS.get(sightings[0], (None,))[0] is not shape.vertices:
        _form_of(shape, sightings)
    return _COVERS[sightings[0]][1]


def _form_of(shape: Shape, sightings: Sequence[Sighting]) -> Form | None:
    views = [View(shape, photo, one) for photo, one in enumerate(sightings)]
    form = None
    if sightings[0].regions.shares[Label.HEADWEAR].max() > 0.5 and views[0].mask.any():
        views = [one for one in views if one.mask.any()]
        form = _scarf(shape, views) if hangs_down(views[0]) else _hat(shape, views)
    _COVERS[sightings[0]] = shape.vertices, form and cover_by(form.topology, form.vertices)
    return form


def _scarf(shape: Shape, views: Sequence[View]) -> Form:
    sheet = draped(views, block_of(shape, over_ears=True))
    eyes = shape.library.landmarks[lm.EYES].on(shape.vertices)[:, 1].mean()
    patches = cut(sheet, coverage(sheet, views, float(eyes)))
    return Form(*joined([patches]), sheet, np.linspace(1, 0, ROWS), views, True)


def _hat(shape: Shape, views: Sequence[View]) -> Form:
    block = block_of(shape, over_ears=False)
    styles = (HEADBAND, VISOR, BEANIE) if _top_is_bare(shape, views[0]) else (BEANIE, CAP, HAT)
    fits = [fit_hat(one, views, block) for one in styles]
    fit = min(fits, key=lambda one: one.cost)
    crown = CROWN_RINGS if fit.style.crown else BAND_RINGS
    outside = hat_rings(fit.values[None], fit.style, block, AROUND, crown, BRIM_RINGS)[0]
    outside = block.outside(onto_outline(outside, views, REACH, FIRM), GAP + CLOTH - 1e-3)
    rings = closed(outside, fit.style, crown - 1, block)
    lengths = np.linalg.norm(np.diff(rings, axis=0), axis=-1).max(1) + 1e-6
    lengths[len(outside) :] *= np.where(
        np.arange(len(lengths) - len(outside)) < len(outside) - crown + 1, 0.5, LINING_SHARE
    )
    heights = 1 - np.r_[0, np.cumsum(lengths)] / lengths.sum()
    heights = heights.clip(0, 1)
    return Form(*joined([[loft(rings, heights)]]), rings, heights, views, False)


def _top_is_bare(shape: Shape, view: View) -> bool:
    """Whether hair or scalp shows above the headwear."""
    outline = view.outline
    up = view.project(SKULL_CENTRE + np.array([[0, 0, 0], [0, 0.01, 0]]))[:, :2]
    upper = outline.normals @ (up[1] - up[0]) > 0.6 * np.linalg.norm(up[1] - up[0])
    return bool((~outline.free[upper]).sum() > OPEN_TOP * max(upper.sum(), 5))
