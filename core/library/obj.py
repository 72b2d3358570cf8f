"""Reading Wavefront OBJ files with their vertices in the file's own order."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError


@dataclass(frozen=True, eq=False)
class SourceMesh:
    """A mesh as its file has it, in the file's own units."""

    vertices: Floats  # (vertices, 3)
    corners: Ints  # (corners,)
    sizes: Ints  # (polygons,)
    uv: Floats | None = None  # (corners, 2)
    groups: tuple[str, ...] = ()  # per polygon: its group or material


def read_obj(path: Path) -> SourceMesh:
    try:
        return parse_obj(path.read_text(encoding="utf-8-sig", errors="replace"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{path}: not a usable mesh: {error}") from error


def parse_obj(text: str) -> SourceMesh:
    """Raises ValueError where the text is no mesh."""
    vertices = np.array(re.findall(r"^[ \t]*v\s+(\S+)\s+(\S+)\s+(\S+)", text, re.M), float)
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
    if not len(vertices) or min(sizes, default=0) < 3:
        raise ValueError("it holds no polygons")
    if not np.isfinite(vertices).all():
        raise ValueError("a vertex is not a number")
    fields = [word.split("/") for word in words]
    corners = _from_zero([field[0] for field in fields], len(vertices))
    mapped = all(len(field) > 1 and field[1] for field in fields)
    corner_uv = uv[_from_zero([field[1] for field in fields], len(uv))] if mapped else None
    return SourceMesh(vertices, corners, np.array(sizes), corner_uv, tuple(groups))


def _from_zero(numbers: list[str], count: int) -> Ints:
    """OBJ counts from 1, or back from the end."""
    indices = np.array(numbers, float)
    if not ((abs(indices) <= count) & (abs(indices) >= 1)).all():
        raise ValueError("a polygon uses a vertex that is not there")
    return np.where(indices < 0, indices + count, indices - 1).astype(np.intp)
