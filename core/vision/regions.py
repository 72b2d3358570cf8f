"""Which pixels around a face are the person, their skin and their hair."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import map_coordinates

from ..arrays import Floats, Mask
from ..ramp import Ramp
from .bystanders import bystanders
from .face_mesh import Face
from .head_window import PIXELS_PER_MM, SIZE, SQUARE, head_window
from .labels import Label
from .masks import filled, grown, hull
from .matte import NEUTRAL, matte
from .person import person_within
from .skin_and_hair import skin_and_hair
from .windows import Pyramid, Window

# Lengths are pixels of the head's window. The hull of a turned face also spans the backdrop between
# the nose and the cheek, so only what is well inside it is surely face.
SURELY_FACE = 20 * PIXELS_PER_MM
LIKELY_FACE, SURE_PERSON = 8 * PIXELS_PER_MM, 0.8  # less will do where the segmenter is this sure
SOLID, FAINT = 0.6, 0.3  # values of a map from which a pixel counts, and may be a wisp of hair
CLEAN = Ramp(1.5 * PIXELS_PER_MM, 5 * PIXELS_PER_MM)  # inside the outline, clear of the backdrop
PHOTO_BORDER = 2  # the cut mixes what is beyond the photo into this much of it
NEAR_FACE = (4 * PIXELS_PER_MM, 75 * PIXELS_PER_MM)  # from the face's hull, where hair is sought
# A photo has colour if this quantile of the face's chroma is over this many Lab codes.
CHROMA_QUANTILE, LEAST_CHROMA = 0.9, 2.5


@dataclass(frozen=True, eq=False)
class Regions:
    """(SIZE, SIZE) maps from 0 to 1 over a window that stands upright on the head."""

    window: Window
    person: Floats  # ends where the person does
    clean: Floats  # is safely inside the person and the picture, with no background mixed in
    skin: Floats  # is coloured like the face's skin
    hair: Floats  # is coloured like the hair on top; zero on a bald head
    pictured: Floats  # is inside the photo, and not on somebody else's head
    hair_colour: Floats | None  # (3,) sRGB codes; None on a bald head
    coloured: bool  # False in a black-and-white photo
    shares: Floats  # (labels, SIZE, SIZE), summing to one in the photo and to zero beyond it

    def of(self, *labels: Label) -> Floats:
        """How likely each pixel is to show one of these."""
        return self.shares[list(labels)].sum(0)

    def at(self, region: Floats, pixels: Floats) -> Floats:
        """A map over the window, of any size, at (..., 2) pixels of the photo."""
        x, y = np.moveaxis(self.window.to_window(pixels) * len(region) - 0.5, -1, 0)
        return np.asarray(map_coordinates(region, [y, x], order=1))

    def warped(self, region: Floats, corner: Floats, zoom: float, size: tuple[int, int]) -> Floats:
        """One of the maps over the part of the photo that `Camera.cropped` describes."""
        steps = corner + (np.array([[0, 0], [1, 0], [0, 1]]) + 0.5) / zoom
        origin, right, down = self.window.to_window(steps) * SIZE - 0.5
        matrix = np.column_stack([right - origin, down - origin, origin])
        return cv2.warpAffine(region, matrix, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def find_regions(pyramid: Pyramid, face: Face) -> Regions:
    window = head_window(face.points)
    cut = pyramid.cut(window, SIZE)
    lab = cv2.cvtColor(cut, cv2.COLOR_RGB2Lab).astype(np.float32)
    points = window.to_window(face.points[:, :2]) * SIZE - 0.5
    pictured = window.pictured(pyramid.levels[0].shape[1::-1], SIZE)
    in_hull, rough = filled(hull(points), SQUARE), person_within(cut, pictured)
    pictured &= ~bystanders(pyramid, window, face, in_hull)
    core = grown(in_hull, -SURELY_FACE)
    if not face.guessed:
        core |= grown(in_hull, -LIKELY_FACE) & (rough > SURE_PERSON)

    person, backdrop = matte(lab, np.maximum(rough, core), pictured)
    person = np.maximum(person, core) * pictured
    clean = np.maximum(_clean(person, backdrop), core * grown(pictured, -PHOTO_BORDER))
    coloured = _has_colour(lab, core)
    around = (clean > SOLID) & ~grown(in_hull, NEAR_FACE[0]) & grown(in_hull, NEAR_FACE[1])
    skin, hair, seeds = skin_and_hair(lab, points, core & pictured, around, coloured)
    maps = person, clean, skin, hair * (person > FAINT), pictured
    person, clean, skin, hair, framed = (one.astype(np.float32) for one in maps)
    hair_colour = np.median(cut[seeds], axis=0) if hair.any() else None
    shares = np.zeros((len(Label), *SQUARE), np.float32)
    shares[Label.HAIR] = person * (hair > skin) * (hair > FAINT) * ~core
    shares[Label.SKIN] = (person - shares[Label.HAIR]) * np.maximum(core, skin > FAINT)
    shares[Label.CLOTHES] = person - shares.sum(0)
    shares[Label.BACKGROUND] = framed - person
    return Regions(window, person, clean, skin, hair, framed, hair_colour, coloured, shares)


def _clean(person: Floats, backdrop: Floats) -> Floats:
    """1 well inside the person's outline, and not next to a gap that the backdrop shows through."""
    inside = cv2.distanceTransform((person > SOLID).astype(np.uint8), cv2.DIST_L2, 3)
    return CLEAN(inside) * (1 - cv2.dilate(backdrop, np.ones((3, 3), np.uint8)))


def _has_colour(lab: Floats, face: Mask) -> bool:
    chroma = abs(lab[face][:, 1:] - NEUTRAL)
    return not face.any() or bool(np.quantile(chroma, CHROMA_QUANTILE) > LEAST_CHROMA)
