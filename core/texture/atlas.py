"""Baking the atlas: the photos without their light, blended, over the fill."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Pixels
from ..geometry.alignment import smoothstep
from ..geometry.mesh import unit
from ..library.zones import zones_of
from ..parts.eyes.painting import paint_eyes, read_eyes
from ..parts.hair import Hair
from ..parts.mouth import mouth_colours
from ..shape.shape import Shape
from ..vision.sighting import Sighting
from .filling import Seen, continue_colours
from .grid import Grid, boxes_over, gained, grid_of
from .highlights import highlight_removal
from .layers import Layer, layer_of
from .light import estimate_light
from .mapping import Mapping, map_photo, mirrored
from .painting import paint, straightness

DETAIL = 1.7  # the face's pixels per metre, over the atlas's size
GRID = 512
MATCH_REACH = 0.008  # metres over which a further photo takes on the colours of those before it


@dataclass(frozen=True, eq=False)
class Atlas:
    albedo: Pixels
    colours: Pixels  # in the main photo's light
    main: Mapping


@dataclass(frozen=True, eq=False)
class _Contribution:
    layer: Layer
    gain: Floats  # (n, n, 3) removes its light
    share: Floats  # (n, n) how far it covers what was there before it


def bake_atlas(shape: Shape, hair: Hair, sightings: Sequence[Sighting], size: int) -> Atlas:
    library, grid = shape.library, grid_of(shape.library, min(GRID, size // 2))
    mappings = [map_photo(shape, n, one, hair, DETAIL * size) for n, one in enumerate(sightings)]
    layers = [layer_of(mapping, grid) for mapping in mappings]
    lights = [estimate_light(layer, grid, library, hair) for layer in layers]
    if _is_lopsided(layers, grid, shape):
        layers += [layer_of(mirrored(mapping, library), grid) for mapping in mappings]
        lights += [library.mirror.on(light) for light in lights]
    seen, parts = _blend(layers, lights, len(mappings), grid, shape)

    fill = continue_colours(seen, grid, library, hair)
    matt = highlight_removal(seen, fill, grid, library)
    eyes = read_eyes(shape, sightings[0], fill.tone)
    others = mouth_colours(library, sightings[0], eyes.exposure)
    painting = paint(fill, others, grid, library, size, straightness(mappings[0]))

    # The photos lie over each other, and then over the fill, by as much as they are trusted.
    covered, uncovered = seen.weight * grid.skin, np.ones_like(seen.weight)
    shares: list[Floats] = []
    for part in reversed(parts):
        shares.insert(0, covered * uncovered * (part.share if part is not parts[0] else 1))
        uncovered = uncovered * (1 - part.share)
    gains = [part.gain * matt * _tripled(share) for part, share in zip(parts, shares, strict=True)]
    # In the main photo's light, that photo counts as it is, and the rest takes its light on.
    own = _tripled(layers[0].shown)
    bare, relit = _tripled(1 - covered), (1 - own) / parts[0].gain
    albedo, colours = painting.times(bare), painting.times(bare * relit)
    for box in paint_eyes(albedo, eyes, shape, grid):
        colours[box] = gained(albedo[box], relit, size, box)
    for part, gain in zip(parts, gains, strict=True):
        lit = gain * relit + (own if part is parts[0] else 0)
        for box in boxes_over(part.layer.shown > 0, size):
            sharp = part.layer.sharp(size, box)
            albedo[box] = cv2.add(albedo[box], gained(sharp, gain, size, box))
            colours[box] = cv2.add(colours[box], gained(sharp, lit, size, box))
    if not any(one.regions.coloured for one in sightings):  # gums and ears were painted red
        albedo, colours = (
            _tripled(cv2.cvtColor(one, cv2.COLOR_RGB2GRAY)) for one in (albedo, colours)
        )
    return Atlas(albedo, colours, mappings[0])


def _is_lopsided(layers: Sequence[Layer], grid: Grid, shape: Shape) -> bool:
    """Whether one side of the head is seen where the other is not, on more than a few spots."""
    seen = grid.gather(layers[0].weight, np.max([layer.weight for layer in layers], axis=0))[1][
        :, None
    ]
    membrane = zones_of(shape.library).membrane
    return bool(
        (shape.library.mirror.on(seen) - seen > 0.6)[membrane.used, 0] @ membrane.areas > 0.002
    )


def _blend(
    layers: Sequence[Layer], lights: Sequence[Floats], direct: int, grid: Grid, shape: Shape
) -> tuple[Seen, list[_Contribution]]:
    """The first `direct` layers show their spots themselves; the rest are mirror images."""
    membrane, first = zones_of(shape.library).membrane, layers[0]
    parts = [_Contribution(first, grid.spread(np.exp(-lights[0])), first.weight)]
    seen = Seen(first.colours * parts[0].gain, first.weight, first.skin, first.hair, first.grazing)
    # The main photo keeps all that it sees well, as the others never line up with it exactly.
    quality = first.weight * grid.spread(
        first.mapping.visibility.facing * (1.15 + _features(shape))
    )
    # The further the head is turned, the more its far side gains from the near side's mirror image.
    mirror = 0.6 + 0.7 * smoothstep(0.3, 0.6, abs(unit(shape.cameras[0].position)[0]))
    for number, (layer, light) in enumerate(zip(layers[1:], lights[1:], strict=True), 1):
        both = seen.weight * layer.weight * grid.skin
        (theirs, weight), (own, _) = (
            grid.gather(seen.colours, both),
            grid.gather(layer.colours, both),
        )
        step = (np.log(theirs + 8) - np.log(own * np.exp(-light) + 8)).clip(-0.5, 0.5)
        gain = grid.spread(np.exp(membrane.fit(step, weight, MATCH_REACH) - light))
        offered = layer.weight * grid.spread(layer.mapping.visibility.facing)
        offered *= 1 if number < direct else mirror
        share = smoothstep(-0.12, 0.12, offered - quality)
        share = share * layer.weight / (share * layer.weight + (1 - share) * seen.weight + 1e-6)
        quality = np.maximum(quality, offered)
        seen = Seen(
            seen.colours + (layer.colours * gain - seen.colours) * share[..., None],
            np.maximum(seen.weight, layer.weight),
            seen.skin + (layer.skin - seen.skin) * share,
            seen.hair + (layer.hair - seen.hair) * share,
            seen.grazing * (1 - share) + layer.grazing * share,
        )
        parts.append(_Contribution(layer, gain, share))
    return seen, parts


def _features(shape: Shape) -> Floats:
    """(vertices,) 1 around the eyes and the mouth, where expressions differ between photos."""
    return smoothstep(0.06, 0.075, shape.library.mean[:, 2]) * 0.5


def _tripled(grey: NDArray[Any]) -> NDArray[Any]:
    return cv2.merge([grey] * 3)
