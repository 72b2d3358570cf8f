"""Skin and hair for the parts that no photo shows, continued from those that one does."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats
from ..colour import LUMINANCE
from ..geometry.alignment import smoothstep
from ..library.format import Library
from ..library.zones import zones_of
from ..shape.hair import Hair
from .grid import Grid

REACH = 0.003  # metres over which what is seen is smoothed, before it is continued
# Metres after which a continued colour has mostly given way to the person's usual one.
SKIN_MEMORY, HAIR_MEMORY, HAIRLINE_MEMORY = 0.016, 0.022, 0.04
EAR_TINT = np.array([0.99, 0.93, 0.92])  # thin skin shows more blood
HAIRLINE_SOFTNESS = 0.007
SKIN_GLOW, HAIR_GLOW = 1.25, 2.5  # up to this many times the usual colour is not yet sheen
SHEEN_REMOVED = 0.85


@dataclass(frozen=True, eq=False)
class Seen:
    """The de-lit photos, blended, on the grid."""

    colours: Floats  # (n, n, 3)
    weight: Floats
    skin: Floats
    hair: Floats
    glimpse: Floats


@dataclass(frozen=True, eq=False)
class Fill:
    """Per vertex. The fourth channel of a colour is the strength of its grain."""

    skin: Floats  # (vertices, 4)
    hair: Floats  # (vertices, 4)
    inside: Floats  # metres inside the hairline
    tone: Floats  # (3,) the usual skin
    hair_tone: Floats


def continue_colours(seen: Seen, grid: Grid, library: Library, hair: Hair) -> Fill:
    zones = zones_of(library)
    known = seen.weight * grid.skin
    grey = cv2.transform(seen.colours, LUMINANCE[None])
    roughness = np.minimum(abs(grey - cv2.blur(grey, (5, 5))) / (grey + 12), 0.3)
    cells = cv2.merge([*cv2.split(seen.colours), roughness])

    def usual(weights: Floats) -> Floats | None:
        chosen = cells[::2, ::2][weights[::2, ::2] > 0.5]
        if len(chosen) < 20:
            return None
        chosen = chosen[np.argsort(chosen[:, :3] @ LUMINANCE)]
        # Where the brightness ranges widely, much of it is sheen, and the true colour is darker.
        dark, bright = chosen[[len(chosen) // 10, -len(chosen) // 4], :3] @ LUMINANCE + 10
        start = int(np.interp(bright / dark, [1.5, 2.2], [0.3, 0.05]) * len(chosen))
        typical = chosen[start : start + len(chosen) // 3]
        return np.r_[np.median(typical[:, :3], axis=0), np.quantile(chosen[:, 3], 0.65)]

    def continued(weights: Floats, default: Floats, memory: float | Floats) -> Floats:
        values, weight = grid.gather(cells, weights)
        forget = (REACH / memory) ** 2
        return zones.membrane.fit(
            (values * weight[:, None] + default * np.reshape(forget, (-1, 1)))
            / (weight + forget)[:, None],
            weight + forget,
            REACH,
        )

    tone = usual(known * seen.skin * grid.spread(zones.from_face == 0))
    tone = np.median(cells[grid.skin], axis=0) if tone is None else tone
    # On the scalp, whatever is not the skin's colour is hair, however like some skin it looks.
    unlike_skin = np.log((grey + 10) / (tone[:3] @ LUMINANCE + 10)).clip(max=0) ** 2 / 0.3**2
    unlike_skin += (
        np.log(
            (seen.colours[..., 0] + 10)
            / (seen.colours[..., 2] + 10)
            * (tone[2] + 10)
            / (tone[0] + 10)
        )
        ** 2
        / 0.2**2
    )
    may_be_hair, scalp = cv2.split(
        grid.spread(
            smoothstep(np.array([-0.05, 0]), np.array([-0.025, 0.015]), hair.inside[:, None])
        )
    )
    is_hair = np.maximum(
        smoothstep(0.3, 0.7, seen.hair) * may_be_hair,
        smoothstep(0.8, 2, unlike_skin) * scalp * (hair.colour is not None),
    )
    # Whoever has any hair has it at the sides, even when it is cropped too close to tell from skin.
    sides = smoothstep(0.055, 0.065, abs(library.mean[:, 0])) * smoothstep(0.01, 0.02, hair.inside)
    is_hair = np.maximum(is_hair, grid.spread(sides) * (hair.colour is not None))
    glimpsed = np.maximum(known, 0.7 * seen.glimpse * grid.skin)
    # Lips and lids carry on into the mouth and the eye, for as far as they go.
    hidden_in_face = (
        (zones.from_face < 0.02) & (library.mean[:, 2] > 0.06) & (library.openness < 0.5)
    )
    skin = continued(
        known * (1 - is_hair),
        tone + _beard(cells, known, tone, grid, library) * zones.beard[:, None],
        np.where(hidden_in_face, 0.2, SKIN_MEMORY * (1 + 2 * zones.beard)),
    )
    ears = library.ears[:, None]
    skin[:, :3] *= 1 + ears * (EAR_TINT - 1)
    # Folds are darker, and redder for the light that bounces in them.
    skin[:, :3] *= 1 - ears * (1 - smoothstep(0.1, 0.95, library.openness))[:, None] * [
        0.14,
        0.22,
        0.24,
    ]

    hair_tone = usual(glimpsed * is_hair * grid.spread(hair.inside > -0.01))
    if hair.colour is None:
        return Fill(skin, skin, np.full(len(skin), -1.0), tone[:3], tone[:3])
    # In a tight crop, the little hair that shows may not fall on the mesh at all.
    if hair_tone is None or (glimpsed * seen.hair * scalp).sum() < 0.02 * scalp.sum():
        hair_tone = np.r_[hair.colour, 0.04]
    # Where the photo has hair further out or further back than most people, so has the unseen side.
    share, weight = grid.gather(is_hair, glimpsed)
    surprise = (
        share[:, 0] - smoothstep(-HAIRLINE_SOFTNESS, HAIRLINE_SOFTNESS, hair.inside)
    ) * weight
    weight += (REACH / HAIRLINE_MEMORY) ** 2 + 0.3 * (zones.from_ears < 0.01)
    surprise = zones.membrane.fit((surprise / weight)[:, None], weight, REACH)[:, 0]
    inside = np.minimum(hair.inside, 0.02) + np.where(surprise < 0, 0.04, 0.012) * surprise
    inside = np.minimum(inside, zones.from_ears - 0.008 + hair.over_ears)
    matt = smoothstep(2.2, 1.3, (grey + 10) / (hair_tone[:3] @ LUMINANCE + 10))
    # Another hue at the hair's edge is more likely the backdrop's than the hair's.
    tint = seen.colours - cv2.merge([grey] * 3) * np.float32(
        hair_tone[:3] / (hair_tone[:3] @ LUMINANCE + 1)
    )
    matt *= smoothstep(30**2, 15**2, cv2.transform(tint * tint, np.ones((1, 3))))
    strands = continued(glimpsed * is_hair * matt, hair_tone, HAIR_MEMORY)
    strands[:, 3] = max(hair_tone[3], 0.025)
    return Fill(skin, strands, inside, tone[:3], hair_tone[:3])


def _beard(cells: Floats, known: Floats, tone: Floats, grid: Grid, library: Library) -> Floats:
    """What a beard adds to the skin's colour and roughness, as seen beside the chin."""
    zones, (x, y, _) = zones_of(library), library.mean.T
    values, weight = grid.gather(cells, known)
    weight *= zones.beard * (abs(x) > 0.032) * (y < -0.045)
    if weight.sum() < 1:
        return np.zeros(4)
    seen = np.average(values, axis=0, weights=weight)
    # Smooth skin that is darker there is only in the shade.
    return (seen - tone) * smoothstep(1.3, 2.0, seen[3] / (tone[3] + 0.004))


def without_sheen(seen: Seen, fill: Fill, grid: Grid, library: Library) -> Floats:
    """(n, n, 3) the gain that takes highlights, which add white, off skin and hair."""
    zones = zones_of(library)
    # Below the nose, what is white may be a beard.
    bare = (zones.from_face < 0.05) * smoothstep(-0.025, -0.012, library.mean[:, 1])
    bare, scalp = cv2.split(grid.spread(np.column_stack([bare, smoothstep(0, 0.012, fill.inside)])))
    light = (cv2.GaussianBlur(seen.colours, (0, 0), grid.size / 400) / 255) ** 2.2
    red, green, blue = cv2.split(light - ((fill.tone / 255) ** 2.2 * SKIN_GLOW).astype(np.float32))
    white = np.minimum(np.minimum(red, green), blue).clip(0) * bare * (1 - scalp) * (1 - seen.hair)
    grey = cv2.transform(light, LUMINANCE[None]) + 1e-5
    shine = (
        (1 - HAIR_GLOW * float((fill.hair_tone / 255) ** 2.2 @ LUMINANCE + 0.004) / grey).clip(0)
        * scalp
        * seen.hair
    )
    sheen = (white[..., None] / (light + 1e-5) + shine[..., None]) * seen.weight[..., None]
    return (1 - SHEEN_REMOVED * sheen).clip(0.1) ** (1 / 2.2)
