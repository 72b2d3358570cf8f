"""The shape that a fit last gave a head, before any sculpting. A refit moves the mesh from it.

It is stored with the head, because a later release may make another shape of the same fit.
"""

import base64
import io
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..library.format import Library
from .refit import Refit

UNCHANGED = 1e-9  # metres: a key that differs from the library's by less is the library's


@dataclass(frozen=True, eq=False)
class FittedShape:
    """Over the library's vertices, at the library's size."""

    vertices: Floats
    keys: Mapping[str, Floats]  # the library's own array, for a key that the fit left alone
    key_values: Mapping[str, float]
    scale: float  # from the library's size to the head's
    focal: float  # pixels, of the whole main photo


def fitted_shape(refit: Refit) -> FittedShape:
    shape, vertices = refit.shape, refit.shape.vertices.astype(np.float32)  # as it is stored
    return FittedShape(vertices, shape.keys, refit.key_values, refit.scale, shape.cameras[0].focal)


def encode_shape(shape: FittedShape, library: Library) -> str:
    """An .npz with each key only where it differs from the library's.

    It is in base64, because Blender cuts a property's bytes short at the first zero.
    """
    arrays = {
        "vertices": shape.vertices,
        "names": np.array(list(shape.keys), str),
        "values": np.array([shape.key_values[name] for name in shape.keys]),
        "scale": np.array(shape.scale),
        "focal": np.array(shape.focal),
    }
    for name, offsets in shape.keys.items():
        if offsets is not (usual := library.expressions.get(name, 0)):
            changed = np.flatnonzero((abs(offsets - usual) > UNCHANGED).any(1)).astype(np.int32)
            arrays |= {f"{name} at": changed, f"{name} is": offsets[changed].astype(np.float32)}
    np.savez(buffer := io.BytesIO(), **arrays)
    return base64.b64encode(buffer.getvalue()).decode()


def decode_shape(text: str, library: Library) -> FittedShape:
    try:
        with np.load(io.BytesIO(base64.b64decode(text))) as arrays:
            names = arrays["names"].tolist()
            keys = {name: library.expressions.get(name, 0 * library.mean) for name in names}
            for name in filter(lambda name: f"{name} at" in arrays.files, names):
                keys[name] = keys[name].copy()
                keys[name][arrays[f"{name} at"]] = arrays[f"{name} is"]
            return FittedShape(
                arrays["vertices"].reshape(library.mean.shape),
                keys,
                dict(zip(names, arrays["values"].tolist(), strict=True)),
                float(arrays["scale"]),
                float(arrays["focal"]),
            )
    except Exception as error:  # zip and numpy each raise their own kinds on damaged data
        raise InputError("this head's stored shape is damaged") from error
