"""dlib's face recogniser, as a judge that shares nothing with the product.

Needs the packages dlib and face_recognition_models. Import this module before numpy or OpenCV.
"""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import dlib

# isort: split
import numpy as np

from face_from_photo.core.arrays import Floats, Pixels


@cache
def _models() -> tuple[Any, Any, Any]:
    # Found and not imported, because the package itself needs the retired pkg_resources.
    package = find_spec("face_recognition_models")
    if not (package and package.origin):
        raise SystemExit("install face_recognition_models")
    folder = Path(package.origin).with_name("models")
    return (
        dlib.get_frontal_face_detector(),
        dlib.shape_predictor(str(folder / "shape_predictor_5_face_landmarks.dat")),
        dlib.face_recognition_model_v1(str(folder / "dlib_face_recognition_resnet_model_v1.dat")),
    )


def describe(pixels: Pixels, box: tuple[int, int, int, int] | None = None) -> Floats:
    """The 128 numbers of the face in `box` (left, top, right, bottom), or of the surest one."""
    detector, aligner, network = _models()
    pixels = np.ascontiguousarray(pixels)
    face = dlib.rectangle(*box) if box else detector.run(pixels, 0, -1.5)[0][0]
    return np.array(network.compute_face_descriptor(pixels, aligner(pixels, face)))
