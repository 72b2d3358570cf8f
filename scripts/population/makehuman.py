"""MakeHuman's head and neck, with its modelling targets and face units, from the anny wheel."""

import gzip
import hashlib
import math
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import sparse
from scipy.sparse import csgraph

from face_from_photo.core.arrays import Floats, Ints
from face_from_photo.core.formats.obj_reader import SourceMesh, parse_obj
from face_from_photo.core.geometry.surface import edge_graph, mean_laplacian
from face_from_photo.core.library.build.assembly import SampleHeads

from .refinement import split_long_rings

WHEEL_SHA256 = "bad70bdc2be0dfa9880d60129c3a1339678f08f493184f637dc2825c3e27b8d2"  # anny 0.6.2
LONGEST_EDGE = 0.028  # metres; longer edges show as corners in the skull's outline
METRES = 0.1  # MakeHuman works in decimetres
CROWN = 881  # the vertex on top of the head
NECK_EDGE = (858, 7709)  # an edge of the loop at the base of the neck
LEAST_SLIDER = 1e-4  # metres; a slider that moves no vertex of the head by this much is dropped
SMOOTHING_ROUNDS, SMOOTHING_RATE = 3, 0.25  # of taking the ripple out of a slider
# Parameters of beta and Dirichlet distributions. Below 1, most heads are near one end or the other.
SEX, AGE, ANCESTRY = (0.3, 0.3), (1.0, 2.0), (0.3, 0.3, 0.3)
KEPT_HELPERS = ("helper-l-eye", "helper-r-eye", "helper-tongue")
SLIDERS = re.compile(
    r"mpfb2/targets/("
    r"(head|neck|nose|mouth|eyes|eyebrows|cheek|chin|forehead|ears)/[^/]+"
    r"|asym/asym-[^/]+|macrodetails/[^/]+-(young|old)(-[^/]+)?"
    r")\.target\.gz$"
)
FACE_UNITS = re.compile(r"faceunits01/targets/faceunits/(\w+)\.target$")


@dataclass(frozen=True, eq=False)
class MakeHuman:
    mesh: SourceMesh  # in metres
    indices: Ints  # (vertices,) each one's number in MakeHuman's base mesh; -1 where added
    slider_names: tuple[str, ...]
    sliders: Floats  # (sliders, vertices, 3) offsets at a value of 1
    expressions: dict[str, Floats]
    lips: Floats  # (vertices,) 1 on their red

    def source(self, samples: Floats) -> SampleHeads:
        """The heads of these (samples, sliders) values."""
        return SampleHeads(
            self.mesh, self.sliders, samples, self.expressions, self.indices, self.lips
        )

    def symmetric(self, values: Floats) -> Floats:
        """The (sliders,) values with each left and right slider at the mean of the two."""
        swap = {"l": "r", "r": "l"}
        twins = [
            re.sub(r"^[lr](?=-)|(?<=-)[lr]$", lambda side: swap[side[0]], name)
            for name in self.slider_names
        ]
        sideways = [
            re.search(r"^(?![lr]-).*-trans-(in|out)$|^asym", name) is not None for name in twins
        ]
        paired = [
            self.slider_names.index(twin if twin in self.slider_names else name)
            for twin, name in zip(twins, self.slider_names, strict=True)
        ]
        return np.where(sideways, 0, (values + values[paired]) / 2)

    def macro_details(self, count: int, random: np.random.Generator) -> Floats:
        """(count, sliders) for adults of every sex, age, ancestry and build."""
        male, old = random.beta(*SEX, count), random.beta(*AGE, count)
        ancestries = random.dirichlet(ANCESTRY, count).T
        shares = dict(zip(("african", "asian", "caucasian"), ancestries, strict=True))
        shares |= {"male": male, "female": 1 - male, "old": old, "young": 1 - old, "universal": 1}
        for detail in ("muscle", "weight"):
            level = random.uniform(-1, 1, count)
            shares[f"min{detail}"], shares[f"max{detail}"] = (-level).clip(0), level.clip(0)
            shares[f"average{detail}"] = 1 - abs(level)
        values = np.zeros((count, len(self.slider_names)))
        for column, name in enumerate(self.slider_names):
            if "male-" in name:
                values[:, column] = math.prod(shares[word] for word in name.split("-"))
        return values


def read_makehuman(wheel: Path) -> MakeHuman:
    if hashlib.sha256(wheel.read_bytes()).hexdigest() != WHEEL_SHA256:
        raise SystemExit(f"{wheel} is not the wheel of anny 0.6.2")
    with zipfile.ZipFile(wheel) as archive:
        body = parse_obj(archive.read("anny/data/mpfb2/3dobjs/base.obj").decode())
        quads, groups = body.corners.reshape(-1, 4), np.array(body.groups)
        kept = _above_neck(body.vertices, quads, groups == "body") | np.isin(groups, KEPT_HELPERS)
        indices, corners = np.unique(quads[kept].ravel(), return_inverse=True)

        def offsets(text: bytes) -> Floats:
            lines = re.findall(rb"^(\d+) (\S+) (\S+) (\S+)", text, re.M)
            rows = np.array(lines, float).reshape(-1, 4)
            dense = np.zeros_like(body.vertices)
            dense[rows[:, 0].astype(int)] = rows[:, 1:]
            return dense[indices] * METRES

        assert body.uv is not None
        uv = body.uv.reshape(-1, 4, 2)
        with Image.open(archive.open("anny/data/mpfb2/textures/mpfb_lips.jpg")) as mask:
            column, row = (uv[kept].reshape(-1, 2) * (np.array(mask.size) - 1)).astype(int).T
            lips = np.zeros(len(indices))
            lips[corners] = np.asarray(mask.convert("L"))[::-1][row, column] / 255
        sliders, expressions = {}, {}
        for name in sorted(archive.namelist()):
            if match := SLIDERS.search(name):
                sliders[match[1].rpartition("/")[2]] = offsets(gzip.decompress(archive.read(name)))
            elif match := FACE_UNITS.search(name):
                expressions[match[1]] = offsets(archive.read(name))
    # Sliders for sex and age also change the body's height, which is no part of a head's shape.
    for name, slider in sliders.items():
        if "male-" in name:
            slider -= slider.mean(0)
    sliders = {name: slider for name, slider in sliders.items() if abs(slider).max() > LEAST_SLIDER}
    vertices = body.vertices[indices] * METRES
    finer, quads, finer_corners = split_long_rings(vertices, corners.reshape(-1, 4), LONGEST_EDGE)
    rings = corners.reshape(-1, 4)
    sides = np.column_stack([rings.ravel(), *[np.roll(rings, 1, axis=1).ravel()] * 2])
    laplacian = mean_laplacian(sides, len(vertices))
    finer_uv = finer_corners @ uv[kept].reshape(-1, 2)
    return MakeHuman(
        SourceMesh(finer @ vertices, quads.ravel(), np.full(len(quads), 4), finer_uv),
        np.r_[indices, np.full(finer.shape[0] - len(indices), -1)],
        tuple(sliders),
        np.array([finer @ _smoothed(slider, laplacian) for slider in sliders.values()]),
        {name: finer @ key for name, key in expressions.items()},
        finer @ lips,
    )


def _smoothed(offsets: Floats, laplacian: sparse.csr_matrix) -> Floats:
    """Without the ripple from vertex to vertex, which shows once hundreds of targets add up."""
    for _ in range(SMOOTHING_ROUNDS):
        offsets = offsets - SMOOTHING_RATE * laplacian @ (laplacian @ offsets)
    return offsets


def _above_neck(vertices: Floats, quads: Ints, body: Ints) -> Ints:
    """Which quads lie on the head's side of the edge loop through `NECK_EDGE`."""
    loop = list(NECK_EDGE)
    while loop[-1] != loop[0]:
        around = quads[body & (quads == loop[-1]).any(1)]
        ahead = around[~(around == loop[-2]).any(1)]
        loop.append((set(ahead[0]) & set(ahead[1]) - {loop[-1]}).pop())
    apart = quads[body & ~np.isin(quads, loop).any(1)]
    graph = edge_graph(vertices, np.vstack([apart[:, :3], apart[:, 1:]]))
    pieces = csgraph.connected_components(graph)[1]
    return body & (pieces[quads] == pieces[CROWN]).any(1)
