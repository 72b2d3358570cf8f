"""What each pixel around a face shows of that one person."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy.ndimage import map_coordinates

from ..arrays import Floats, Mask
from ..ramp import Ramp
from .face_mesh import Face
from .head_window import PIXELS_PER_MM, SIZE, head_window
from .labels import FACE, Label
from .masks import grown
from .parsing import parse
from .windows import Pyramid, Window

# Lengths are pixels of the head's window.
SOLID = 0.6  # the share from which a pixel surely counts
WISPS = 8 * PIXELS_PER_MM  # beyond the person's outline, where a faint share may be their hair
CLEAN = Ramp(1.5 * PIXELS_PER_MM, 5 * PIXELS_PER_MM)  # inside the outline, clear of the backdrop
# A photo has colour if this quantile of the face's chroma is over this many Lab codes.
CHROMA_QUANTILE, LEAST_CHROMA = 0.9, 2.5
CHROMA_STRIDE, GREY = 4, 128  # every so many pixels are enough for that; a and b of a grey


@dataclass(frozen=True, eq=False)
class Regions:
    """(SIZE, SIZE) maps from 0 to 1 over a window that stands upright on the head."""

    window: Window
    shares: Floats  # (labels, SIZE, SIZE), summing to one in the photo and to zero beyond it
    pictured: Floats  # is inside the photo
    coloured: bool  # False in a black-and-white photo

    def of(self, *labels: Label) -> Floats:
        """How likely each pixel is to show one of these."""
        return sum((self.shares[one] for one in labels[1:]), self.shares[labels[0]].copy())

    @cached_property
    def person(self) -> Floats:
        """With all that they wear and hold."""
        return self.pictured - self.shares[Label.BACKGROUND]

    @cached_property
    def clean(self) -> Floats:
        """Safely inside the person and the picture, with no background mixed in."""
        inside = cv2.distanceTransform((self.person > SOLID).astype(np.uint8), cv2.DIST_L2, 3)
        return CLEAN(inside).astype(np.float32)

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
    pictured = window.pictured(pyramid.levels[0].shape[1::-1], SIZE)
    shares = parse(pyramid, window)
    on_face = (shares[list(FACE)].sum(0) > SOLID) & pictured
    apart = pictured & ~grown(_attached((shares[Label.BACKGROUND] < 0.5) & pictured), WISPS)
    shares *= pictured & ~apart
    shares[Label.BACKGROUND][apart] = 1
    cut = pyramid.cut(window, SIZE // CHROMA_STRIDE)
    coloured = _has_colour(cut[on_face[::CHROMA_STRIDE, ::CHROMA_STRIDE]])
    return Regions(window, shares, pictured.astype(np.float32), coloured)


def _attached(person: Mask) -> Mask:
    """Without the blobs that do not reach the window's middle."""
    count, blobs = cv2.connectedComponents(person.astype(np.uint8))
    middle = blobs[SIZE * 7 // 16 : SIZE * 9 // 16, SIZE * 7 // 16 : SIZE * 9 // 16]
    is_kept = np.bincount(middle.ravel(), minlength=count) > 0
    return person & is_kept[blobs]


def _has_colour(colours: Floats) -> bool:
    """Of (n, 3) sRGB codes."""
    if not len(colours):
        return True
    chroma = abs(cv2.cvtColor(colours[None], cv2.COLOR_RGB2Lab)[..., 1:].astype(int) - GREY)
    return bool(np.quantile(chroma, CHROMA_QUANTILE) > LEAST_CHROMA)
