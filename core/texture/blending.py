"""Laying the photos and their mirror images over each other, each without its light."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats
from ..geometry.mesh import unit
from ..library.format import Library
from ..library.zones import zones_of
from ..ramp import Ramp
from ..shape.shape import Shape
from .delighting import delighting_gain
from .grid import Grid
from .layers import Layer
from .logarithms import to_log

# Mirror images are used if this many square metres of skin are seen so much less than their twins.
ONE_SIDED_AREA, ONE_SIDED_WEIGHT = 0.002, 0.6
FACE_WORTH = 6  # on the face, each square metre counts this many times

# A layer's quality at a spot is its weight times the cosine to its camera, and the best one wins.
BETTER = Ramp(-0.12, 0.12)  # the difference in quality over which two layers cross-fade
# The main photo counts for more, as the others never line up with it exactly; most of all around
# the eyes and the mouth, where expressions differ between photos.
MAIN_QUALITY, MAIN_FEATURE_BONUS = 1.15, 0.5
# A mirror image counts for less than a photo, but for more once the head is turned far enough that
# the main photo's far side is poor.
MIRROR_QUALITY, MIRROR_TURNED_BONUS = 0.6, 0.7
TURNED = Ramp(0.3, 0.6)  # the sine of the head's turn

# A further layer takes on the colours of those before it, so that no seam shows.
MATCH_REACH = 0.008  # metres
LARGEST_MATCH = 0.5  # the logarithm of a gain; more than that is no difference in light


@dataclass(frozen=True, eq=False)
class Blend:
    """All the de-lit layers as one. The maps are those of a `Layer`."""

    colours: Floats  # (n, n, 3)
    weight: Floats
    shown: Floats
    oblique: Floats
    shaded: Floats
    skin: Floats
    growth: Floats
    features: Floats


@dataclass(frozen=True, eq=False)
class Contribution:
    layer: Layer
    gain: Floats  # (n, n, 3) removes its light
    opacity: Floats  # (n, n) how far it covers the layers before it


def is_one_sided(layers: Sequence[Layer], grid: Grid, library: Library) -> bool:
    """Whether one side of the head is seen where the other is not, on more than a few spots."""
    best = np.max([layer.weight for layer in layers], axis=0)
    seen = grid.gather(best, best)[1]
    lacking = library.mirror.on(seen[:, None])[:, 0] - seen > ONE_SIDED_WEIGHT
    zones = zones_of(library)
    worth = 1 + (FACE_WORTH - 1) * zones.charted
    return bool((lacking * worth) @ zones.areas > ONE_SIDED_AREA)


def blend_layers(
    layers: Sequence[Layer], lights: Sequence[Floats], photos: int, grid: Grid, shape: Shape
) -> tuple[Blend, list[Contribution]]:
    """The first `photos` layers are the photos themselves, and the rest their mirror images."""
    main, zones = layers[0], zones_of(shape.library)
    gain = delighting_gain(main, lights[0], grid, shape.library)
    contributions = [Contribution(main, gain, np.ones_like(main.weight))]
    blend = Blend(main.colours * gain, main.weight, main.shown, *_masks(main))
    favour = MAIN_QUALITY + MAIN_FEATURE_BONUS * zones.eyes_and_mouth
    best = main.weight * grid.spread(main.mapping.visibility.facing * favour)
    turn = abs(unit(shape.cameras[0].position)[0])
    for number, (layer, light) in enumerate(zip(layers[1:], lights[1:], strict=True), 1):
        quality = layer.weight * grid.spread(layer.mapping.visibility.facing)
        if number >= photos:
            quality *= MIRROR_QUALITY + MIRROR_TURNED_BONUS * float(TURNED(turn))
        wins = BETTER(quality - best)
        # Where only one of the two shows a spot, it counts whole, however poor.
        opacity = wins * layer.weight / (wins * layer.weight + (1 - wins) * blend.weight + 1e-6)
        gain = _matching_gain(layer, light, blend, grid, shape.library)
        contributions.append(Contribution(layer, gain, opacity))
        blend, best = _covered(blend, contributions[-1]), np.maximum(best, quality)
    return blend, contributions


def shares_of(contributions: Sequence[Contribution], total: Floats) -> list[Floats]:
    """How the (n, n) `total` divides among the layers, once the later ones cover the earlier."""
    shares: list[Floats] = []
    for contribution in reversed(contributions):
        shares.insert(0, total * contribution.opacity)
        total = total * (1 - contribution.opacity)
    return shares


def _matching_gain(
    layer: Layer, light: Floats, blend: Blend, grid: Grid, library: Library
) -> Floats:
    """(n, n, 3) takes the layer's light off, and evens out what still differs from the blend."""
    both = blend.weight * layer.weight * grid.skin
    wanted, weight = grid.gather(blend.colours, both)
    gain = delighting_gain(layer, light, grid, library)
    own = grid.gather(layer.colours * gain, both)[0]
    step = (to_log(wanted) - to_log(own)).clip(-LARGEST_MATCH, LARGEST_MATCH)
    return gain * grid.spread(np.exp(zones_of(library).membrane.fit(step, weight, MATCH_REACH)))


def _covered(blend: Blend, top: Contribution) -> Blend:
    layer, opacity = top.layer, top.opacity
    colours = cv2.blendLinear(layer.colours * top.gain, blend.colours, opacity, 1 - opacity)
    masks = zip(_masks(blend), _masks(layer), strict=True)
    return Blend(
        colours,
        np.maximum(blend.weight, layer.weight),
        np.maximum(blend.shown, layer.weight),
        *(under + (over - under) * opacity for under, over in masks),
    )


def _masks(maps: Layer | Blend) -> tuple[Floats, ...]:
    return maps.oblique, maps.shaded, maps.skin, maps.growth, maps.features
