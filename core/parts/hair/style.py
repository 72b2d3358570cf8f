"""From the photos to the hair's masses and their flow: all that is decided about the hair."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...shape.shape import Shape
from ...vision.sighting import Sighting
from ..headwear.cover import Cover
from . import chart
from .baldness import LEAST_HAIR, is_stubble, shows_hair, shows_scalp
from .body import body_of
from .coverage import coverage_of, floor_of
from .curl import CURLY, STRAIGHT, WAVY, curl_of
from .cut import Cut, cut_of
from .flow import bent, comb, seen_grain
from .growth import Growth, grown
from .picture import Picture, picture_of
from .tail import Tail, find_tail, mass_of
from .tones import Tones, tones_of
from .views import view_of
from .volume import Mass, fit_volume

# Metres of a strand: in short hair, and what reaching the ears or falling from the crown adds.
SHORTEST, LENGTH_PER_THICKNESS, TO_EARS, FROM_CROWN = 0.01, 2.0, 0.04, 0.1
NAPE = np.array([(-0.05, -0.03, -0.055), (0, -0.03, -0.08), (0.05, -0.03, -0.055)])


@dataclass(frozen=True, eq=False)
class Style:
    cut: Cut
    tones: Tones
    pictures: tuple[Picture, ...]
    head: Growth
    tail: Growth | None


def style_of(shape: Shape, sightings: Sequence[Sighting], cover: Cover | None) -> Style | None:
    """None for a bald or shaved head, and for one whose hair is all under its headwear."""
    views = [view_of(shape, photo, one) for photo, one in enumerate(sightings)]
    if is_stubble(views[0]):
        return None
    body, showing = body_of(shape), list(filter(shows_hair, views))
    if not showing and (_veils(cover) or any(shows_scalp(one, body) for one in views)):
        return None
    cut = cut_of(body, views)
    floor = floor_of(body, cut)
    coverage = coverage_of(body, cut, floor, views)
    uncovered = 1 if cover is None else 1 - cover.over(chart.points_of(floor))
    if (coverage * uncovered > 0.5).sum() * chart.CELL**2 < LEAST_HAIR:
        return None
    mass = fit_volume(body, cut, floor, coverage, views)
    tail = find_tail(body, cut, mass.thickness, views)
    if tail is not None and not cut.tied:
        cut = replace(cut, tied=True)
        floor = floor_of(body, cut)
        coverage = coverage_of(body, cut, floor, views)
        mass = fit_volume(body, cut, floor, coverage, views)
    if cover is not None:
        mass = replace(mass, outer=cover.tucked(mass.outer).astype(mass.outer.dtype))
    pictures = tuple(filter(None, map(picture_of, showing)))
    tones = tones_of(pictures, sightings[0], np.inf if cut.hangs else mass.thickness)
    return Style(cut, tones, pictures, *_growths(mass, tail, cut, pictures))


def _veils(cover: Cover | None) -> bool:
    """Whether headwear comes down over the nape, as a scarf does and a cap does not."""
    return cover is not None and bool(cover.over(NAPE).mean() > 0.5)


def _growths(
    mass: Mass, tail: Tail | None, cut: Cut, pictures: Sequence[Picture]
) -> tuple[Growth, Growth | None]:
    curl = curl_of(pictures, cut.hangs or cut.tied, mass.thickness)
    flow = comb(mass, pictures, cut.hangs, tail.tie if tail else None)
    if tail is None:
        length = SHORTEST + LENGTH_PER_THICKNESS * mass.thickness + TO_EARS * max(cut.over_ears)
        length = max(length, (FROM_CROWN - min(cut.ends)) * cut.hangs)
        return grown(mass, flow, length, curl, pictures[0].disorder if pictures else 0), None
    hanging = mass_of(tail)
    falling = bent(chart.OUTWARDS, seen_grain(hanging, pictures))
    pulled = WAVY if curl is CURLY else STRAIGHT  # the tie draws the hair on the head smooth
    return grown(mass, flow, FROM_CROWN, pulled, 0), grown(hanging, falling, tail.length, curl, 0)
