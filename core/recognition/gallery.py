"""The crops that a recogniser learns from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Pixels
from ..vision.crops.descriptors import CROP
from ..vision.crops.placement import Placement
from ..vision.windows import Pyramid

# The deviations of an altered copy: of a step of its placement, of the change in log brightness
# across it, and of the change over all of it.
JITTER = np.array([0.015, 0.015, 0.03, 0.04, 0.0])
RELIGHT = 0.3
EXPOSURE = RELIGHT / 3
MIRRORED_YAW = 15  # degrees; a face that is turned further would then look the wrong way


@dataclass(frozen=True, eq=False)
class Crops:
    pixels: Pixels  # (n, CROP, CROP, 3), each turned to the right
    yaws: Floats  # (n,) degrees, never negative

    def __len__(self) -> int:
        return len(self.yaws)

    def __getitem__(self, which: slice | Ints) -> "Crops":
        return Crops(self.pixels[which], self.yaws[which])


@dataclass(frozen=True, eq=False)
class Gallery:
    names: tuple[str, ...]
    crops: Crops
    labels: Ints  # (n,) into `names`


def cut_crops(faces: Sequence[tuple[Pyramid, Placement]], at_least: int = 0) -> Crops:
    """The faces' crops, and after them as many altered copies as it takes to have `at_least`."""
    random = np.random.default_rng(0)
    pixels = [placement.cut(pyramid, CROP) for pyramid, placement in faces]
    yaws = [abs(placement.yaw) for _, placement in faces]
    ramps = np.mgrid[-0.5 : 0.5 : CROP * 1j, -0.5 : 0.5 : CROP * 1j].T
    for number in range(len(faces), at_least):
        round_, face = divmod(number, len(faces))
        pyramid, placement = faces[face]
        copy = placement.moved(random.normal(0, JITTER)).cut(pyramid, CROP)
        if abs(placement.yaw) < MIRRORED_YAW and round_ % 2:
            copy = copy[:, ::-1]
        gain = np.exp(ramps @ random.normal(0, RELIGHT, 2) + random.normal(0, EXPOSURE))
        pixels.append((copy * gain[..., None]).clip(0, 255).astype(np.uint8))
        yaws.append(abs(placement.yaw))
    return Crops(np.array(pixels), np.array(yaws, np.float32))


def joined(parts: Iterable[Crops]) -> Crops:
    parts = list(parts)
    return Crops(np.concatenate([p.pixels for p in parts]), np.concatenate([p.yaws for p in parts]))


def gather(crops: dict[str, Crops]) -> Gallery:
    counts = [len(own) for own in crops.values()]
    return Gallery(tuple(crops), joined(crops.values()), np.repeat(np.arange(len(crops)), counts))
