"""Drawings of the mean head in glasses or headwear of a known shape, with exact regions.

A thing is a list of sheets: a (rows, columns, 3) grid of points in metres, a Label, and a colour
that is either sRGB codes or a function of the points.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from face_from_photo.core.colour import to_linear, to_srgb
from face_from_photo.core.geometry.camera import FRONT, Camera
from face_from_photo.core.geometry.raster import rasterise
from face_from_photo.core.library.format import load_library
from face_from_photo.core.library.zones import zones_of
from face_from_photo.core.parts.lofting import joined, loft
from face_from_photo.core.shape.shape import Shape
from face_from_photo.core.vision.face_mesh import Face
from face_from_photo.core.vision.head_window import SIDE, SIZE
from face_from_photo.core.vision.labels import Label
from face_from_photo.core.vision.photo import Photo
from face_from_photo.core.vision.regions import Regions
from face_from_photo.core.vision.sighting import Sighting
from face_from_photo.core.vision.windows import Window

DISTANCE, ZOOM = 1.5, 2  # metres, and the photo's pixels for each of the regions'
SKIN, BACKDROP, BLACK = (205, 160, 135), (40, 110, 230), (20, 20, 22)
TURN = np.linspace(-np.pi, np.pi, 72, endpoint=False)


@dataclass(frozen=True)
class Drawn:
    shape: Shape
    sighting: Sighting
    labels: np.ndarray  # of the photo's size

    def overlap(self, piece, *labels):
        """Intersection over union between these labels and the piece, where the head shows it."""
        camera, library = self.shape.cameras[0], self.shape.library
        depths = [
            (one := rasterise(camera.project(points), triangles, camera.size, False)).image(
                one.depth, np.inf
            )
            for points, triangles in (
                (piece.vertices, piece.topology.triangles),
                (library.mean, library.skin),
            )
        ]
        ours, theirs = depths[0] < depths[1], np.isin(self.labels, labels)
        return (ours & theirs).sum() / (ours | theirs).sum()


def draw(sheets, yaw=0, pitch=0, top=1.0, blur=0.7):
    """The camera is `yaw` degrees to the head's left. The photo ends at y = `top`."""
    library, side = load_library(), ZOOM * SIZE
    turn = (
        cv2.Rodrigues(np.radians([pitch, 0.0, 0]))[0] @ cv2.Rodrigues(np.radians([0.0, -yaw, 0]))[0]
    )
    camera = Camera(
        FRONT @ turn,
        np.array([0, 0, DISTANCE]),
        DISTANCE * side / SIDE,
        np.full(2, side / 2),
        (side, side),
    )
    head = rasterise(camera.project(library.mean), library.topology.triangles, camera.size)
    corner = library.topology.triangles[head.triangles, 0]
    on_neck = (library.mean[:, 1] < -0.05) & (zones_of(library).from_face > 0.01)
    flesh = np.select([zones_of(library).ears, on_neck], [Label.EARS, Label.NECK], Label.SKIN)
    labels, depth = head.image(flesh[corner]).ravel(), head.image(head.depth, np.inf).ravel()
    pixels = np.where(labels[:, None] > 0, SKIN, BACKDROP).astype(np.uint8)
    for grid, label, colour in sheets:
        topology, vertices = joined([[loft(grid)]])
        seen = rasterise(camera.project(vertices), topology.triangles, camera.size, False)
        points = seen.interpolate(vertices, topology.triangles)
        colours = np.broadcast_to(colour(points) if callable(colour) else colour, points.shape)
        shown = (seen.depth < depth[seen.pixels]) & np.isfinite(colours[:, 0])
        where = seen.pixels[shown]
        labels[where], depth[where] = label, seen.depth[shown]
        if label != Label.LENS:
            pixels[where] = colours[shown]
    labels = labels.reshape(side, side)
    pictured = np.ones((SIZE, SIZE), np.float32)
    pictured[: max(0, int((0.5 - top / SIDE) * SIZE))] = 0
    shares = labels[::ZOOM, ::ZOOM] == np.arange(len(Label))[:, None, None]
    photo = Photo(
        "drawn", to_srgb(cv2.GaussianBlur(to_linear(pixels.reshape(side, side, 3)), (0, 0), blur))
    )
    sighting = Sighting(photo, Face(np.zeros((478, 3))))
    window = Window(side / 2 - 0.5, side / 2 - 0.5, side)
    vars(sighting)["regions"] = Regions(window, shares * pictured, pictured, True)
    return Drawn(Shape(library, library.mean.astype(float), {}, ({},), (camera,)), sighting, labels)


def together(*drawings):
    """The shape and the sightings."""
    cameras = tuple(one.shape.cameras[0] for one in drawings)
    shape = replace(drawings[0].shape, cameras=cameras, values=({},) * len(cameras))
    return shape, [one.sighting for one in drawings]


def glasses(width=0.054, height=0.04, rim=0.004, power=3.0, colour=BLACK, tint=None, level=0.023):
    """Flat rims whose outer edge is a superellipse, a bridge, and temples."""
    circle = np.column_stack([np.sin(TURN), np.cos(TURN)])
    square = circle / (abs(circle) ** power).sum(1, keepdims=True) ** (1 / power)

    def ring(side, inset):
        x, y = (square * (np.array([width, height]) / 2 - inset) + (0.008 + width / 2, level)).T
        return np.column_stack([side * x, y, 0.097 - 2 * x**2])

    def bar(start, end):
        return np.array([start, end])[:, None] + np.outer([-0.5, 0, 0.5], [0, rim, 0])

    high = level + 0.2 * height
    sheets = [(bar((-0.011, high, 0.099), (0.011, high, 0.099)), Label.FRAME, colour)]
    for side in (1, -1):
        lens = np.array([ring(side, rim), 0 * ring(side, rim) + ring(side, rim).mean(0)])
        hinge = (side * 0.072, high, 0.085)
        sheets += [
            (np.array([ring(side, 0), ring(side, rim)]), Label.FRAME, colour),
            (lens, Label.DARK_LENS if tint else Label.LENS, tint or SKIN),
            (bar((side * (0.006 + width), high, 0.089), hinge), Label.FRAME, colour),
            (bar(hinge, (side * 0.082, 0.03, -0.01)), Label.FRAME, colour),
        ]
    return sheets


def brow_bar(level):
    ends = np.array([(-0.022, level, 0.098), (0.022, level, 0.098)])
    return [(ends[:, None] + np.outer([-0.001, 0, 0.001], [0, 1, 0]), Label.FRAME, BLACK)]


def lathed(profile, colour, pitch=0.2):
    """Round the skull, through (distance from the band, height above it), lifted in front."""
    out, up = np.array(profile).T[..., None]
    x, z = (
        (0.088 + out).clip(0) * np.sin(TURN),
        (0.105 * (1 + out / 0.088).clip(0, 1) + out.clip(0)) * np.cos(TURN),
    )
    y, z = up * np.cos(pitch) + z * np.sin(pitch), z * np.cos(pitch) - up * np.sin(pitch)
    return [(np.stack([x, y + 0.045, z - 0.003], -1), Label.HEADWEAR, colour)]


def dome(height=0.1):
    turn = np.linspace(0, np.pi / 2, 12)
    return np.column_stack(
        [0.088 * (np.sin(turn) ** 0.8 - 1), height * np.cos(turn).clip(0) ** 0.8]
    )


def beanie(colour, height=0.11):
    return lathed(dome(height), colour)


def brimmed(colour, brim=0.07, droop=0.015):
    return lathed(
        [(-0.088, 0.115), (-0.02, 0.112), (-0.008, 0.095), (0, 0), (brim, -droop)], colour
    )


def cap(colour, peak=0.07):
    band = lathed([(0, 0)], colour)[0][0][0]
    band = band[abs(TURN) < 1.25]
    reach = peak * np.sqrt(1 - (band[:, 0] / 0.086) ** 2)
    tip = band + reach[:, None] * [0, -0.15, 1] - np.outer(band[:, 0] ** 2 * reach * 60, [0, 1, 0])
    # There and back again, as a loft closes its rings.
    sheet = np.array([np.vstack([one, one[::-1]]) for one in (band, tip)])
    return [*lathed(dome(), colour), (sheet, Label.HEADWEAR, colour)]


def headband(colour):
    return lathed([(-0.007, 0.035), (-0.002, 0.01)], colour, 0.3)


def scarf(colour):
    """Down to the collarbones, and open round the face."""
    hanging = [(0.012, -0.04), (0.005, -0.1), (0.0, -0.15), (0.035, -0.22)]
    grid = lathed([*(dome(0.105) * [1.1, 1] + [0.0088, 0]), *hanging], colour, 0.0)[0][0]

    def opened(points):
        x, y, z = points.T
        is_open = (np.hypot(x / 0.066, (y + 0.008) / 0.08) < 1) & (z > 0)
        return np.where(is_open[:, None], np.nan, colour)

    return [(grid, Label.HEADWEAR, opened)]
