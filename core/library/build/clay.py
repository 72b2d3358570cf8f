"""Rendering an untextured head from the front, so that the face detector can be run on it."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from ...arrays import Floats, Ints, Values
from ...colour import to_srgb
from ...errors import InputError
from ...geometry.camera import FRONT, Camera
from ...geometry.mesh import unit, vertex_normals
from ...geometry.raster import Fragments, rasterise
from ...vision.face_mesh import Face
from ...vision.faces import find_faces
from ...vision.photo import Photo
from .anatomy import Piece

SIZE = 1024  # pixels a side
PIXEL = 0.3e-3  # metres
DISTANCE = 1.5  # metres, as for a studio portrait
CAMERA = Camera(
    FRONT, np.array([0, 0, DISTANCE]), DISTANCE / PIXEL, np.full(2, SIZE / 2), (SIZE, SIZE)
)

# Colours and lights are linear.
SKIN, LIPS = np.array([0.62, 0.40, 0.31]), np.array([0.42, 0.14, 0.13])
IRIS, SCLERA, BACKDROP = 0.03, 0.45, 0.1
IRIS_CONE = 0.9  # the cosine from an eyeball's axis
CREASE_CONTRAST = 1.5  # the power of the ambient occlusion, which draws the lids and the lips
AMBIENT, LAMP = 0.3, 0.8
LAMP_DIRECTIONS = np.array([[0.0, 0.5, 1.0], [0.5, 0.4, 1.0], [-0.5, 0.4, 1.0], [0.0, 1.0, 1.0]])


def clay_colours(openness: Floats, lips: Floats | None = None) -> Floats:
    """(vertices, 3) skin that is darker in its creases. `lips` is 1 on their red."""
    colours = SKIN * openness[:, None] ** CREASE_CONTRAST
    if lips is not None:
        colours += (LIPS * openness[:, None] - colours) * lips[:, None]
    return colours


def with_eyeballs(
    vertices: Floats, triangles: Ints, colours: Floats, eyes: Sequence[Piece]
) -> tuple[Floats, Ints, Floats]:
    """The same mesh, with the eyeballs and their dark irises appended."""
    for eye in eyes:
        ahead = unit(eye.vertices - eye.vertices.mean(0))[:, 2:]
        quads = eye.quads + len(vertices)
        triangles = np.vstack([triangles, quads[:, :3], quads[:, [0, 2, 3]]])
        vertices = np.vstack([vertices, eye.vertices])
        colours = np.vstack([colours, np.where(ahead > IRIS_CONE, IRIS, SCLERA) * np.ones(3)])
    return vertices, triangles, colours


def front_view(vertices: Floats, triangles: Ints) -> Fragments:
    return rasterise(CAMERA.project(vertices), triangles, CAMERA.size)


def detect_on(vertices: Floats, triangles: Ints, colours: Floats, lamp: Floats) -> Face | None:
    """The face that the detector sees in a render with these (vertices, 3) colours."""
    fragments = front_view(vertices, triangles)
    lit = AMBIENT + LAMP * (vertex_normals(vertices, triangles) @ unit(lamp)).clip(0)
    picture = fragments.image(fragments.interpolate(colours * lit[:, None], triangles), BACKDROP)
    return next(iter(find_faces(Photo("render", to_srgb(picture)))), None)


def detected_points(vertices: Floats, triangles: Ints, colours: Floats) -> Floats:
    """(478, 3) in CAMERA's pixels: the mean over several lamps."""
    faces = [detect_on(vertices, triangles, colours, lamp) for lamp in LAMP_DIRECTIONS]
    if not any(faces):
        raise InputError("no face was found on the mean of these meshes")
    return np.mean([face.points for face in faces if face], axis=0)


def pixels_at(image: Values, points: Floats) -> Values:
    column, row = np.floor(points[:, :2]).astype(np.intp).clip(0, SIZE - 1).T
    return cast(Values, image[row, column])


def depth_at(fragments: Fragments, points: Floats) -> Floats:
    """(n,) metres from CAMERA at these pixels; NaN beside the mesh."""
    return pixels_at(fragments.image(fragments.depth, np.nan), points)


def unproject(points: Floats, depth: Floats) -> Floats:
    """CAMERA's pixels at these depths -> (n, 3) in the head frame."""
    rays = np.column_stack([(points[:, :2] - CAMERA.centre) / CAMERA.focal, np.ones(len(points))])
    return (rays * depth[:, None] - CAMERA.translation) @ CAMERA.rotation


def on_surface(points: Floats, vertices: Floats, triangles: Ints) -> Floats:
    """(n, 3) where the rays through these pixels meet the mesh; NaN where they miss it."""
    return unproject(points, depth_at(front_view(vertices, triangles), points))


def at_detected_depth(points: Floats, fragments: Fragments) -> Floats:
    """(n, 3) detected points at the detector's own depths, shifted as one onto the mesh."""
    relief = points[:, 2] * PIXEL
    return unproject(points, relief + np.nanmedian(depth_at(fragments, points) - relief))
