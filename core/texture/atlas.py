"""Baking the atlas: the photos without their light, blended, over the fill."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Pixels
from ..parts.eyes.colours import measure_eyes
from ..parts.eyes.painting import paint_eyes
from ..parts.mouth import mouth_colours
from ..shape.shape import Shape
from ..vision.sighting import Sighting
from .blending import Blend, Contribution, blend_layers, is_one_sided, shares_of
from .delighting import without_crushed
from .evening import even_out, smile_of
from .filling import doubt_of, fill_unseen
from .grid import Grid, boxes_over, gain_codes, gained, grid_of
from .layers import Layer, layer_of
from .light import estimate_light
from .logarithms import from_log
from .mapping import PhotoMapping, map_photo, mirrored
from .painting import paint_fill
from .relighting import light_on
from .surroundings import surroundings_of

FACE_DETAIL = 1.7  # the face's pixels per metre, over the atlas's size
MOST_GAIN = 2.5  # on a photo's texels. More would enlarge their noise; the fill makes up the rest
LARGEST_GRID = 512  # cells a side


@dataclass(frozen=True, eq=False)
class Atlas:
    albedo: Pixels
    colours: Pixels  # in the main photo's light
    main: PhotoMapping
    as_it_is: Floats  # (n, n) 1 where `colours` is the main photo, unchanged


def bake_atlas(shape: Shape, sightings: Sequence[Sighting], size: int, shaved: bool) -> Atlas:
    """The first sighting is the main photo. `size` is the atlas's texels a side.

    The head is bald, unless it is `shaved`: then its hair is stubble, which stays in the skin.
    """
    library, grid = shape.library, grid_of(shape.library, min(LARGEST_GRID, size // 2))
    detail = FACE_DETAIL * size
    mappings = [map_photo(shape, n, one, shaved, detail) for n, one in enumerate(sightings)]
    blend, contributions = blend_photos(mappings, shape, grid)
    doubt = doubt_of(blend, grid, library)
    fill = fill_unseen(blend, doubt, surroundings_of(sightings[0]), shaved, grid, library)
    evening = even_out(blend, doubt, fill, smile_of(shape), grid, library)

    eyes = measure_eyes(shape, sightings[0], fill.skin_tone)
    mouth = mouth_colours(library, sightings[0], eyes.exposure)
    main, from_photos = contributions[0], blend.weight * evening.kept * grid.skin
    painted = paint_fill(fill, mouth, from_photos, mappings[0], grid, library, size)

    # Both textures are sums: the fill where no photo is trusted, plus each photo's share.
    # In the lit one the main photo keeps its light, and all the rest is given that light.
    from_main, from_fill = main.layer.shown * evening.kept, _as_rgb(1 - from_photos)
    shares, gains = shares_of(contributions, from_photos), []
    for one, share in zip(contributions, shares, strict=True):
        wanted = one.gain * evening.gain
        gains.append(np.minimum(wanted, MOST_GAIN) * _as_rgb(share))
        lacking = (wanted * _as_rgb(share) - gains[-1]) * one.layer.colours
        from_fill += lacking / (from_log(fill.colours) + 1)
    light = light_on(fill, main.layer.colours * evening.lit_gain, from_main, grid, library)
    relit = _as_rgb(1 - from_main) * light
    albedo, colours = painted.times(from_fill), painted.times(from_fill * relit)
    for box in paint_eyes(albedo, eyes, shape, grid):
        colours[box] = gained(albedo[box], gain_codes(relit), size, box)

    for one, share, gain in zip(contributions, shares, gains, strict=True):
        lit_gain = gain * relit + (_as_rgb(from_main) * evening.lit_gain if one is main else 0)
        _add_photo(
            one.layer, from_main * (one is main) + share, (albedo, gain), (colours, lit_gain)
        )

    if not any(one.regions.coloured for one in sightings):  # the gums and ears were painted red
        albedo, colours = _without_colour(albedo), _without_colour(colours)
    return Atlas(albedo, colours, mappings[0], from_main * (1 - blend.shaded))


def blend_photos(
    mappings: Sequence[PhotoMapping], shape: Shape, grid: Grid
) -> tuple[Blend, list[Contribution]]:
    library = shape.library
    layers = [layer_of(mapping, grid) for mapping in mappings]
    lights = [estimate_light(layer, grid, library) for layer in layers]
    layers = [without_crushed(*pair, grid, library) for pair in zip(layers, lights, strict=True)]
    if is_one_sided(layers, grid, library):
        for mapping, light in zip(mappings, map(library.mirror.on, lights[:]), strict=True):
            twin = layer_of(mirrored(mapping, library), grid)
            layers.append(without_crushed(twin, light, grid, library))
            lights.append(light)
    return blend_layers(layers, lights, len(mappings), grid, shape)


def _add_photo(layer: Layer, used: Floats, *targets: tuple[Pixels, Floats]) -> None:
    """Add the photo to each atlas in place where it is `used`, times that atlas's gain."""
    coded = [(atlas, gain_codes(gain)) for atlas, gain in targets]
    size = len(targets[0][0])
    for box in boxes_over(used > 0.01, size):
        texels = layer.texels(size, box)
        for atlas, codes in coded:
            atlas[box] = cv2.add(atlas[box], gained(texels, codes, size, box))


def _without_colour(picture: Pixels) -> Pixels:
    return _as_rgb(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY))


def _as_rgb(grey: NDArray[Any]) -> NDArray[Any]:
    return cv2.merge([grey] * 3)
