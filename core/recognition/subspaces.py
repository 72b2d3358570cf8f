"""The two recognisers of Bai et al.: LDA on the pixels' PCA, and LDA on an LLE of that."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import DTypeLike

from ..arrays import Floats
from ..vision.crops.descriptors import SHARP_REACH, pixels, pooled, unit_rows
from ..vision.crops.face_statistics import face_statistic, pose_shares
from . import lle
from .gallery import Crops, Gallery
from .linear import batched, discriminants, person_means, subsample

Arrays = Mapping[str, Floats]

SIDE = 32  # pixels
# The most images that span the principal components and the embedding. Any others enter the
# embedding by their weights, as probes do, which keeps the time linear.
EMBEDDED = 3000


class Fisherfaces:
    precision: DTypeLike = np.float32
    least_people = 2  # LDA learns from the differences between people
    thresholds: tuple[float, ...] = (0.97, 0.97, 0.92, 0.86, 0.71, 0.6)

    def fit(self, gallery: Gallery) -> dict[str, Floats]:
        arrays, points = self._fit_space(gallery.crops)
        axes = discriminants(points, gallery.labels)
        templates = unit_rows(person_means(points, gallery.labels) @ axes)
        return arrays | {"discriminants": axes, "templates": templates}

    def shapes(self, people: int) -> dict[str, tuple[int | str, ...]]:
        return {
            "mean": (SIDE**2,),
            "components": ("t", SIDE**2),
            "discriminants": ("t", "axes"),
            "templates": (people, "axes"),
        }

    def score(self, arrays: Arrays, crops: Crops) -> Floats:
        return _cosines(arrays, self._points(arrays, crops))

    def agreement(self, arrays: Arrays, gallery: Gallery) -> Floats:
        return _cosines(arrays, person_means(self._points(arrays, gallery.crops), gallery.labels))

    def settings(self, arrays: Arrays) -> str:
        return ""

    def _fit_space(self, crops: Crops) -> tuple[dict[str, Floats], Floats]:
        """The arrays of the space in which LDA works, and the crops' (n, axes) points in it."""
        images = _images(crops)
        mean = images.mean(0)
        images -= mean
        components = lle.components(images[subsample(len(images), EMBEDDED)])
        return {"mean": mean, "components": components}, images @ components.T

    def _points(self, arrays: Arrays, crops: Crops) -> Floats:
        """New crops in that space."""
        return (_images(crops) - arrays["mean"]) @ arrays["components"].T


class LleLda(Fisherfaces):
    """Fisherfaces with an embedding between the principal components and LDA."""

    thresholds: tuple[float, ...] = (0.92, 0.92, 0.9, 0.86, 0.72, 0.59)

    def shapes(self, people: int) -> dict[str, tuple[int | str, ...]]:
        return super().shapes(people) | {
            "points": ("n", "t"),
            "embedding": ("n", "d"),
            "settings": (3,),
            "discriminants": ("d", "axes"),
        }

    def settings(self, arrays: Arrays) -> str:
        return "k = {:.0f}, d = {:.0f}, r = {:.2g}".format(*arrays["settings"])

    def _fit_space(self, crops: Crops) -> tuple[dict[str, Floats], Floats]:
        arrays, points = super()._fit_space(crops)
        spanning = subsample(len(points), EMBEDDED)
        settings = lle.estimate(points[spanning])
        arrays["points"] = points[spanning]
        arrays["embedding"] = lle.embed(points[spanning], settings)
        arrays["settings"] = np.array([settings.neighbours, settings.dimensions, settings.ridge])
        embedded = np.empty((len(points), arrays["embedding"].shape[1]), np.float32)
        embedded[spanning] = arrays["embedding"]
        if len(others := np.setdiff1d(np.arange(len(points)), spanning)):
            embedded[others] = _embedded(arrays, points[others])
        return arrays, embedded

    def _points(self, arrays: Arrays, crops: Crops) -> Floats:
        return _embedded(arrays, super()._points(arrays, crops))


def _cosines(arrays: Arrays, points: Floats) -> Floats:
    """(points, people) cosines to each person's mean, along the discriminants."""
    return unit_rows(points @ arrays["discriminants"]) @ arrays["templates"].T


def _embedded(arrays: Arrays, points: Floats) -> Floats:
    """New points in the embedding: the weights that rebuild them, on their neighbours' places."""
    k, d, r = arrays["settings"].tolist()
    settings = lle.Settings(max(int(k), 1), int(d), max(r, lle.LEAST_RIDGE))
    return lle.weights(points, arrays["points"], settings) @ arrays["embedding"]


def _images(crops: Crops) -> Floats:
    masks = pooled(face_statistic("cheeks"), SIDE, SHARP_REACH)

    def some(which: slice) -> Floats:
        return pixels(crops.pixels[which], np.tensordot(pose_shares(crops.yaws[which]), masks, 1))

    return batched(some, len(crops))
