"""A fit that outlives its photos: as text for a .blend file, and back."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..library.format import Library, find_library
from ..shape.estimate import Estimate, model_of
from ..shape.parsed_face import ParsedFace
from ..shape.pose import Pose
from ..vision.face_mesh import Face, window_around
from ..vision.photo import Photo
from ..vision.sighting import Sighting
from .photo_set.mirroring import mirror_photo

VERSION = 3
SIGNATURE_SIDE = 12  # pixels across the face: enough to know a photo again, even retouched
SAME_PHOTO = 0.9  # the least correlation between two signatures of one photo
NO_PHOTO = Photo("", np.zeros((0, 0, 3), np.uint8))
# Version 1 stored the expressions in this order, without those that the library lacked.
EXPRESSIONS_OF_VERSION_1 = ["browInnerUp", "jawOpen", "mouthPucker"] + [
    name + side
    for name in (
        "browDown browOuterUp cheekSquint eyeBlink eyeSquint eyeWide mouthDimple mouthFrown "
        "mouthLowerDown mouthPress mouthSmile mouthStretch mouthUpperUp noseSneer mouth"
    ).split()
    for side in ("Left", "Right")
]


@dataclass(frozen=True, eq=False)
class Fit:
    estimate: Estimate
    sightings: tuple[Sighting, ...]  # those that are read from text have NO_PHOTO
    signatures: tuple[Floats, ...]  # of each photo, by which its file is known again


def signature_of(sighting: Sighting) -> Floats:
    """A tiny grey picture of the middle of the face, flat."""
    window = window_around(sighting.face.points)
    face = sighting.pyramid.cut(replace(window, side=window.side / 2), SIGNATURE_SIDE)
    return cv2.cvtColor(face, cv2.COLOR_RGB2GRAY).ravel().astype(float)


def to_text(fit: Fit) -> str:
    estimate = fit.estimate
    each = zip(estimate.expressions, estimate.poses, fit.sightings, fit.signatures, strict=True)
    fields = {
        "version": VERSION,
        "library": estimate.model.library.id,
        "identity": dict(zip(_mode_names(estimate.model.library), estimate.identity, strict=True)),
        "photos": [
            {
                "expression": dict(zip(estimate.model.names, expression, strict=True)),
                "pose": _pose_fields(pose),
                "landmarks": sighting.face.points,
                "guessed": sighting.face.guessed,
                "traced": sighting.face.traced,
                "parsed": asdict(estimate.parsed_face(photo)),
                "signature": signature,
            }
            for photo, (expression, pose, sighting, signature) in enumerate(each)
        ],
    }
    return json.dumps(fields, default=lambda array: array.tolist())


@lru_cache(maxsize=4)
def from_text(text: str, library: Library) -> Fit:
    """The fit of any version, on its own library: this one, or one that a release has shipped."""
    try:
        fields = json.loads(text)
        if fields.get("version", 1) > VERSION:
            raise InputError("this head's fit needs a newer Face from Photo")
        if "version" not in fields:
            fields = _from_version_1(fields, library)
        if fields.get("version", 1) < 3:  # nothing was traced or parsed then
            fields["photos"] = [one | {"traced": False, "parsed": {}} for one in fields["photos"]]
        model, photos = model_of(find_library(fields["library"], library)), fields["photos"]
        estimate = Estimate(
            model,
            _by_name(fields["identity"], _mode_names(model.library)),
            np.array([_by_name(photo["expression"], model.names) for photo in photos]),
            tuple(_pose_from(photo["pose"]) for photo in photos),
            tuple(_parsed_from(photo["parsed"]) for photo in photos),
        )
        faces = (
            Face(np.array(photo["landmarks"]), guessed=photo["guessed"], traced=photo["traced"])
            for photo in photos
        )
        sightings = tuple(Sighting(NO_PHOTO, face) for face in faces)
        return Fit(estimate, sightings, tuple(np.array(photo["signature"]) for photo in photos))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError("this head's stored fit is damaged") from error


def find_photo(fit: Fit, index: int, photos: Iterable[Photo]) -> Photo | None:
    """The one of these that the fit's photo `index` was."""

    def correlation(photo: Photo) -> float:
        seen = signature_of(Sighting(photo, fit.sightings[index].face))
        pair = np.array([[seen], [fit.signatures[index]]], np.float32)
        return float(cv2.matchTemplate(*pair, cv2.TM_CCOEFF_NORMED)[0, 0])

    sized = (one for one in photos if one.pixels.shape[1::-1] == fit.estimate.poses[index].size)
    # A photo that was mirrored among the others was turned back before the fit.
    both_ways = (one for photo in sized for one in (photo, mirror_photo(photo)))
    best = max(both_ways, key=correlation, default=None)
    return best if best and correlation(best) > SAME_PHOTO else None


def without_photos(fit: Fit) -> Fit:
    return replace(fit, sightings=tuple(Sighting(NO_PHOTO, one.face) for one in fit.sightings))


def with_photos(fit: Fit, photos: Iterable[Photo]) -> Fit:
    """The fit with its photos back. They may come in any order, among others that are not kept."""
    found: list[Photo | None] = [None] * len(fit.sightings)
    for photo in photos:
        found = [find_photo(fit, n, filter(None, [best, photo])) for n, best in enumerate(found)]
    pairs = zip(found, fit.sightings, strict=True)
    sightings = tuple(Sighting(photo, one.face) for photo, one in pairs if photo)
    if len(sightings) < len(found):
        wanted = "the photo" if len(found) == 1 else f"all {len(found)} photos"
        raise InputError(f"the texture needs {wanted} that this head was made from, uncropped")
    return replace(fit, sightings=sightings)


def _from_version_1(fields: Mapping[str, Any], given: Library) -> dict[str, Any]:
    """It had a list for each field of the photos, and coefficients without names."""
    library = find_library(f"{fields['library']:08x}", given)
    names = [name for name in EXPRESSIONS_OF_VERSION_1 if name in library.expressions]
    lists = (fields[name] for name in ("expressions", "poses", "points", "guessed", "glimpses"))
    return {
        "library": library.id,
        "identity": dict(zip(_mode_names(library), fields["identity"], strict=True)),
        "photos": [
            {
                "expression": dict(zip(names, expression, strict=True)),
                "pose": pose,
                "landmarks": points,
                "guessed": guessed,
                "signature": signature,
            }
            for expression, pose, points, guessed, signature in zip(*lists, strict=True)
        ],
    }


def _mode_names(library: Library) -> list[str]:
    return [f"mode {number}" for number in range(len(library.basis))]


def _by_name(stored: Mapping[str, float], names: Sequence[str]) -> Floats:
    """A coefficient that the storing release did not fit is zero."""
    if stored.keys() - set(names):
        raise ValueError("a coefficient that the model lacks")
    return np.array([stored.get(name, 0.0) for name in names], float)


def _parsed_from(fields: Mapping[str, Any]) -> ParsedFace:
    known = {name: np.array(value, float) for name, value in fields.items() if value is not None}
    return ParsedFace(**known)


def _pose_fields(pose: Pose) -> dict[str, Any]:
    return {
        "rotation": pose.rotation,
        "shift": pose.shift,
        "scale": pose.scale,
        "nearness": pose.nearness,
        "centre": pose.centre,
        "size": pose.size,
    }


def _pose_from(fields: Mapping[str, Any]) -> Pose:
    rotation, shift, centre = (np.array(fields[name]) for name in ("rotation", "shift", "centre"))
    return Pose(rotation, shift, fields["scale"], fields["nearness"], centre, tuple(fields["size"]))
