"""A head drawn back through a photo's camera, in its expression and light.

Nothing of the photo is pasted in. It only tells how strong and of what colour some lamps are.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.optimize import nnls

from ..arrays import Floats, Pixels
from ..colour import to_linear, to_srgb
from ..errors import InputError
from ..geometry.camera import Camera
from ..geometry.mesh import sphere_directions
from ..head import HAIR_KEY, Head
from ..shot import Glimpse, Shot
from ..vision.labels import FACE
from .plan.framing import bounds
from .plan.lighting import Lamp, Lighting
from .render.batch import vertices_of
from .render.gbuffer import MASK_CLASSES, GBuffer
from .render.passes import mask_of
from .render.raster import Stage, stage_of
from .render.scene import Objects, Scene, objects_of
from .render.shadows import soft_light

LARGEST = 1024  # pixels across the head. A larger one is enlarged, as its atlas holds no more
MARGIN = 2  # pixels round the head, for the pixel filter
LAMPS, LAMP_SIZE = sphere_directions(14), 90.0  # so wide, in degrees, that they overlap
EVEN_LIGHT = 0.02  # the ridge on the lamps, so that what the photo does not show is lit evenly
# The lit atlas has the main photo's shadows, so it takes only this share of the engine's.
# It stands in for those of the folds that the photo did not show, as inside the lids.
OWN_SHADOWS = 0.35


@dataclass(frozen=True, eq=False)
class Redrawing:
    name: str  # the photo's
    pixels: Pixels  # (height, width, 4) sRGB, and alpha that is not premultiplied
    classes: Pixels  # (height, width) numbers in MASK_CLASSES


def redraw(head: Head) -> Iterator[Redrawing]:
    """One for each photo that the head was made from, at the size of the upright photo."""
    if not head.shots:
        raise InputError("only a head that was just made from photos can be redrawn over them")
    return (redraw_shot(head, shot) for shot in head.shots)


def posed_as(head: Head, shot: Shot) -> Objects:
    return objects_of(head, {**shot.key_values, HAIR_KEY: head.key_values.get(HAIR_KEY, 0)})


def redraw_shot(head: Head, shot: Shot) -> Redrawing:
    objects, (width, height) = posed_as(head, shot), shot.size
    stage = stage_of(objects)
    if shot is head.shots[0]:
        stage = _with_paler_shadows(stage)
        lighting = _lighting(stage, shot.glimpse, "photo", LAMPS[:0])
    else:
        lighting = _lighting(stage, shot.glimpse, "albedo", LAMPS)
    whole = shot.camera.cropped(np.zeros(2), width / shot.camera.size[0], shot.size)
    pixels, classes = np.zeros((height, width, 4), np.uint8), np.zeros((height, width), np.uint8)
    (left, top), (right, bottom) = _box(whole, vertices_of(objects))
    if right > left and bottom > top:
        size = right - left, bottom - top
        zoom = min(1, LARGEST / max(size))
        small = max(round(size[0] * zoom), 1), max(round(size[1] * zoom), 1)
        camera = whole.cropped(np.array([left, top]), zoom, small)
        drawing = stage.draw(Scene(objects, camera, lighting, 0))
        pixels[top:bottom, left:right] = cv2.resize(_straight(drawing.colour), size)
        mask = mask_of(head, drawing.surfaces)
        classes[top:bottom, left:right] = cv2.resize(
            mask, size, interpolation=cv2.INTER_NEAREST_EXACT
        )
    across = slice(None, None, -1 if shot.mirrored else 1)
    return Redrawing(shot.name, pixels[:, across], classes[:, across])


def _with_paler_shadows(stage: Stage) -> Stage:
    sky, batch = stage.sky.copy(), stage.batch
    shown = np.array([part.mask_class in ("skin", "eyes", "teeth") for part in batch.parts])
    lit = np.unique(batch.triangles[shown[batch.triangle_parts]])
    sky[lit] = 1 - OWN_SHADOWS * (1 - sky[lit])
    return replace(stage, sky=sky)


def _box(camera: Camera, vertices: Floats) -> list[list[int]]:
    low, high = bounds(camera.project(vertices)[:, :2])
    corners = np.clip([np.floor(low) - MARGIN, np.ceil(high) + MARGIN], 0, camera.size)
    return list(corners.astype(int).tolist())


def _straight(light: Floats) -> Pixels:
    """From premultiplied linear light."""
    alpha = light[..., 3:].clip(0, 1)
    colours = to_srgb(light[..., :3] / np.maximum(alpha, 1e-6))
    return np.dstack([colours, (alpha * 255 + 0.5).astype(np.uint8)])


def _lighting(stage: Stage, glimpse: Glimpse, texture: str, directions: Floats) -> Lighting:
    """The even light, and the wide lamps from these directions, that best explain the skin."""

    def lighting(colours: Floats) -> Lighting:
        each = zip(directions, colours[1:], strict=True)
        lamps = tuple(Lamp(towards, colour, LAMP_SIZE) for towards, colour in each)
        return Lighting(lamps, colours[0], "", 0.0, texture)

    surfaces = GBuffer(stage.batch, stage.batch.resting, glimpse.camera)
    both = (surfaces.classes() == MASK_CLASSES.index("skin")) & np.isin(glimpse.labels, FACE)
    agreed = cv2.erode(both.astype(np.uint8), np.ones((3, 3), np.uint8))
    fragments = surfaces.centres[np.flatnonzero(agreed.ravel()[surfaces.centres.pixels])]
    alone = np.eye(1 + len(directions))[..., None].repeat(3, axis=2)
    if not len(fragments.pixels):
        return lighting(alone[0])

    each_light = np.column_stack([soft_light(lighting(one))[:, 0] for one in alone])
    shading = fragments.interpolate(stage.soft_transfer(surfaces) @ each_light, surfaces.sides)
    albedo = stage.texture(texture, fragments, glimpse.camera.metres_per_pixel())
    seen = to_linear(glimpse.pixels.reshape(-1, 3)[fragments.pixels])
    # Light is stronger in some photos than in others, and the ridge goes by its share.
    usual = (seen.sum(0) + 1e-6) / ((albedo * shading[:, :1]).sum(0) + 1e-6)
    weights = 1 / (seen.mean(0) + 1e-6) / np.sqrt(len(seen))
    ridge, colours = EVEN_LIGHT * np.eye(len(alone))[1:], []
    for channel in range(3):
        rows = shading * (albedo * usual * weights)[:, channel, None]
        wanted = np.r_[(seen * weights)[:, channel], np.zeros(len(ridge))]
        colours.append(nnls(np.vstack([rows, ridge]), wanted)[0] * usual[channel])
    return lighting(np.column_stack(colours))
