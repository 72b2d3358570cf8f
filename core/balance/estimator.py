"""A small network that reads a photo's cast from its evidence. scripts/fit_balance.py trains it.

A cast is the gain that wrong exposure and coloured light have put on the sRGB codes. Its logarithm
is given along three axes: exposure, warmth and tint.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..colour import LUMINANCE
from ..options import TINT, WARMTH
from ..ramp import Ramp
from .evidence import CLOTHES, Evidence

WEIGHTS = Path(__file__).with_suffix(".npz")
AXES = np.array([(1, 1, 1), WARMTH, TINT])  # logarithms along them @ AXES -> those of the channels
ALONG_AXES = np.linalg.inv(AXES)

# These bring the network's inputs to about the size of one.
BLACK, GREY = 6, 160  # codes: added before the logarithm, and where that is zero
SPREAD = np.array([0.4, 0.15, 0.15])  # along the axes
USUAL_AREAS = np.array([100, 100, 10_000, 10_000])  # square millimetres of each witness
SHARPEST = 1.2  # pixels per millimetre; the evidence is read no finer
CLIPPED = Ramp(240, 255)  # a code up here may stand for any brighter one

# Skies, lamps and cameras differ by more than these without anybody calling the photo wrong, and
# the evidence is no surer. A smaller cast is left alone.
WRONG_EXPOSURE, WRONG_COLOUR = Ramp(0.05, 0.13), Ramp(0.025, 0.065)


def estimate_cast(evidence: Evidence, layers: Sequence[Floats] | None = None) -> Floats:
    """(..., 3) along the axes. `layers` are others than the shipped ones."""
    cast = activations(inputs_of(evidence), layers or _shipped_layers())[-1]
    cast *= evidence.areas.any(-1, keepdims=True)
    cast[..., 0] *= WRONG_EXPOSURE(abs(cast[..., 0]))
    cast[..., 1:] *= WRONG_COLOUR(np.linalg.norm(cast[..., 1:], axis=-1, keepdims=True))
    return cast


def without_colour(evidence: Evidence) -> Evidence:
    grey = np.repeat((evidence.colours @ LUMINANCE)[..., None], 3, axis=-1)
    return Evidence(grey, evidence.areas, evidence.sharpness)


def inputs_of(evidence: Evidence) -> Floats:
    """(..., inputs)"""
    colours, photos = evidence.colours, evidence.sharpness.shape

    def along_axes(codes: Floats) -> Floats:
        return np.log((codes + BLACK) / GREY) @ ALONG_AXES / SPREAD

    present = (evidence.areas > 0)[..., None, None]
    brightest = colours.max((-3, -2))
    groups = [
        along_axes(colours) * present,
        along_axes(brightest),
        CLIPPED(colours[..., CLOTHES:, :3, :]).mean(-1),
        CLIPPED(brightest),
        present,
        np.log1p(evidence.areas / USUAL_AREAS),
        np.minimum(evidence.sharpness, SHARPEST),
    ]
    return np.concatenate([one.reshape(*photos, -1) for one in groups], axis=-1, dtype=np.float32)


def activations(inputs: Floats, layers: Sequence[Floats]) -> list[Floats]:
    """The inputs and each layer's outputs. A layer is a matrix whose last row is its bias."""
    values = [inputs]
    for layer in layers:
        sums = values[-1] @ layer[:-1] + layer[-1]
        values.append(sums if layer is layers[-1] else sums.clip(0))
    return values


@cache
def _shipped_layers() -> list[Floats]:
    with np.load(WEIGHTS) as file:
        return list(file.values())
