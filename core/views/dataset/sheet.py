"""Contact sheets."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from ...arrays import Pixels
from ...colour import to_linear, to_srgb
from ...head import Head
from ..plan.presets import CameraPreset, LampPreset, LightPreset, Setup
from ..plan.spread import fixed
from ..plan.view import plan_view
from ..render.raster import Raster
from ..render.scene import resting_objects, scene_of
from ..settings import ViewOptions

Item = TypeVar("Item")

PAPER = (40, 42, 46)
GAP = 2  # pixels between pictures
WALL = ((120, 126, 136), (66, 70, 78))  # sRGB, at the top and the bottom of a portrait
PORTRAIT_FILL = 0.84  # of the picture's side
# A soft key from above and to one side, in as much even light.
PORTRAIT = LightPreset(
    setups=(Setup((LampPreset(fixed(-25), fixed(25), fixed(0.55), fixed(25)),), fixed(0.55)),)
)
# Yaw, pitch and light: one row round the head, and one under other lights.
PREVIEWS: tuple[tuple[float, float, str | LightPreset], ...] = (
    *((yaw, 0, PORTRAIT) for yaw in (-90, -40, 0, 40, 90)),
    (-20, -4, "rembrandt"),
    (15, -20, "three-point"),
    (160, -5, PORTRAIT),
    (-15, 10, "side"),
    (25, 0, "overhead"),
)


def evenly(items: Sequence[Item], most: int) -> list[Item]:
    """No more than `most` of the items, from the whole of their range."""
    count = min(most, len(items))
    return [items[n * len(items) // count] for n in range(count)]


def contact_sheet(pictures: Sequence[Pixels], columns: int | None = None) -> Pixels:
    """Pictures of one size in rows, by default on a sheet about half as wide again as high."""
    height, width = (side + GAP for side in pictures[0].shape[:2])
    columns = columns or min(len(pictures), math.ceil(math.sqrt(1.5 * len(pictures))))
    rows = math.ceil(len(pictures) / columns)
    sheet = np.full((rows * height + GAP, columns * width + GAP, 3), PAPER, np.uint8)
    for number, picture in enumerate(pictures):
        top, left = number // columns * height, number % columns * width
        sheet[top + GAP : top + height, left + GAP : left + width] = picture
    return sheet


def preview_sheet(head: Head, size: tuple[int, int] = (300, 360)) -> Pixels:
    """One head from all round and under a few lights."""
    return contact_sheet(portraits(head, PREVIEWS, size), columns=5)


def portraits(
    head: Head, shots: Sequence[tuple[float, float, str | LightPreset]], size: tuple[int, int]
) -> list[Pixels]:
    """The head before a grey wall at each yaw, pitch and light, drawn by the raster engine."""
    options = ViewOptions(views=1, size=size, expressions="photo")
    wall = to_linear(np.linspace(*WALL, size[1]).astype(np.uint8))[:, None]
    pictures = []
    with Raster().open(resting_objects(head)) as draw:
        for yaw, pitch, lights in shots:
            cameras = CameraPreset(yaw=fixed(yaw), pitch=fixed(pitch), fill=fixed(PORTRAIT_FILL))
            view = plan_view(head, "", replace(options, cameras=cameras, lights=lights), 0)
            drawn = draw(scene_of(head, view)).colour
            pictures.append(to_srgb(drawn[..., :3] + wall * (1 - drawn[..., 3:])))
    return pictures
