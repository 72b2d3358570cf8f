"""Baking the atlas: the photos without their light, blended, over the fill."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats, Pixels
from ..geometry.alignment import smoothstep
from ..library.zones import zones_of
from ..shape.hair import Hair
from ..shape.shape import Shape
from ..vision.sighting import Sighting
from .eyes import paint_eyes, read_eyes
from .filling import Seen, continue_colours, paint, straightness, without_sheen
from .grid import Grid, enlarged, grid_of
from .layers import Layer, layer_of
from .light import estimate_light
from .mapping import Mapping, map_photo, mirrored
from .mouth import mouth_colours

DETAIL = 1.7  # the face's pixels per metre, over the atlas's size
GRID = 512
UNIT_GAIN = 80  # gains are applied as 8-bit pictures, where this code is 1
MATCH_REACH = 0.008  # metres over which a further photo takes on the colours of those before it


@dataclass(frozen=True, eq=False)
class Atlas:
    albedo: Pixels
    colours: Pixels  # in the main photo's light
    main: Mapping


@dataclass(frozen=True, eq=False)
class _Part:
    layer: Layer
    gain: Floats  # (n, n, 3) removes its light
    share: Floats  # (n, n) how far it covers what was there before it


def bake_atlas(shape: Shape, hair: Hair, sightings: Sequence[Sighting], size: int) -> Atlas:
    library, grid = shape.library, grid_of(shape.library, min(GRID, size // 2))
    mappings = [map_photo(shape, n, one, hair, DETAIL * size) for n, one in enumerate(sightings)]
    layers = [layer_of(mapping, grid) for mapping in mappings]
    lights = [estimate_light(layer, grid, library, hair) for layer in layers]
    if _is_lopsided(layers, grid, shape):
        layers += [layer_of(mirrored(mapping, shape), grid) for mapping in mappings]
        lights += [library.mirror.on(light) for light in lights]
    seen, parts = _blend(layers, lights, len(mappings), grid, shape)

    fill = continue_colours(seen, grid, library, hair)
    matt = without_sheen(seen, fill, grid, library)
    eyes = read_eyes(shape, sightings[0], fill.tone)
    strands = straightness(
        mappings[0].picture, mappings[0].masks[..., 0] * mappings[0].masks[..., 3]
    )
    albedo = paint(
        fill, mouth_colours(library, sightings[0], eyes.exposure), grid, library, size, strands
    )
    # The photos are laid over each other, and then over the fill, by as much as they are trusted.
    sharp = layers[0].sharp(size)
    photos = _gained(sharp, parts[0].gain * matt)
    for part in parts[1:]:
        photos = _over(_gained(part.layer.sharp(size), part.gain * matt), photos, part.share)
    albedo = _over(photos, albedo, seen.weight * grid.skin)
    paint_eyes(albedo, eyes, shape, grid)
    if not any(
        one.regions.coloured for one in sightings
    ):  # gums and ears were given their usual red
        albedo = cv2.cvtColor(cv2.cvtColor(albedo, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    colours = _over(sharp, _gained(albedo, 1 / parts[0].gain), layers[0].weight)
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
) -> tuple[Seen, list[_Part]]:
    """The first `direct` layers show their spots themselves; the rest are mirror images."""
    membrane, first = zones_of(shape.library).membrane, layers[0]
    parts = [_Part(first, grid.spread(np.exp(-lights[0])), first.weight)]
    seen = Seen(first.colours * parts[0].gain, first.weight, first.skin, first.hair, first.glimpse)
    # The main photo keeps all that it sees well, as the others never line up with it exactly.
    quality = first.weight * grid.spread(first.mapping.facing * (1.15 + _features(shape)))
    for number, (layer, light) in enumerate(zip(layers[1:], lights[1:], strict=True), 1):
        both = seen.weight * layer.weight * grid.skin
        (theirs, weight), (own, _) = (
            grid.gather(seen.colours, both),
            grid.gather(layer.colours, both),
        )
        step = (np.log(theirs + 8) - np.log(own * np.exp(-light) + 8)).clip(-0.5, 0.5)
        gain = grid.spread(np.exp(membrane.fit(step, weight, MATCH_REACH) - light))
        offered = layer.weight * grid.spread(layer.mapping.facing) * (1 if number < direct else 0.6)
        share = smoothstep(-0.12, 0.12, offered - quality)
        share = share * layer.weight / (share * layer.weight + (1 - share) * seen.weight + 1e-6)
        quality = np.maximum(quality, offered)
        seen = Seen(
            seen.colours + (layer.colours * gain - seen.colours) * share[..., None],
            np.maximum(seen.weight, layer.weight),
            seen.skin + (layer.skin - seen.skin) * share,
            seen.hair + (layer.hair - seen.hair) * share,
            seen.glimpse * (1 - share) + layer.glimpse * share,
        )
        parts.append(_Part(layer, gain, share))
    return seen, parts


def _features(shape: Shape) -> Floats:
    """(vertices,) 1 around the eyes and the mouth, where expressions differ between photos."""
    return smoothstep(0.06, 0.075, shape.library.mean[:, 2]) * 0.5


def _gained(picture: Pixels, gain: Floats) -> Pixels:
    return cv2.multiply(
        picture,
        enlarged(cv2.convertScaleAbs(gain, alpha=UNIT_GAIN), len(picture)),
        scale=1 / UNIT_GAIN,
    )


def _over(top: Pixels, bottom: Pixels, share: Floats) -> Pixels:
    share = share.astype(np.float32)
    return cv2.blendLinear(top, bottom, enlarged(share, len(top)), enlarged(1 - share, len(top)))
