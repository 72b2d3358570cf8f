"""Reduce Blender's bundled HDRIs to the small skies and lamps that both engines use.

The HDRIs are by Greg Zaal (Poly Haven), CC0. Run: python scripts/build_environments.py
"""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from face_from_photo.core.arrays import Floats
from face_from_photo.core.colour import LUMINANCE
from face_from_photo.core.geometry.mesh import unit
from face_from_photo.core.views.plan.lighting import SKY_SHAPE, sky_cells
from face_from_photo.core.views.plan.presets import DATA, ENVIRONMENTS

SPOT = 30.0  # degrees from the middle of a bright spot to the edge of what its lamp stands for
SKY_BLUR = 16.0  # degrees; it hardly shows on skin, and a smooth sky needs few samples
MOST_LAMPS = 2
LEAST_SHARE = 0.1  # of all the light, for a bright spot to be worth a shadow of its own


def read_hdri(name: str) -> Floats:
    folder = Path(bpy.utils.system_resource("DATAFILES", path="studiolights/world"))
    image = bpy.data.images.load(str(folder / f"{name}.exr"))
    pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return pixels[::-1, :, :3].clip(0)


def reduce(hdri: Floats) -> tuple[Floats, Floats]:
    """The sky, and (lamps, 7) of direction, colour and size, which together keep all the light."""
    cells, areas = sky_cells(hdri.shape[:2])
    light = hdri.reshape(-1, 3) * areas[:, None]
    light *= areas.sum() / (light @ LUMINANCE).sum()
    lamps = []
    for _ in range(MOST_LAMPS):
        power = light @ LUMINANCE
        coarse = _spread(_binned(light, hdri.shape[:2]), SPOT / 2) @ LUMINANCE
        spot = cells @ sky_cells()[0][coarse.argmax()] > np.cos(np.radians(SPOT))
        # Only what stands above the sky's mean goes to the lamp, so that no hole is left.
        excess = (1 - areas[spot] / np.maximum(power[spot], 1e-12) * power.sum() / 4).clip(0)
        taken = light[spot] * excess[:, None]
        if (weights := taken @ LUMINANCE).sum() > LEAST_SHARE * areas.sum():
            middle = weights @ cells[spot] / weights.sum()
            # A disc of this size has the same mean direction.
            size = 2 * np.degrees(np.arccos(2 * np.linalg.norm(middle) - 1))
            lamps.append([*unit(middle), *taken.sum(0), size])
            light[spot] -= taken
    sky = _spread(_binned(light, hdri.shape[:2]), SKY_BLUR)
    return sky.reshape(*SKY_SHAPE, 3), np.reshape(lamps, (-1, 7))


def _binned(light: Floats, shape: tuple[int, ...]) -> Floats:
    rows, columns = SKY_SHAPE
    return light.reshape(rows, shape[0] // rows, columns, -1, 3).sum((1, 3)).reshape(-1, 3)


def _spread(light: Floats, degrees: float) -> Floats:
    """The radiance of the sky's cells when each one's light is blurred by this deviation."""
    cells, areas = sky_cells()
    weights = np.exp((cells @ cells.T - 1) / np.radians(degrees) ** 2)
    return weights / (areas @ weights) @ light


if __name__ == "__main__":
    arrays: dict[str, Any] = {}
    for name in ENVIRONMENTS:
        sky, lamps = reduce(read_hdri(name))
        arrays |= {f"{name}_sky": sky.astype(np.float16), f"{name}_lamps": lamps}
        print(f"{name}: lamps of {lamps[:, 6].round()} degrees, a sky up to {sky.max():.1f}")
    np.savez_compressed(DATA / "environments.npz", **arrays)
