"""Zhang and Zhuang's figures 6 and 7: 100 heads, 52 points, each head left out in turn.

    python scripts/benchmarks/paper_study.py [--library FILE] [--draws N] [--plot FILE]

The error rate is the mean vertex error over the true head's mean distance from its centroid.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from face_from_photo.core.arrays import Floats
from face_from_photo.core.library.format import Library, load_library
from face_from_photo.core.manifold.lle import embed
from face_from_photo.core.manifold.neighbourhoods import Adaptive, Fixed
from face_from_photo.core.manifold.reconstruction import alle_weights, paper_weights, pca_weights
from face_from_photo.core.vision import landmarks as lm

HEADS = 100
SIZES, VECTORS = (4, 5, 10, 15, 20), (5, 10, 15, 20)
# Metres that the ridge allows for; the points are exact, but 99 heads do not span them.
NOISE = 0.1e-3
PUBLISHED = {"adaptive": 1.756, "fixed": 2.43, "fixed 4": 3.389, "pca": 2.73}  # per cent


def study(library: Library, seed: int) -> dict[str, float]:
    """Each method's mean error rate, in per cent."""
    chosen = np.random.default_rng(seed).choice(len(library.samples), HEADS, replace=False)
    heads = np.array([library.head(sample) for sample in library.samples[chosen]], float)
    # A library as small as this also holds its heads' mirror images.
    both = np.array([heads, library.mean + library.mirror.on(heads - library.mean) * [-1, 1, 1]])
    features, mirrored = library.landmarks[lm.PAPER].on(both)[..., :2].reshape(2, HEADS, -1)
    heads, twins = both[:, :, np.unique(library.skin)]
    # Principal coordinates keep all distances, in 100 numbers a head.
    scores, spread, _ = np.linalg.svd(
        (heads - heads.mean(0)).reshape(HEADS, -1), full_matrices=False
    )
    errors, rule = defaultdict(list), Adaptive()
    for left_out, (truth, point) in enumerate(zip(heads, features, strict=True)):
        rest = np.arange(HEADS) != left_out
        samples, known = (scores * spread)[rest], features[rest]
        embedding = embed(samples, rule.dimensions, rule)
        weights: dict[str, Floats] = {
            "mean head": np.full(HEADS - 1, 1 / (HEADS - 1)),
            **{f"fixed {k}": paper_weights(point, known, embedding, Fixed(k)) for k in SIZES},
            "adaptive": paper_weights(point, known, embedding, rule),
            **{f"pca {n}": pca_weights(point, known, samples, n) for n in VECTORS},
            "ridge pca": pca_weights(point, known, samples, HEADS - 2, NOISE),
            "unmirrored": alle_weights(point / NOISE, known / NOISE),
        }
        size = np.linalg.norm(truth - truth.mean(0), axis=1).mean()
        made = dict(zip(weights, np.tensordot(list(weights.values()), heads[rest], 1), strict=True))
        with_twins = np.r_[known, mirrored[rest]]
        own, swapped = alle_weights(point / NOISE, with_twins / NOISE).reshape(2, -1)
        made["default"] = np.tensordot(own, heads[rest], 1) + np.tensordot(swapped, twins[rest], 1)
        for name, head in made.items():
            errors[name].append(100 * np.linalg.norm(head - truth, axis=1).mean() / size)
    return {name: float(np.mean(values)) for name, values in errors.items()}


def plot(errors: dict[str, float], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    six, seven = figure.subplots(1, 2, sharey=True)
    six.plot(SIZES, [errors[f"fixed {k}"] for k in SIZES], "o-", color="C0", label="fixed")
    six.axhline(errors["adaptive"], color="C1", label="adaptive")
    six.plot(
        [4, 10, 20],
        [PUBLISHED["fixed 4"], *[PUBLISHED["fixed"]] * 2],
        "o:",
        color="C0",
        label="fixed, published",
    )
    six.axhline(PUBLISHED["adaptive"], color="C1", linestyle=":", label="adaptive, published")
    six.set(title="Figure 6: ALLE", xlabel="neighbours", ylabel="error rate, %", xticks=SIZES)
    seven.plot(VECTORS, [errors[f"pca {n}"] for n in VECTORS], "o-", color="C3", label="PCA")
    seven.axhline(PUBLISHED["pca"], color="C3", linestyle=":", label="PCA, published")
    seven.set(title="Figure 7: PCA", xlabel="eigenvectors", xticks=VECTORS)
    for axes in (six, seven):
        axes.axhline(errors["default"], color="C2", label="our default")
        axes.set_ylim(0, 1.1 * max(errors.values()))
        axes.legend(fontsize=8, ncols=2, loc="lower left")
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", type=Path)
    parser.add_argument("--draws", type=int, default=5, help="of 100 heads from the library")
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    library = load_library(arguments.library)
    draws = [study(library, seed) for seed in range(arguments.draws)]
    errors = {name: float(np.mean([one[name] for one in draws])) for name in draws[0]}
    for name, error in errors.items():
        print(f"{name:10} {error:.2f} %")
    plain = np.array([np.mean([one[f"pca {n}"] for n in VECTORS]) for one in draws])
    for name in ("adaptive", "unmirrored", "default"):
        ratios = np.array([one[name] for one in draws]) / plain
        print(f"{name} over plain PCA: {errors[name] / plain.mean():.3f}", ratios.round(2))
    if arguments.plot:
        plot(errors, arguments.plot)


if __name__ == "__main__":
    main()
