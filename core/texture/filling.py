"""Skin and hair for the parts that no photo shows, continued from those that one does."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats
from ..colour import LUMINANCE
from ..geometry.alignment import smoothstep
from ..library.format import Library
from ..library.zones import zones_of
from ..parts.hair import Hair
from ..shape.contours import NOSTRILS
from .grid import Grid

REACH = 0.003  # metres over which what is seen is smoothed, before it is continued
# Metres after which a continued colour has mostly given way to the person's usual one.
SKIN_MEMORY, HAIR_MEMORY, HAIRLINE_MEMORY = 0.016, 0.03, 0.04
EAR_TINT = np.array([0.99, 0.93, 0.92])  # thin skin shows more blood
FOLD_TINT = np.array([0.86, 0.78, 0.76])  # darker, and redder for the light that bounces in it
NOSTRIL_TINT = np.array([0.5, 0.4, 0.4])
HAIRLINE_SOFTNESS = 0.007
STUBBLE = 0.85  # of the skin's brightness


@dataclass(frozen=True, eq=False)
class Seen:
    """The de-lit photos, blended, on the grid."""

    colours: Floats  # (n, n, 3)
    weight: Floats
    skin: Floats
    hair: Floats
    grazing: Floats


@dataclass(frozen=True, eq=False)
class Fill:
    """Per vertex. The fourth channel of a colour is the strength of its grain."""

    skin: Floats  # (vertices, 4)
    hair: Floats  # (vertices, 4)
    inside: Floats  # metres inside the hairline
    tone: Floats  # (3,) the usual skin
    hair_tone: Floats


@dataclass(frozen=True, eq=False)
class _Cells:
    """What is seen on the grid, as colour and roughness."""

    values: Floats  # (n, n, 4)
    grey: Floats
    grid: Grid
    library: Library

    def usual(self, weights: Floats) -> Floats | None:
        chosen = self.values[::2, ::2][weights[::2, ::2] > 0.5]
        if len(chosen) < 20:
            return None
        chosen = chosen[np.argsort(chosen[:, :3] @ LUMINANCE)]
        # Where the brightness ranges widely and ends in grey, that is sheen on a darker colour.
        dark, bright = chosen[[len(chosen) // 10, -len(chosen) // 4], :3] @ LUMINANCE + 10
        is_white = _greyness(chosen[-len(chosen) // 4 :, :3].mean(0))
        start = int((0.3 - 0.25 * is_white * smoothstep(1.5, 2.2, bright / dark)) * len(chosen))
        typical = chosen[start : start + len(chosen) // 3]
        return np.r_[np.median(typical[:, :3], axis=0), np.quantile(chosen[:, 3], 0.65)]

    def continued(self, weights: Floats, default: Floats, memory: float | Floats) -> Floats:
        """(vertices, 4) as the weighted cells have it, and `default` after `memory` metres."""
        values, weight = self.grid.gather(self.values, weights)
        forget = (REACH / memory) ** 2
        total = weight + forget
        values += (default - values) * (forget / total)[:, None]
        return zones_of(self.library).membrane.fit(values, total, REACH)


def continue_colours(seen: Seen, grid: Grid, library: Library, hair: Hair) -> Fill:
    grey = cv2.transform(seen.colours, LUMINANCE[None])
    roughness = np.minimum(abs(grey - cv2.blur(grey, (5, 5))) / (grey + 12), 0.3)
    cells = _Cells(cv2.merge([*cv2.split(seen.colours), roughness]), grey, grid, library)
    known = seen.weight * grid.skin
    tone = cells.usual(known * seen.skin * grid.spread(zones_of(library).from_face == 0))
    tone = np.median(cells.values[grid.skin], axis=0) if tone is None else tone
    near_scalp = grid.spread(smoothstep(-0.05, -0.025, hair.inside))
    is_hair = smoothstep(0.3, 0.7, seen.hair) * near_scalp
    if hair.colour is None:
        skin = _skin(cells, known, is_hair, tone)
        return Fill(skin, skin, np.full(len(skin), -1.0), tone[:3], tone[:3])

    # On the scalp, whatever is not the skin's colour is hair, however like some skin it looks.
    # Whoever has any hair has it at the sides, even when it is cropped too close to tell from skin.
    scalp = grid.spread(smoothstep(0, 0.015, hair.inside))
    aside = smoothstep(0.055, 0.065, abs(library.mean[:, 0]))
    sides = grid.spread(aside * smoothstep(0.01, 0.02, hair.inside))
    is_hair = np.maximum(np.maximum(is_hair, _unlike(cells, tone) * scalp), sides)
    seen_at_all = np.maximum(known, 0.7 * seen.grazing * grid.skin)
    hair_tone = cells.usual(seen_at_all * is_hair * grid.spread(hair.inside > -0.01))
    # In a tight crop, the little hair that shows may not fall on the mesh at all.
    if hair_tone is None or (seen_at_all * seen.hair * scalp).sum() < 0.02 * scalp.sum():
        hair_tone = np.r_[hair.colour, 0.04]
    hair_tone = _without_shine(hair_tone, cells.usual(seen_at_all * sides), tone, hair)
    strands = cells.continued(
        seen_at_all * is_hair * _matt(cells, hair_tone), hair_tone, HAIR_MEMORY
    )
    strands[:, 3] = max(hair_tone[3], 0.025)
    inside = _hairline(cells, is_hair, seen_at_all, hair)
    return Fill(_skin(cells, known, is_hair, tone), strands, inside, tone[:3], hair_tone[:3])


def _skin(cells: _Cells, known: Floats, is_hair: Floats, tone: Floats) -> Floats:
    library, zones = cells.library, zones_of(cells.library)
    # Lips and lids carry on into the mouth and the eye, for as far as they go.
    hidden = (zones.from_face < 0.02) & (library.mean[:, 2] > 0.06) & (library.openness < 0.5)
    skin = cells.continued(
        known * (1 - is_hair),
        tone + _beard(cells, known, tone) * zones.beard[:, None],
        np.where(hidden, 0.2, SKIN_MEMORY * (1 + 2 * zones.beard)),
    )
    ears, folds = library.ears[:, None], smoothstep(0.95, 0.1, library.openness)[:, None]
    skin[:, :3] *= (1 + ears * (EAR_TINT - 1)) * (1 + ears * folds * (FOLD_TINT - 1))
    nose = np.linalg.norm(
        library.mean - library.landmarks[NOSTRILS].on(library.mean).mean(0), axis=1
    )
    inside = smoothstep(0.45, 0.15, library.openness) * smoothstep(0.02, 0.016, nose)
    skin[:, :3] *= 1 + inside[:, None] * (NOSTRIL_TINT - 1)
    return skin


def _beard(cells: _Cells, known: Floats, tone: Floats) -> Floats:
    """What a beard adds to the skin's colour and roughness, as seen beside the chin."""
    x, y, _ = cells.library.mean.T
    values, weight = cells.grid.gather(cells.values, known)
    weight *= zones_of(cells.library).beard * (abs(x) > 0.032) * (y < -0.045)
    if weight.sum() < 1:
        return np.zeros(4)
    seen = np.average(values, axis=0, weights=weight)
    # Smooth skin that is darker there is only in the shade.
    return (seen - tone) * smoothstep(1.3, 2.0, seen[3] / (tone[3] + 0.004))


def _unlike(cells: _Cells, tone: Floats) -> Floats:
    """How far each cell is darker than the skin, or of another hue."""
    red, blue, brightness = float(tone[0]), float(tone[2]), float(tone[:3] @ LUMINANCE)
    darker = np.log((cells.grey + 10) / (brightness + 10)).clip(max=0) / 0.3
    warmth = (cells.values[..., 0] + 10) / (cells.values[..., 2] + 10)
    return smoothstep(0.8, 2, darker**2 + (np.log(warmth * ((blue + 10) / (red + 10))) / 0.2) ** 2)


def _without_shine(crown: Floats, beside: Floats | None, tone: Floats, hair: Hair) -> Floats:
    """A crown shines under lamps and sky, a grey one most; unseen hair hangs as the sides do."""
    if beside is not None and (beside - crown)[:3] @ LUMINANCE < 0:
        crown = crown + (0.3 + 0.4 * _greyness(crown[:3])) * (beside - crown)
    # Stubble is never lighter than the skin that it grows from, except in its sheen.
    darker = np.minimum(1, STUBBLE * (tone[:3] @ LUMINANCE) / (crown[:3] @ LUMINANCE + 1))
    return np.r_[crown[:3] * darker ** smoothstep(0.005, 0.003, hair.thickness), crown[3]]


def _greyness(colour: Floats) -> Floats:
    return smoothstep(0.3, 0.15, np.ptp(colour) / (colour.max() + 1))


def _matt(cells: _Cells, hair_tone: Floats) -> Floats:
    """How far each cell shows the hair's own colour, and neither its sheen nor the backdrop."""
    brightness = float(hair_tone[:3] @ LUMINANCE)
    tint = np.eye(3, 4) - np.outer(hair_tone[:3] / (brightness + 1), np.r_[LUMINANCE, 0])
    tint = cv2.transform(cv2.transform(cells.values, tint) ** 2, np.ones((1, 3)))
    return smoothstep(2.2, 1.3, (cells.grey + 10) / (brightness + 10)) * smoothstep(900, 225, tint)


def _hairline(cells: _Cells, is_hair: Floats, seen_at_all: Floats, hair: Hair) -> Floats:
    """Where the photo has hair further out or back than most people, so has the unseen side."""
    zones = zones_of(cells.library)
    share, weight = cells.grid.gather(is_hair, seen_at_all)
    expected = smoothstep(-HAIRLINE_SOFTNESS, HAIRLINE_SOFTNESS, hair.inside)
    total = weight + (REACH / HAIRLINE_MEMORY) ** 2 + 0.3 * (zones.from_ears < 0.01)
    surprise = (share[:, 0] - expected) * weight / total
    surprise = zones.membrane.fit(surprise[:, None], total, REACH)[:, 0]
    inside = np.minimum(hair.inside, 0.02) + np.where(surprise < 0, 0.04, 0.012) * surprise
    return np.minimum(inside, zones.from_ears - 0.008 + hair.over_ears)
