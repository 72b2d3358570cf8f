"""How like its photo a head is, measured on a small drawing of it through the photo's camera."""

from collections.abc import Collection
from dataclasses import dataclass

import cv2
import numpy as np

from ..arrays import Floats, Mask, Pixels
from ..colour import to_linear
from ..head import HAIR_KEY, Head
from ..shape.labels import eye_distance
from ..shot import UNPICTURED, Shot
from ..units import MM
from ..vision.labels import FACE, GLASSES, Label
from ..vision.masks import filled, hull
from .render.batch import batch_of
from .render.gbuffer import MASK_CLASSES, GBuffer
from .render.passes import mask_of
from .render.scene import objects_of
from .render.texturing import texturer

FACE_CLASSES = ("skin", "eyes", "teeth", "mouth", "nose", "brows", "upper lip", "lower lip")
# What is compared: the head's classes, and the parser's labels for the same thing. The neck is not,
# as a collar hides it on most people and the head has no clothes.
AREAS = (
    ((*FACE_CLASSES, "ears", "glasses"), (*FACE, Label.EARS, *GLASSES)),
    (("hair",), (Label.HAIR,)),
    (("headwear",), (Label.HEADWEAR,)),
)
FEATURES = (
    (("eyes",), (Label.EYES,)),
    (("brows",), (Label.BROWS,)),
    (("upper lip", "lower lip", "teeth", "mouth"), (Label.LIPS, Label.MOUTH, Label.TEETH)),
)
LEFT_OFF = {"hair": Label.HAIR, "headwear": Label.HEADWEAR}
INSIDE_JAW = slice(17, 68)
USUAL_EYE_DISTANCE = 63.0  # mm
BRIGHT = 0.9  # the quantile of the face's lightness that tells how well it is lit


@dataclass(frozen=True)
class Misses:
    seen: Floats  # (labels + 1,) their shares from brows to chin; the last is beyond the photo
    overlap: float  # of the head's face, hair and headwear with the parser's: shared over either
    face_overlap: float  # of the face alone
    features: float  # mm that the parser's eyes, brows and mouth lie from the head's
    landmarks: float  # mm between the head's and those that were read, as a root mean square
    colour: float  # the mean CIE76 between the lit skin and the photo
    lightness: float  # CIE L* of the face's bright side
    pixel: float  # mm that a pixel of the photo spans on the face


def misses_of(head: Head, shot: Shot, wanted: Collection[str]) -> Misses:
    """`wanted` names the pieces that the head may have. One that was left off is not missed."""
    batch, glimpse = batch_of(objects_of(head, {**shot.key_values, HAIR_KEY: 1})), shot.glimpse
    surfaces, labels = GBuffer(batch, batch.resting, glimpse.camera), glimpse.labels
    classes, landmarks = mask_of(head, surfaces), head.landmarks.on(batch.resting)
    # A doll's head and a monument's are measured as if they were of the usual size.
    size = eye_distance(head.landmarks, head.vertices) / USUAL_EYE_DISTANCE
    mm = glimpse.camera.metres_per_pixel(landmarks.mean(0)) / size / MM
    pixel = mm * glimpse.camera.focal / shot.camera.focal

    on_face = filled(hull(glimpse.camera.project(landmarks)[:, :2] - 0.5), glimpse.camera.size)
    counts = np.bincount(labels[on_face].clip(max=len(Label)), minlength=len(Label) + 1)
    left_off = [label for name, label in LEFT_OFF.items() if name not in wanted]
    judged = ~np.isin(labels, [UNPICTURED, Label.OCCLUDER, Label.CLOTHES, *left_off])
    areas = np.array([(_drawn(classes, ours), np.isin(labels, theirs)) for ours, theirs in AREAS])
    areas &= judged & (areas[0, 0] | (labels != Label.BEARD))  # a long one hangs beyond any face
    shared, either = areas.all(1), areas.any(1)
    # A scalp whose stubble is in the skin is no fault of the face's outline.
    face = either[0] & ~areas[1:, 1].any(0)
    gaps = np.concatenate(
        [_gaps(_drawn(classes, ours), np.isin(labels, theirs)) for ours, theirs in FEATURES]
    )
    lightness = _lab(to_linear(glimpse.pixels[on_face & (labels != UNPICTURED)]))[:, 0]
    return Misses(
        seen=counts / max(counts.sum(), 1),
        overlap=float(shared.sum() / max(either.any(0).sum(), 1)),
        face_overlap=float(shared[0].sum() / max(face.sum(), 1)),
        features=float(gaps.mean()) * mm if len(gaps) else 0.0,
        landmarks=_landmark_miss(shot, landmarks) * pixel,
        colour=_colour_miss(surfaces, glimpse.pixels, shared[0] & on_face),
        lightness=float(np.quantile(lightness, BRIGHT)) if len(lightness) else 0.0,
        pixel=pixel,
    )


def _landmark_miss(shot: Shot, landmarks: Floats) -> float:
    """In pixels of the photo. The jaw's points slide along the outline, so they are left out."""
    if shot.landmarks is None:
        return 0.0
    apart = shot.camera.project(landmarks[INSIDE_JAW])[:, :2] - shot.landmarks[INSIDE_JAW]
    return float(np.sqrt((apart**2).sum(1).mean()))


def _drawn(classes: Pixels, names: Collection[str]) -> Mask:
    return np.isin(classes, [MASK_CLASSES.index(name) for name in names])


def _gaps(ours: Mask, theirs: Mask) -> Floats:
    """Pixels from each of theirs to the nearest of ours. A feature that is hidden has none."""
    if not ours.any():
        return np.zeros(0)
    return np.asarray(cv2.distanceTransform((~ours).astype(np.uint8), cv2.DIST_L2, 3)[theirs])


def _colour_miss(surfaces: GBuffer, photo: Pixels, where: Mask) -> float:
    """Under the soft light, quadratic in the normal, that makes the albedo most like the photo."""
    fragments, batch = surfaces.centres, surfaces.batch
    of_head = batch.triangle_parts.take(fragments.triangles) == 0
    fragments = fragments[np.flatnonzero(where.ravel()[fragments.pixels] & of_head)]
    if not len(fragments.pixels):
        return 0.0
    albedo = texturer(batch)("albedo", fragments, surfaces.camera.metres_per_pixel())
    x, y, z = fragments.interpolate(surfaces.normals, batch.triangles).T
    terms = np.column_stack([np.ones_like(x), x, y, z, x * y, x * z, y * z, x * x - y * y, z * z])
    seen = to_linear(photo.reshape(-1, 3)[fragments.pixels])
    rows = (terms * albedo[:, channel, None] for channel in range(3))
    lit = [one @ np.linalg.lstsq(one, seen[:, n], rcond=1e-4)[0] for n, one in enumerate(rows)]
    return float(np.linalg.norm(_lab(np.column_stack(lit)) - _lab(seen), axis=1).mean())


def _lab(light: Floats) -> Floats:
    if not len(light):
        return light
    return np.asarray(
        cv2.cvtColor(light.clip(0, 1).astype(np.float32)[None], cv2.COLOR_LRGB2Lab)[0]
    )
