"""The colours that faces usually have, for the brows, lids and lips that no photo shows.

They are logarithms of sRGB codes over the person's own tone, so they say nothing of that tone. They
lie on a chart of one half of the face, seen from the front, which suits every library's mesh.
scripts/fit_average_face.py fits them.
"""

from dataclasses import dataclass, fields
from functools import cache, lru_cache
from pathlib import Path

import cv2
import numpy as np
from scipy.interpolate import RBFInterpolator

from ..arrays import Floats, Ints
from ..colour import LUMINANCE
from ..library.format import Library
from ..library.zones import CHART_CORNER, CHART_SIZE, zones_of
from ..vision import landmarks as lm
from .grid import Grid

BUILT_IN = Path(__file__).with_name("average_face.npz")
BROWS = np.r_[lm.RIGHT_BROW, lm.MIRROR[lm.RIGHT_BROW]]
ANCHORS = np.unique(np.r_[lm.MULTI_PIE[:60], lm.EYES, lm.OUTER_LIPS, BROWS, lm.FOREHEAD])
QUANTUM = 1 / 512  # the logarithms are stored in whole steps of this
# An average is softer than any one face, so what is finer than these metres is strengthened.
SOFT, SHARPENING = 0.002, 0.6
SAMPLES = 96  # cells a side, at most, at which the modes are fitted to a photo
# Skin misses the modes by about a tenth, and does so alike over a few square centimetres. So a
# square metre of it tells this much, as an inverse variance.
PRECISION = 1 / 0.1**2 / 2e-4


@dataclass(frozen=True, eq=False)
class AverageFace:
    anchors: Floats  # (ANCHORS, 2) metres: where those landmarks are, from the front
    mean: Floats  # (height, width, 3) over the chart
    modes: Floats  # (modes, height / 2, width / 2, 3) principal components, at one deviation
    readout: Floats  # (traits, modes) predicts their coefficients from `traits_of`

    def save(self, path: Path = BUILT_IN) -> None:
        steps = {name: np.round(getattr(self, name) / QUANTUM) for name in ("mean", "modes")}
        pictures = {name: values.astype(np.int16) for name, values in steps.items()}
        np.savez_compressed(path, anchors=self.anchors, readout=self.readout, **pictures)


@cache
def load_average_face(path: Path = BUILT_IN) -> AverageFace:
    with np.load(path) as file:
        arrays = {field.name: file[field.name].astype(np.float32) for field in fields(AverageFace)}
    return AverageFace(**arrays | {name: arrays[name] * QUANTUM for name in ("mean", "modes")})


def traits_of(tone: Floats, hair: Floats | None) -> Floats:
    """(5,) what brows and lips go with, from the logarithms of the skin's and the hair's codes."""
    brightness = tone @ LUMINANCE - np.log(128)
    if hair is None:
        return np.array([1, brightness, 0, 0, 0])
    over_skin = hair - tone
    return np.array([1, brightness, 1, over_skin @ LUMINANCE, over_skin[0] - over_skin[2]])


def chart_places(library: Library, anchors: Floats) -> Floats:
    """(vertices, 2) from 0 to 1 across the chart, onto which both halves of the face fall."""
    own = library.landmarks[ANCHORS].on(library.mean)[:, :2]
    front = library.mean[:, :2] + RBFInterpolator(own, anchors - own, smoothing=1e-6)(
        library.mean[:, :2]
    )
    return (np.column_stack([abs(front[:, 0]), -front[:, 1]]) - CHART_CORNER) / CHART_SIZE


@dataclass(frozen=True, eq=False)
class Chart:
    """The average face's chart on a grid."""

    average: AverageFace
    places: Floats  # (n, n, 2) from 0 to 1
    share: Floats  # (n, n, 3) 1 on the face, fading to 0 around it
    cells: Ints  # (samples,) numbers of some cells of the face
    at_cells: Floats  # (samples, 3, 1 + modes) the mean and the modes there
    area: float  # square metres of skin that each stands for

    def laid(self, picture: Floats) -> Floats:
        """A picture of the chart, of any size, on the grid."""
        return _sample(picture, self.places)


@lru_cache(maxsize=2)
def chart_of(library: Library, grid: Grid, average: AverageFace) -> Chart:
    places = grid.spread(chart_places(library, average.anchors))
    share, step = grid.spread(zones_of(library).charted), max(1, grid.size // SAMPLES)
    numbers = np.arange(grid.size**2).reshape(share.shape)[::step, ::step]
    cells = numbers[share[::step, ::step] > 0.99]
    chosen = places.reshape(-1, 1, 2)[cells]
    at_cells = np.stack([_sample(one, chosen)[:, 0] for one in (average.mean, *average.modes)], -1)
    return Chart(average, places, cv2.merge([share] * 3), cells, at_cells, (step * grid.pitch) ** 2)


def likeliest_face(chart: Chart, seen: Floats, weight: Floats, traits: Floats) -> Floats:
    """(n, n, 3) the face that best goes with the traits and with the weighted cells of `seen`."""
    average, prior = chart.average, traits @ chart.average.readout
    mean, modes = chart.at_cells[..., 0].ravel(), chart.at_cells[..., 1:].reshape(-1, len(prior))
    weighted = modes.T * (weight.ravel()[chart.cells].repeat(3) * chart.area * PRECISION / 3)
    coefficients = np.linalg.solve(
        weighted @ modes + np.eye(len(prior)),
        weighted @ (seen.reshape(-1, 3)[chart.cells].ravel() - mean) + prior,
    )
    own = np.tensordot(coefficients.astype(np.float32), average.modes, 1)
    own = cv2.resize(own, average.mean.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    face = average.mean + own
    face += SHARPENING * (face - cv2.GaussianBlur(face, (0, 0), SOFT * len(face) / CHART_SIZE[1]))
    return chart.laid(face) * chart.share


def _sample(picture: Floats, places: Floats) -> Floats:
    pixels = cv2.transform(places, np.c_[np.diag(picture.shape[1::-1]), [-0.5, -0.5]])
    return cv2.remap(picture, pixels, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
