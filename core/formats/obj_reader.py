"""Reading Wavefront OBJ files with their vertices in the file's own order."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..geometry.mesh import Topology


@dataclass(frozen=True, eq=False)
class SourceMesh:
    """A mesh as its file has it, in the file's own units."""

    vertices: Floats  # (vertices, 3)
    corners: Ints  # (corners,)
    sizes: Ints  # (polygons,)
    uv: Floats | None = None  # (corners, 2)
    groups: tuple[str, ...] = ()  # per polygon: its group or material

    @cached_property
    def triangles(self) -> Ints:
        """(triangles, 3) vertex indices."""
        return Topology(self.corners, self.sizes, np.zeros(0), np.zeros(0, np.intp)).triangles


def read_obj(path: Path) -> SourceMesh:
    try:
        return parse_obj(path.read_text(encoding="utf-8-sig", errors="replace"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{path}: not a usable mesh: {error}") from error


def parse_obj(text: str) -> SourceMesh:
    """Raises ValueError where the text is no mesh."""
    # Without its vertices and normals, the text is the same for all the heads of a library, so
    # the cache lets `_polygons` read it only once.
    pieces = re.split(r"\n[ \t]*v(?:[ \t]([^\n]*)|n[^\n]*)", "\n" + text)
    lines = [line for line in pieces[1::2] if line and line.strip()]
    if not lines:
        raise ValueError("it holds no vertices")
    vertices = np.loadtxt(lines, comments=None, usecols=(0, 1, 2), ndmin=2)
    if not np.isfinite(vertices).all():
        raise ValueError("a vertex is not a number")
    rest = "".join(pieces[::2])
    first = re.search(r"^[ \t]*(vt|f|g|usemtl)[ \t]", rest, re.M)
    return SourceMesh(vertices, *_polygons(rest[first.start() :] if first else "", len(vertices)))


@lru_cache(maxsize=1)
def _polygons(text: str, vertex_count: int) -> tuple[Ints, Ints, Floats | None, tuple[str, ...]]:
    uv = np.array(re.findall(r"^[ \t]*vt\s+(\S+)\s+(\S+)", text, re.M), float)
    group, groups, sizes, words = "", [], [], []
    for kind, rest in re.findall(r"^[ \t]*(f|g|usemtl)[ \t]+([^#\n]*)", text, re.M):
        if kind == "f":
            ring = rest.split()
            words += ring
            sizes.append(len(ring))
            groups.append(group)
        else:
            group = rest.strip()
    if min(sizes, default=0) < 3:
        raise ValueError("it holds no polygons")
    fields = [word.split("/") for word in words]
    corners = _from_zero([field[0] for field in fields], vertex_count)
    mapped = all(len(field) > 1 and field[1] for field in fields)
    corner_uv = uv[_from_zero([field[1] for field in fields], len(uv))] if mapped else None
    return corners, np.array(sizes), corner_uv, tuple(groups)


def _from_zero(numbers: list[str], count: int) -> Ints:
    """OBJ counts from 1, or back from the end."""
    indices = np.array(numbers, float)
    if not ((abs(indices) <= count) & (abs(indices) >= 1)).all():
        raise ValueError("a polygon uses a vertex that is not there")
    return np.where(indices < 0, indices + count, indices - 1).astype(np.intp)
