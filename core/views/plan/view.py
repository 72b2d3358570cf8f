"""What each view shows. Both engines, the labels and the viewport's rig read the same plan."""

import hashlib
import unicodedata
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ...arrays import Floats
from ...geometry.camera import Camera
from ...head import Head
from ..settings import ViewOptions
from .expressions import draw_expression
from .framing import HeadAngles, above_neck, aim_at, frame_arcface, frame_head, with_pieces
from .lighting import Lighting, draw_lighting

# Steps of Roberts' sequence in three dimensions: any number of views covers the poses evenly.
POSE_STEPS = 1.2207440846057594 ** -np.arange(1.0, 4.0)


class Stream(IntEnum):
    """Each choice has random numbers of its own, so that changing one setting moves no other."""

    POSES = 0
    FRAMING = 1
    LIGHT = 2
    EXPRESSION = 3
    BACKGROUND = 4
    DEGRADATION = 5


@dataclass(frozen=True, eq=False)
class View:
    person: str
    index: int
    camera: Camera
    lighting: Lighting
    expression: str
    key_values: dict[str, float]
    vertices: Floats  # (vertices, 3) the head under those key values
    pieces: tuple[Floats, ...]  # its other meshes, likewise
    landmarks: Floats  # (70, 3)


def random_for(seed: int, person: str, index: int, stream: Stream) -> np.random.Generator:
    """Depends on nothing else: not on the other people, nor on which worker asks."""
    words = unicodedata.normalize("NFC", f"{seed}/{index}/{stream.value}/{person}")
    digest = hashlib.sha256(words.encode(errors="surrogatepass")).digest()
    return np.random.default_rng(int.from_bytes(digest[:16], "little"))


def plan_view(head: Head, person: str, options: ViewOptions, index: int) -> View:
    def random(stream: Stream, view: int = index) -> np.random.Generator:
        return random_for(options.seed, person, view, stream)

    preset, count = options.camera_preset, options.views
    chances = [
        *(random(Stream.POSES, 0).random(3) + index * POSE_STEPS) % 1,
        *random(Stream.FRAMING).random(4),
    ]
    spreads = preset.yaw, preset.pitch, preset.roll, preset.distance, preset.fill
    yaw, pitch, roll, distance, fill, *shift = (
        spread.at(float(chance), index, count)
        for spread, chance in zip((*spreads, preset.shift, preset.shift), chances, strict=True)
    )
    expression, key_values = draw_expression(
        head, options.expressions, yaw, pitch, random(Stream.EXPRESSION)
    )
    vertices, *pieces = (mesh.posed(key_values) for mesh in head.meshes)
    landmarks = head.landmarks.on(vertices)
    points = above_neck(vertices, landmarks)
    camera = aim_at(points, HeadAngles(yaw, pitch, roll), distance, options.frame)
    if options.framing == "arcface":
        camera = frame_arcface(camera, landmarks)
    else:
        camera = frame_head(camera, with_pieces(points, pieces), fill, np.array(shift))
    lighting = draw_lighting(options.light_preset, yaw, index, count, random(Stream.LIGHT))
    return View(
        person, index, camera, lighting, expression, key_values, vertices, tuple(pieces), landmarks
    )
