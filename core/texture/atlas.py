"""Baking the atlas: the photos without their light, blended, over the fill."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
from numpy.typing import NDArray

from ..arrays import Floats, Pixels
from ..parts.eyes.colours import measure_eyes
from ..parts.eyes.painting import paint_eyes
from ..parts.hair import Hairstyle
from ..parts.mouth import mouth_colours
from ..shape.shape import Shape
from ..vision.sighting import Sighting
from .blending import Blend, Contribution, blend_layers, is_one_sided, shares_of
from .filling import fill_unseen
from .grid import Grid, boxes_over, gain_codes, gained, grid_of
from .layers import Layer, layer_of
from .light import estimate_light
from .mapping import PhotoMapping, map_photo, mirrored
from .painting import paint_fill, straightness

FACE_DETAIL = 1.7  # the face's pixels per metre, over the atlas's size
LARGEST_GRID = 512  # cells a side


@dataclass(frozen=True, eq=False)
class Atlas:
    albedo: Pixels
    colours: Pixels  # in the main photo's light
    main: PhotoMapping


def bake_atlas(shape: Shape, hair: Hairstyle, sightings: Sequence[Sighting], size: int) -> Atlas:
    """The first sighting is the main photo. `size` is the atlas's texels a side."""
    library, grid = shape.library, grid_of(shape.library, min(LARGEST_GRID, size // 2))
    detail = FACE_DETAIL * size
    mappings = [map_photo(shape, n, one, hair, detail) for n, one in enumerate(sightings)]
    blend, contributions = _blend_photos(mappings, shape, hair, grid)

    fill = fill_unseen(blend, grid, library, hair)
    eyes = measure_eyes(shape, sightings[0], fill.skin_tone)
    mouth = mouth_colours(library, sightings[0], eyes.exposure)
    painted = paint_fill(fill, mouth, grid, library, size, straightness(mappings[0]))

    # Both textures are sums: the fill where no photo is trusted, plus each photo's share.
    # In the lit one the main photo counts as it is, and all the rest is given that photo's light.
    main, from_photos = contributions[0], blend.weight * grid.skin
    as_it_is, from_fill = _as_rgb(main.layer.shown), _as_rgb(1 - from_photos)
    relit = (1 - as_it_is) / main.gain
    albedo, colours = painted.times(from_fill), painted.times(from_fill * relit)
    for box in paint_eyes(albedo, eyes, shape, grid):
        colours[box] = gained(albedo[box], gain_codes(relit), size, box)

    for one, share in zip(contributions, shares_of(contributions, from_photos), strict=True):
        gain = one.gain * _as_rgb(share)
        lit_gain = gain * relit + (as_it_is if one is main else 0)
        _add_photo(one.layer, (albedo, gain), (colours, lit_gain))

    if not any(one.regions.coloured for one in sightings):  # the gums and ears were painted red
        albedo, colours = _without_colour(albedo), _without_colour(colours)
    return Atlas(albedo, colours, mappings[0])


def _blend_photos(
    mappings: Sequence[PhotoMapping], shape: Shape, hair: Hairstyle, grid: Grid
) -> tuple[Blend, list[Contribution]]:
    library = shape.library
    layers = [layer_of(mapping, grid) for mapping in mappings]
    lights = [estimate_light(layer, grid, library) for layer in layers]
    if is_one_sided(layers, grid, library):
        layers += [layer_of(mirrored(mapping, library), grid) for mapping in mappings]
        lights += [library.mirror.on(light) for light in lights]
    return blend_layers(layers, lights, len(mappings), grid, shape)


def _add_photo(layer: Layer, *targets: tuple[Pixels, Floats]) -> None:
    """Add the photo to each atlas in place, times the (n, n, 3) gain that is paired with it."""
    coded = [(atlas, gain_codes(gain)) for atlas, gain in targets]
    size = len(targets[0][0])
    for box in boxes_over(layer.shown > 0, size):
        texels = layer.texels(size, box)
        for atlas, codes in coded:
            atlas[box] = cv2.add(atlas[box], gained(texels, codes, size, box))


def _without_colour(picture: Pixels) -> Pixels:
    return _as_rgb(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY))


def _as_rgb(grey: NDArray[Any]) -> NDArray[Any]:
    return cv2.merge([grey] * 3)
