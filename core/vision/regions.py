"""Which pixels around a face are the person, their skin and their hair."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter, map_coordinates

from ..arrays import Floats, Mask
from ..geometry.alignment import smoothstep
from . import landmarks as lm
from .bystanders import bystanders
from .face_mesh import Face
from .masks import filled, grown, hull, spread
from .person import person_within
from .windows import Pyramid, Window

SIZE = 384
SQUARE = (SIZE, SIZE)
FACE_HEIGHT = 0.165  # metres from the forehead's landmark to the chin, on average
SIDE = 0.5  # metres of picture around the head
PIXELS_PER_MM = SIZE / SIDE / 1000  # pixels
# Colours are compared in a table over lightness, green to red, blue to yellow, and roughness.
BINS = (16, 24, 24, 5)
BIN_BLUR = (0.9, 0.9, 1.0, 0.8)


@dataclass(frozen=True, eq=False)
class Regions:
    """Maps from 0 to 1 over a window that stands upright on the head."""

    window: Window
    person: Floats  # ends where the person does
    clean: Floats  # is safely inside the person and the picture, with no background mixed in
    skin: Floats  # looks like the face's skin
    hair: Floats  # looks like the hair on top; zero on a bald head
    pictured: Floats  # is inside the photo, and not on somebody else's head
    hair_colour: Floats | None  # sRGB codes
    coloured: bool  # False in a black-and-white photo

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


def find_regions(pyramid: Pyramid, seen: Face) -> Regions:
    window = _head_window(seen.points)
    cut = pyramid.cut(window, SIZE)
    lab = cv2.cvtColor(cut, cv2.COLOR_RGB2Lab).astype(np.float32)
    points = window.to_window(seen.points[:, :2]) * SIZE - 0.5
    pictured = window.pictured(pyramid.levels[0].shape[1::-1], SIZE)
    face, rough = filled(hull(points), SQUARE), person_within(cut, pictured)
    pictured &= ~bystanders(pyramid, window, seen.window, face)
    # The hull of a turned face also spans the backdrop between the nose and the cheek.
    core = grown(face, -20 * PIXELS_PER_MM) | (
        grown(face, -8 * PIXELS_PER_MM) & (rough > 0.8) & (not seen.guessed)
    )
    person, backdrop = _matte(lab, np.maximum(rough, core), pictured)
    person = np.maximum(person, core) * pictured
    inside = cv2.distanceTransform((person > 0.6).astype(np.uint8), cv2.DIST_L2, 3)
    clean = smoothstep(1.5 * PIXELS_PER_MM, 5 * PIXELS_PER_MM, inside) * (
        1 - cv2.dilate(backdrop, np.ones((3, 3), np.uint8))
    )
    clean = np.maximum(clean, core * grown(pictured, -2))
    coloured = bool(np.quantile(abs(lab[core][:, 1:] - 128), 0.9) > 2.5) if core.any() else True
    skin, hair, seeds = _skin_and_hair(
        lab,
        points,
        core & pictured,
        (clean > 0.6) & ~grown(face, 4 * PIXELS_PER_MM) & grown(face, 75 * PIXELS_PER_MM),
        coloured,
    )
    maps = person, clean, skin, hair * (person > 0.3), pictured
    person, clean, skin, hair, framed = (one.astype(np.float32) for one in maps)
    hair_colour = np.median(cut[seeds], axis=0) if hair.any() else None
    return Regions(window, person, clean, skin, hair, framed, hair_colour, coloured)


def _skin_and_hair(
    lab: Floats, points: Floats, face: Mask, around: Mask, coloured: bool
) -> tuple[Floats, Floats, Mask]:
    """How far each pixel looks like the cheeks, and like what is on top and is not skin.

    Also gives the pixels that were taken for that hair.
    """
    features = filled(points[lm.OUTER_LIPS], SQUARE)
    for side in (np.arange(lm.COUNT), lm.MIRROR):
        features |= filled(hull(points[side[np.r_[lm.RIGHT_EYE, lm.RIGHT_BROW]]]), SQUARE)
    rows = np.arange(SIZE)[:, None]
    # Between the brows and the mouth there is neither fringe nor beard.
    cheeks = (
        face
        & ~grown(features, 3 * PIXELS_PER_MM)
        & (rows > points[9, 1] - 8 * PIXELS_PER_MM)
        & (rows < points[lm.UNDER_NOSE, 1])
    )
    if not cheeks.any():
        return np.zeros(SQUARE, np.float32), np.zeros(SQUARE, np.float32), cheeks
    bins = _bins(lab)
    # Without colour, darkness is all that tells hair from skin, so less of it passes for shadow.
    skin = _density(bins, cheeks, (0.6, 0.75, 0.88, 1, 1, 1.1) if coloured else (0.9, 1, 1.1))
    usual = float(np.median(skin[cheeks]))
    unknown = 1.5 / np.prod(BINS) if coloured else 0.015 * usual
    above = around & (rows < points[lm.EYE_CORNERS, 1].mean() - 12 * PIXELS_PER_MM)
    seeds, hair = above & (skin < 12 * unknown), np.zeros_like(skin)
    if not coloured:
        dark = above & (lab[..., 0] < 0.7 * np.median(lab[..., 0][cheeks]))
        seeds = (
            dark
            if dark.sum() > 0.1 * above.sum()
            else above & (bins[..., 3] > np.quantile(bins[..., 3][cheeks], 0.7))
        )
    if seeds.sum() > (0.2 if coloured else 0.1) * above.sum() > 0:
        # Where most is hair, all of the crown is taken for it: fair hair shares colours with skin.
        seeds |= (
            above
            & (rows < points[lm.FOREHEAD, 1] - 35 * PIXELS_PER_MM)
            & (seeds.sum() > 0.45 * above.sum())
        )
        hair = _density(bins, seeds, (0.6, 0.8, 1, 1))
    total = skin + hair + 2 * unknown
    skin, hair = (
        cv2.GaussianBlur(one / total, (0, 0), 1.2 * PIXELS_PER_MM) for one in (skin, hair)
    )
    return skin, hair, seeds


def _head_window(points: Floats) -> Window:
    up = points[lm.FOREHEAD] - points[lm.CHIN]
    x, y = points[[234, 454], :2].mean(0)
    return Window(
        x, y, SIDE * float(np.linalg.norm(up)) / FACE_HEIGHT, float(np.arctan2(up[0], -up[1]))
    )


def _matte(lab: Floats, rough: Floats, pictured: Mask) -> tuple[Floats, Floats]:
    """The network's soft mask moved onto the picture's edges, and the backdrop near them."""
    solid = rough > 0.5
    inner, outer = grown(solid, -7 * PIXELS_PER_MM), ~grown(solid, 7 * PIXELS_PER_MM)
    if not (outer & pictured).any():
        return rough, np.zeros_like(rough)
    behind = spread(lab, outer & pictured)
    apart = np.sqrt(cv2.transform((lab - behind) ** 2, np.ones((1, 3))))
    line = spread(lab, inner & (apart > 16)) - behind
    contrast = cv2.transform(line * line, np.ones((1, 3)))
    along = cv2.transform((lab - behind) * line, np.ones((1, 3))) / (contrast + 1)
    # Gaps between strands of hair, and beside the neck, show the backdrop well inside the mask.
    mixed = smoothstep(0.8, 0.6, along) * smoothstep(12**2, 6**2, apart**2 - along**2 * contrast)
    # A grey backdrop cannot be told from a highlight, so it is not sought as far in.
    vivid = np.linalg.norm(lab[outer & pictured][::16, 1:] - 128, axis=1).mean()
    depth = float(np.interp(vivid, [6, 16], [9, 35]))
    backdrop = np.maximum(smoothstep(16, 7, apart), mixed) * ~grown(solid, -depth * PIXELS_PER_MM)
    # In front of clutter, a pixel can be like neither colour; then only the network knows.
    bends = cv2.Laplacian(cv2.GaussianBlur(lab, (0, 0), 2), -1, ksize=3)
    clutter = cv2.blur(cv2.transform(bends**2, np.ones((1, 3))) * outer, (31, 31))
    trust = smoothstep(15**2, 40**2, contrast) * smoothstep(25, 4, clutter) * (~inner & ~outer)
    by_colour = np.maximum(
        smoothstep(0.25, 0.65, along), smoothstep(20, 45, apart) * smoothstep(0.3, 0.6, rough)
    )
    person = rough + trust * (by_colour - rough)
    return person.astype(np.float32), backdrop * smoothstep(8**2, 20**2, contrast)


def _bins(lab: Floats) -> Floats:
    """(height, width, 4) each pixel's place in the table of looks."""
    light = lab[..., 0]
    rough = cv2.GaussianBlur(abs(light - cv2.GaussianBlur(light, (0, 0), 1.2)), (0, 0), 2.5)
    smooth = cv2.blur(lab, (3, 3)) - np.array([0, 128, 128], np.float32)
    # Skin's colours crowd near grey, where this keeps them apart.
    chroma = 12 + 7 * np.arcsinh(smooth[..., 1:] / 16)
    return np.dstack([smooth[..., 0] / 16, chroma, 1.5 * np.log2(1 + rough * 0.8)])


def _density(bins: Floats, seeds: Mask, shades: tuple[float, ...]) -> Floats:
    """How common each pixel's look is among the seeds, had those been lit more or less."""

    def cell(places: Floats) -> Floats:
        return np.ravel_multi_index(
            tuple(np.moveaxis(places.astype(np.intp), -1, 0)), BINS, mode="clip"
        )

    known = bins[seeds]
    middle = np.array([0, 12, 12, 0])
    shaded = np.vstack(
        [middle + (known - middle) * [shade, shade**0.5, shade**0.5, 1] for shade in shades]
    )
    table = np.bincount(cell(shaded), minlength=np.prod(BINS)).reshape(BINS) / len(shaded)
    return gaussian_filter(table.astype(np.float32), BIN_BLUR, mode="nearest", truncate=3).ravel()[
        cell(bins)
    ]
