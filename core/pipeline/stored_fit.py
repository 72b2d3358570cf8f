"""A fit that outlives its photos: as text for a .blend file, and back."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..library.format import Library
from ..shape.estimate import Estimate, model_of
from ..shape.pose import Pose
from ..vision.faces import Face
from ..vision.photo import Photo
from ..vision.sighting import Sighting

SIGNATURE_SIDE = 12  # pixels across the face: enough to know a photo again, even retouched
ALIKE = 0.9  # the least correlation between two glimpses of one photo
NO_PHOTO = Photo("", np.zeros((0, 0, 3), np.uint8))


@dataclass(frozen=True, eq=False)
class Fit:
    estimate: Estimate
    sightings: tuple[Sighting, ...]  # read back from text, their photos are GONE
    signatures: tuple[Floats, ...]


def signature_of(sighting: Sighting) -> Floats:
    window = sighting.face.window
    face = sighting.pyramid.cut(replace(window, side=window.side / 2), SIGNATURE_SIDE)
    return cv2.cvtColor(face, cv2.COLOR_RGB2GRAY).ravel().astype(float)


def to_text(fit: Fit) -> str:
    estimate = fit.estimate
    fields = {
        "library": _fingerprint(estimate.model.library),
        "identity": estimate.identity,
        "expressions": estimate.expressions,
        "poses": [asdict(pose) for pose in estimate.poses],
        "points": [one.face.points for one in fit.sightings],
        "guessed": [one.face.guessed for one in fit.sightings],
        "glimpses": fit.signatures,
    }
    return json.dumps(fields, default=lambda array: array.tolist())


@lru_cache(maxsize=4)
def from_text(text: str, library: Library) -> Fit:
    try:
        fields = json.loads(text)
        if fields["library"] != _fingerprint(library):
            raise InputError("this head was made from other sample heads; choose their library")
        poses = tuple(map(_pose_from, fields["poses"]))
        identity, expressions = np.array(fields["identity"]), np.array(fields["expressions"])
        faces = (
            Face(np.array(points), guessed)
            for points, guessed in zip(fields["points"], fields["guessed"], strict=True)
        )
        return Fit(
            Estimate(model_of(library), identity, expressions, poses),
            tuple(Sighting(NO_PHOTO, face) for face in faces),
            tuple(np.array(fields["glimpses"])),
        )
    except (ValueError, LookupError, TypeError) as error:
        raise InputError("this head's stored fit is damaged") from error


def find_photo(fit: Fit, index: int, photos: Sequence[Photo]) -> Photo | None:
    """The one of these that the fit's photo `index` was."""

    def likeness(photo: Photo) -> float:
        if photo.pixels.shape[1::-1] != fit.estimate.poses[index].size:
            return 0.0
        seen = signature_of(Sighting(photo, fit.sightings[index].face))
        pair = np.array([[seen], [fit.signatures[index]]], np.float32)
        return float(cv2.matchTemplate(*pair, cv2.TM_CCOEFF_NORMED)[0, 0])

    best = max(photos, key=likeness, default=None)
    return best if best and likeness(best) > ALIKE else None


def without_photos(fit: Fit) -> Fit:
    return replace(fit, sightings=tuple(Sighting(NO_PHOTO, one.face) for one in fit.sightings))


def with_photos(fit: Fit, photos: Sequence[Photo]) -> Fit:
    """The fit with its photos back, which may come in any order."""
    sightings = []
    for index, sighting in enumerate(fit.sightings):
        if (photo := find_photo(fit, index, photos)) is None:
            count = len(fit.sightings)
            wanted = "the photo" if count == 1 else f"all {count} photos"
            raise InputError(f"the texture needs {wanted} that this head was made from, uncropped")
        sightings.append(Sighting(photo, sighting.face))
    return replace(fit, sightings=tuple(sightings))


def _pose_from(fields: dict[str, Any]) -> Pose:
    arrays = {name: np.array(one) for name, one in fields.items() if isinstance(one, list)}
    fields = fields | arrays | {"size": tuple(fields["size"])}
    return Pose(**fields)


@lru_cache(maxsize=2)
def _fingerprint(library: Library) -> int:
    return zlib.crc32(library.mean.tobytes() + library.basis[:, ::100].tobytes())
