"""The two recognisers of Bai et al.: LDA on an LLE of the pixels, and LDA on their PCA."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Floats
from . import lle
from .descriptors import pixels, pooled, unit_rows
from .face_statistics import face_statistic, pose_shares
from .gallery import Crops, Gallery
from .linear import batched, discriminants, person_means, spaced

SIDE = 32  # pixels
# The most images that span the embedding. Any others enter it by their weights, as probes do, which
# keeps the time linear.
EMBEDDED = 3000


def fit(gallery: Gallery, embed: bool) -> dict[str, Floats]:
    images = _images(gallery.crops)
    mean = images.mean(0)
    images -= mean
    spanning = spaced(len(images), EMBEDDED)
    arrays = {"mean": mean, "components": lle.components(images[spanning])}
    points = images @ arrays["components"].T
    if embed:
        settings = lle.estimate(points[spanning])
        arrays["points"] = points[spanning]
        arrays["embedding"] = lle.embed(points[spanning], settings)
        arrays["settings"] = np.array([settings.neighbours, settings.dimensions, settings.ridge])
        others = np.setdiff1d(np.arange(len(points)), spanning)
        embedded = np.empty((len(points), arrays["embedding"].shape[1]), np.float32)
        embedded[spanning] = arrays["embedding"]
        if len(others):
            embedded[others] = _mapped(arrays, points[others])
        points = embedded
    axes = discriminants(points, gallery.labels)
    templates = unit_rows(person_means(points, gallery.labels) @ axes)
    return arrays | {"discriminants": axes, "templates": templates}


def shapes(people: int, embed: bool) -> dict[str, tuple[int | str, ...]]:
    """Of the arrays that `fit` gives. A word stands for any length, the same wherever it is."""
    wanted: dict[str, tuple[int | str, ...]] = {
        "mean": (SIDE**2,),
        "components": ("t", SIDE**2),
        "discriminants": ("d" if embed else "t", "axes"),
        "templates": (people, "axes"),
    }
    if embed:
        wanted |= {"points": ("n", "t"), "embedding": ("n", "d"), "settings": (3,)}
    return wanted


def score(arrays: Mapping[str, Floats], crops: Crops) -> Floats:
    """(crops, people) cosines to each person's mean."""
    points = (_images(crops) - arrays["mean"]) @ arrays["components"].T
    if "embedding" in arrays:
        points = _mapped(arrays, points)
    return unit_rows(points @ arrays["discriminants"]) @ arrays["templates"].T


def _mapped(arrays: Mapping[str, Floats], points: Floats) -> Floats:
    """New images in the embedding: the weights that rebuild them, on their neighbours' places."""
    k, d, r = arrays["settings"].tolist()
    settings = lle.Settings(max(int(k), 1), int(d), max(r, 1e-6))
    return lle.weights(points, arrays["points"], settings) @ arrays["embedding"]


def _images(crops: Crops) -> Floats:
    masks = pooled(face_statistic("cheeks"), SIDE, 0.35)

    def some(which: slice) -> Floats:
        return pixels(crops.pixels[which], np.tensordot(pose_shares(crops.yaws[which]), masks, 1))

    return batched(some, len(crops))
