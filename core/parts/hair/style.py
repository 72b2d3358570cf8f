"""From the photos to the hair's masses and their flow: all that is decided about the hair."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ...arrays import Floats
from ...colour import LUMINANCE
from ...shape.shape import Shape
from ...vision.labels import Label
from ...vision.sighting import Sighting
from ..headwear.cover import Cover
from . import chart
from .body import Body, body_of
from .coverage import coverage_of, floor_of
from .curl import CURLY, STRAIGHT, WAVY, curl_of
from .cut import Cut, cut_of
from .flow import bent, comb, seen_grain
from .growth import Growth, grown
from .painting import Tones, usual_colour
from .picture import Picture, picture_of
from .tail import find_tail, mass_of
from .views import PIXEL, View, view_of
from .volume import fit_volume

# Lengths are metres.
LEAST_HAIR = 4e-4  # square metres of it in a photo; less is a stray blob of the parser's
NEAR_HEAD = 0.02
# A head is shaved if its hair stands off the skull by less than this, and the skin shows through:
# the hair then has at least this share of the skin's brightness.
STUBBLE, SKIN_THROUGH = 0.004, 0.6
LEAST_OUTLINE = 0.08  # along which that has to be seen
BARE_SCALP = 0.12  # the share of the scalp that a photo has to show, to prove a head bald
SHORTEST, LENGTH_PER_THICKNESS = 0.01, 2.0  # of the strands of short hair
DARK_BROWN = np.array([48.0, 36.0, 30.0])  # the commonest hair, for a head that shows no brows


@dataclass(frozen=True, eq=False)
class Style:
    cut: Cut
    tones: Tones
    pictures: tuple[Picture, ...]
    head: Growth
    tail: Growth | None


def is_shaved(shape: Shape, sightings: Sequence[Sighting]) -> bool:
    """Whether what the photos show as hair is stubble, which the skin's texture keeps."""
    return _is_stubble(view_of(shape, 0, sightings[0]))


def style_of(shape: Shape, sightings: Sequence[Sighting], cover: Cover | None) -> Style | None:
    """None for a bald or shaved head, and for one whose hair is all under the hat that it wears."""
    views = [view_of(shape, photo, one) for photo, one in enumerate(sightings)]
    if _is_stubble(views[0]):
        return None
    body = body_of(shape)
    shows_hair = any(_area_on_head(view) > LEAST_HAIR for view in views)
    if not shows_hair and (cover is not None or _bare_share(body, views) > BARE_SCALP):
        return None
    cut = cut_of(body, views)
    floor = floor_of(body, cut)
    coverage = coverage_of(body, cut, floor, views)
    shows = 1 if cover is None else 1 - cover.over(chart.points_of(floor))
    if (coverage * shows > 0.5).sum() * chart.CELL**2 < LEAST_HAIR:
        return None
    mass = fit_volume(body, cut, floor, coverage, views)
    pictures = tuple(filter(None, map(picture_of, views))) if shows_hair else ()
    tail = find_tail(body, cut, mass.thickness, views)
    curl = curl_of(pictures, cut.hangs or tail is not None, mass.thickness)
    gathered, disorder = None, pictures[0].disorder if pictures else 0
    if tail is not None:
        if not cut.tied:
            mass = fit_volume(body, replace(cut, tied=True), floor, coverage, views)
        hanging = mass_of(tail)
        flow = bent(chart.OUTWARDS, seen_grain(hanging, pictures))
        gathered = grown(hanging, flow, tail.length, curl, 0)
        curl = STRAIGHT if curl is not CURLY else WAVY  # the tie pulls it smooth
    if cover is not None:
        mass = replace(mass, outer=cover.tucked(mass.outer).astype(np.float32))
    flow = comb(mass, pictures, cut.hangs, tail and tail.tie)
    length = SHORTEST + LENGTH_PER_THICKNESS * mass.thickness + 0.04 * max(cut.over_ears)
    length = max(length, 0.1 * (tail is not None), (0.1 - min(cut.ends)) * cut.hangs)
    tone = usual_colour(pictures) if pictures else _colour_of(sightings[0], Label.BROWS)
    tone = DARK_BROWN if tone is None else tone
    skin = _colour_of(sightings[0], Label.SKIN)
    tones = Tones(tone, tone if skin is None else skin)
    return Style(cut, tones, pictures, grown(mass, flow, length, curl, disorder), gathered)


def _area_on_head(view: View) -> float:
    off_head = cv2.distanceTransform((~view.head).astype(np.uint8), cv2.DIST_L2, 3) * PIXEL
    return float(((view.hair > 0.5) & (off_head < NEAR_HEAD)).sum()) * PIXEL**2


def _bare_share(body: Body, views: Sequence[View]) -> float:
    """How much of the scalp that faces a camera is bare skin in its photo."""
    points = chart.points_of(body.skin)[body.in_hairline > 0]
    shares = []
    for view in views:
        places, shows = view.project(points)
        shares.append(float(chart.read(view.flesh, places) @ shows) / max(int(shows.sum()), 1))
    return max(shares)


def _is_stubble(view: View) -> bool:
    hair = view.hair > 0.5
    outline = cv2.morphologyEx(view.head.astype(np.uint8), cv2.MORPH_GRADIENT, np.ones((2, 2)))
    near, in_sight = np.ones((5, 5)), (view.known > 0.5).astype(np.uint8)
    outline &= cv2.dilate(hair.astype(np.uint8), near) & cv2.erode(in_sight, near)
    length = np.count_nonzero(outline)
    if length * PIXEL < LEAST_OUTLINE or (hair & ~view.head).sum() / length * PIXEL > STUBBLE:
        return False
    stubble, skin = (_colour_of(view.sighting, label) for label in (Label.HAIR, Label.SKIN))
    if stubble is None or skin is None:
        return False
    return bool(stubble @ LUMINANCE > SKIN_THROUGH * (skin @ LUMINANCE))


def _colour_of(sighting: Sighting, label: Label) -> Floats | None:
    """(3,) the median sRGB codes of one class of pixels."""
    where = sighting.regions.of(label)[1::3, 1::3] > 0.6
    pixels = sighting.pyramid.cut(sighting.regions.window, len(where))
    return np.median(pixels[where], axis=0) if where.any() else None
