"""Fit the regression that tells the kinds of headwear apart, and print how often it is right.

    python -m scripts.fit_headwear DATA

DATA holds fairface/. Run it again when the parser has changed much.
"""

import argparse
import tomllib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from face_from_photo.core.arrays import Floats, Ints
from face_from_photo.core.files import save_arrays
from face_from_photo.core.library.format import load_library
from face_from_photo.core.parts.headwear.kinds import FILE, Kind, cues_of
from face_from_photo.core.parts.headwear.view import View
from face_from_photo.core.shape.fit import first_pose
from face_from_photo.core.shape.shape import Shape
from face_from_photo.core.threads import one_blas_thread
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.faces import find_faces
from face_from_photo.core.vision.photo import read_photo
from face_from_photo.core.vision.sighting import Sighting

LABELS = Path(__file__).with_name("headwear_kinds.toml")
MIDDLE, NEAR_MIDDLE = 224, 90  # pixels: where FairFace has its subject's nose
SHIFTS, SHIFT = 5, 0.005  # each photo is read this often, with the planes moved by about this much
RIDGE, FOLDS = 6.0, 5


def examples(data: Path) -> Iterator[tuple[Floats, Kind]]:
    """The (SHIFTS, cues) of each photo whose face and headwear are found, the first unshifted."""
    library, random = load_library(), np.random.default_rng(0)
    for name, numbers in tomllib.loads(LABELS.read_text("utf-8")).items():
        for photo in (read_photo(data / "fairface" / f"{number}.jpg") for number in numbers):
            for face in find_faces(photo):
                if np.linalg.norm(face.points[lm.NOSE_TIP, :2] - MIDDLE) < NEAR_MIDDLE:
                    sighting = Sighting(photo, face)
                    camera = first_pose(library, sighting).camera
                    view = View(Shape(library, library.mean, {}, ({},), (camera,)), 0, sighting)
                    if view.mask.any():
                        shifts = [0.0, *random.normal(0, SHIFT, (SHIFTS - 1, 3))]
                        yield np.array([cues_of(view, one) for one in shifts]), Kind[name.upper()]


def regression(cues: Floats, kinds: Ints) -> Floats:
    """(cues + 1, kinds) weights from (photos, SHIFTS, cues). The last row is the constant's."""
    mean = cues.mean((0, 1))
    rows = np.pad(np.vstack(cues - mean), ((0, 0), (0, 1)), constant_values=1)
    wanted = np.eye(len(Kind))[kinds.repeat(SHIFTS)]

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(-1, len(Kind))
        odds = log_softmax(rows @ weights, axis=1)
        slope = rows.T @ (np.exp(odds) - wanted) / SHIFTS + RIDGE * weights
        return RIDGE / 2 * flat @ flat - (odds * wanted).sum() / SHIFTS, slope.ravel()

    start = np.zeros(rows.shape[1] * len(Kind))
    weights = minimize(loss, start, method="L-BFGS-B", jac=True).x.reshape(-1, len(Kind))
    weights[-1] -= mean @ weights[:-1]
    return weights


def confusions(cues: Floats, kinds: Ints) -> Ints:
    """(true kinds, found kinds) counts, cross-validated."""
    folds, counts = np.arange(len(kinds)) % FOLDS, np.zeros((len(Kind), len(Kind)), int)
    for out in (folds == one for one in range(FOLDS)):
        weights = regression(cues[~out], kinds[~out])
        np.add.at(counts, (kinds[out], (cues[out, 0] @ weights[:-1] + weights[-1]).argmax(1)), 1)
    return counts


@one_blas_thread()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    cues, kinds = map(np.array, zip(*examples(parser.parse_args().data), strict=True))
    counts = confusions(cues, kinds)
    print(f"{counts.trace()} of {counts.sum()} right, cross-validated", counts, sep="\n")
    save_arrays(FILE, {"weights": regression(cues, kinds).astype(np.float32)})
    print(f"wrote {FILE}")


if __name__ == "__main__":
    main()
