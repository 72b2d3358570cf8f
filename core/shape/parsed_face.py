"""What the pixels add to a face's landmarks: which of them show, the teeth, and the face's end.

It is kept with the fit, so that a refit without the photo gives the same head.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import Floats
from ..geometry.mesh import unit
from ..ramp import Ramp
from ..units import MM
from ..vision import landmarks as lm
from ..vision.labels import Label
from ..vision.regions import Regions
from ..vision.sighting import Sighting
from ..vision.teeth import teeth_shares

COVERS = (Label.HAIR, Label.HEADWEAR, Label.CLOTHES, Label.OCCLUDER, Label.DARK_LENS)
COVERED = Ramp(0.35, 0.75)  # their share around a landmark
# That share is the mean of these places, so that a single strand hides nothing.
AROUND = 3 * MM * np.array([[0, 0], [1, 0], [0, 1], [-1, 0], [0, -1]])
INSIDE_OUTLINE = 5 * MM  # the outline borders on hair and clothes, so it is judged this far in

NARROWEST_GAP = 2 * MM  # between the lips; a narrower one is too blurred to show teeth

RAY_STEPS = np.arange(-4, 64) * MM  # out from the jaw's outline, where the face's end is sought
PAST = 4  # steps beyond that end, at which to see what lies there
BEHIND_CHEEKS = (Label.BACKGROUND, Label.CLOTHES)  # a cheek may go on under hair, or into the neck
NO_EDGE = -1.0
BEARD_SLACK = 3 * MM  # the parser's beard reaches this far on stubble too
# Where bare neck follows, so much may be a short beard that lies flat on it.
DOWN_NECK, NECK_SHOWS = 16 * MM, 0.3
FULL_BEARD = Ramp(1 * MM, 9 * MM)  # beyond the outline: from there on, the jaw in it is a guess
UNDER_BEARD = 0.6  # how far such a beard counts as covering the outline


@dataclass(frozen=True, eq=False)
class ParsedFace:
    """Without arguments, a face of which nothing is known but its landmarks."""

    shown: Floats = field(default_factory=lambda: np.ones(lm.MESH_COUNT))  # 0 where covered
    # (2,) the shares of the gap between the lips that the upper and the lower teeth fill.
    teeth: Floats | None = None
    # The metres by which a beard reaches beyond each of the jaw's landmarks.
    beard: Floats = field(default_factory=lambda: np.zeros(len(lm.JAW)))
    # The same for the face itself, or NO_EDGE where the photo does not show its end.
    cheeks: Floats = field(default_factory=lambda: np.full(len(lm.JAW), NO_EDGE))

    def faded(self, likeness: float) -> "ParsedFace":
        """With this share of the bulk that the face has beyond its landmarks."""
        cheeks = np.where(self.cheeks == NO_EDGE, NO_EDGE, self.cheeks * likeness)
        return replace(self, beard=self.beard * likeness, cheeks=cheeks)

    @property
    def mouth_shown(self) -> float:
        """The share of the lips' edges that show, on one side of the face or the other."""
        lips = np.r_[lm.INNER_LIPS, lm.OUTER_LIPS]
        return float(np.maximum(self.shown[lips], self.shown[lm.MIRROR[lips]]).mean())


def parse_face(sighting: Sighting) -> ParsedFace:
    face = sighting.face
    if face.guessed:
        return ParsedFace()
    shown = _shown(sighting.regions, face.points)
    if not face.traced:  # a side view, which has neither the jaw's outline nor the teeth
        return ParsedFace(shown)
    beard = _beard(sighting.regions, face.points)
    shown[lm.JAW] *= 1 - UNDER_BEARD * FULL_BEARD(beard)
    is_parted = lm.lip_gap(face.points) * lm.metres_per_pixel(face.points) > NARROWEST_GAP
    is_readable = is_parted and shown[lm.UPPER_INNER_LIP[lm.LIP_MIDDLE]].mean() > 0.5
    is_readable &= shown[lm.LOWER_INNER_LIP[lm.LIP_MIDDLE]].mean() > 0.5
    teeth = teeth_shares(sighting.pyramid, face.points) if is_readable else None
    return ParsedFace(shown, teeth, beard, _cheeks(sighting.regions, face.points))


def ways_out(points: Floats) -> Floats:
    """(JAW, 2) unit steps across the jaw's outline and out of the face, with y down."""
    along = np.gradient(points[lm.JAW, :2], axis=0)
    return unit(along[:, ::-1] * [-1, 1])


def _shown(regions: Regions, points: Floats) -> Floats:
    metres, places = lm.metres_per_pixel(points), points[: lm.MESH_COUNT, :2].copy()
    places[lm.OUTLINE] += unit(places.mean(0) - places[lm.OUTLINE]) * INSIDE_OUTLINE / metres
    places = places[:, None] + AROUND / metres
    cover = regions.at(regions.of(*COVERS), places).mean(1)
    # A frame is too thin to hide the skin's landmarks, but the lids' are lost behind it.
    cover[lm.EYES] += regions.at(regions.of(Label.FRAME), places[lm.EYES]).mean(1)
    return 1 - COVERED(cover)


def _reach(regions: Regions, points: Floats, *labels: Label) -> tuple[Floats, Floats]:
    """(JAW,) metres from each landmark to where these labels end, and the (JAW, 2) pixels past."""
    steps = ways_out(points)[:, None] * RAY_STEPS[:, None] / lm.metres_per_pixel(points)
    rays = points[lm.JAW, None, :2] + steps
    unbroken = np.cumprod(regions.at(regions.of(*labels), rays[:, :-PAST]) > 0.5, axis=1).sum(1)
    return RAY_STEPS[unbroken], rays[np.arange(len(rays)), unbroken + PAST - 1]


def _beard(regions: Regions, points: Floats) -> Floats:
    reach, past = _reach(regions, points, Label.BEARD)
    on_neck = regions.at(regions.of(Label.NECK, Label.SKIN), past) > NECK_SHOWS
    return (reach - np.where(on_neck, DOWN_NECK, BEARD_SLACK)).clip(0)


def _cheeks(regions: Regions, points: Floats) -> Floats:
    reach, past = _reach(regions, points, Label.SKIN, Label.BEARD)
    is_edge = regions.at(regions.of(*BEHIND_CHEEKS), past) > 0.5
    return np.where(is_edge & (reach > RAY_STEPS[0]), reach, NO_EDGE)
