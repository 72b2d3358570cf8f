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
from face_from_photo.core.views.lighting import SKY_SHAPE, SUN_SIZE, sky_cells
from face_from_photo.core.views.presets import DATA, ENVIRONMENTS

MOST_LAMPS = 2
LEAST_SHARE = 0.1  # of all the light, for a bright spot to be worth a shadow of its own


def read_hdri(name: str) -> Floats:
    folder = Path(bpy.utils.system_resource("DATAFILES", path="studiolights/world"))
    image = bpy.data.images.load(str(folder / f"{name}.exr"))
    pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return pixels[::-1, :, :3].clip(0)


def reduce(hdri: Floats) -> tuple[Floats, Floats]:
    """The sky, and (lamps, 6) of direction and colour, which together keep all the light."""
    cells, areas = sky_cells(hdri.shape[:2])
    light = hdri.reshape(-1, 3) * areas[:, None]
    light *= areas.sum() / (light @ LUMINANCE).sum()
    lamps = []
    for _ in range(MOST_LAMPS):
        power = light @ LUMINANCE
        spot = cells @ cells[np.argmax(power / areas)] > np.cos(np.radians(SUN_SIZE))
        if power[spot].sum() > LEAST_SHARE * areas.sum():
            lamps.append([*unit(power[spot] @ cells[spot]), *light[spot].sum(0)])
            light[spot] = 0
    rows, columns = SKY_SHAPE
    binned = light.reshape(rows, len(hdri) // rows, columns, -1, 3).sum((1, 3))
    return binned / sky_cells()[1].reshape(rows, columns, 1), np.reshape(lamps, (-1, 6))


if __name__ == "__main__":
    arrays: dict[str, Any] = {}
    for name in ENVIRONMENTS:
        sky, lamps = reduce(read_hdri(name))
        arrays |= {f"{name}_sky": sky.astype(np.float16), f"{name}_lamps": lamps}
        print(f"{name}: {len(lamps)} lamps, brightest cell {sky.max():.1f} times the mean")
    np.savez_compressed(DATA / "environments.npz", **arrays)
