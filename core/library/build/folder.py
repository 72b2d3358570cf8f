"""Reading a folder of sample heads: a studio's own meshes, or a checkout of ICT-FaceKit."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.sparse.linalg import svds

from ...arkit import ARKIT
from ...arrays import Floats
from ...errors import InputError
from ...formats.obj_reader import SourceMesh, read_obj
from .assembly import MOST_MODES, SampleHeads
from .orientation import upright

Reader = Callable[[Path], SourceMesh]

FEWEST_HEADS = 3
MOST_RECUT = 0.25  # of the triangles
ICT_NEUTRAL = "generic_neutral_mesh"
ICT_SAMPLES = 2000  # its files are modes, not people, so people are drawn from them
_KEYS = {name.lower(): name for name in ARKIT}


def read_folder(folder: Path, readers: Mapping[str, Reader] | None = None) -> SampleHeads:
    """`readers` adds formats, by suffix, to OBJ.

    A mesh named for an ARKit shape is that expression of `neutral`, or of the head most like it.
    """
    readers = {".obj": read_obj, **(readers or {})}
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    folder = folder / "FaceXModel" if (folder / "FaceXModel").is_dir() else folder
    files = sorted(p for p in folder.iterdir() if p.suffix.lower() in readers and p.name[0] != ".")
    is_ict = any(path.stem == ICT_NEUTRAL for path in files)
    heads = [
        p
        for p in files
        if not _key_of(p) and (not is_ict or re.match(r"identity\d|generic", p.stem))
    ]
    heads.sort(key=lambda path: path.stem.lower() not in ("neutral", ICT_NEUTRAL))
    if len(heads) < FEWEST_HEADS:
        formats = ", ".join(readers)
        raise InputError(
            f"{folder}: {len(heads)} heads ({formats}); a library needs {FEWEST_HEADS} or more"
        )

    first = readers[heads[0].suffix.lower()](heads[0])

    def vertices_of(path: Path) -> Floats:
        mesh = readers[path.suffix.lower()](path)
        if len(mesh.vertices) != len(first.vertices):
            counts = (
                f"{len(mesh.vertices)} vertices where {heads[0].name} has {len(first.vertices)}"
            )
            raise InputError(f"{path}: another topology, with {counts}")
        if not _same_polygons(mesh, first):
            raise InputError(
                f"{path}: another topology, whose polygons are not those of {heads[0].name}"
            )
        return (mesh.vertices - first.vertices).astype(np.float32)

    offsets = np.array([np.zeros_like(first.vertices, np.float32), *map(vertices_of, heads[1:])])
    if not offsets.any():
        raise InputError(f"{folder}: all the heads have the same shape")
    expressions: dict[str, Floats] = {}
    for path in files:
        if key := _key_of(path):
            moved = vertices_of(path)
            named = heads[0].stem.lower() in ("neutral", ICT_NEUTRAL)
            rest = 0 if named else np.argmin([np.median(abs(moved - head)) for head in offsets])
            # ICT-FaceKit splits some of ARKit's shapes into halves, which add up again here.
            expressions[key] = expressions.get(key, 0) + moved - offsets[rest]
    if is_ict:
        draws = np.random.default_rng(0).normal(size=(ICT_SAMPLES, len(offsets) - 1))
        basis, samples = offsets[1:], draws - draws.mean(0)
    else:
        basis, samples = _compressed(offsets)
    try:
        return upright(_welded(SampleHeads(first, basis, samples, expressions)))
    except InputError as error:
        raise InputError(f"{folder}: {error}") from error


def _same_polygons(mesh: SourceMesh, first: SourceMesh) -> bool:
    """Exporters cut a quad along the diagonal that suits its shape, so triangles may differ."""
    if not np.array_equal(mesh.sizes, first.sizes):
        return False
    differ = mesh.corners != first.corners
    if not differ.any() or (first.sizes != 3).any():
        return not differ.any()
    recut = differ.reshape(-1, 3).any(1)
    ours, theirs = (np.unique(one.corners.reshape(-1, 3)[recut]) for one in (mesh, first))
    return bool(recut.mean() < MOST_RECUT and np.array_equal(ours, theirs))


def _key_of(path: Path) -> str | None:
    """The ARKit shape that a file is named for: jawOpen, eyeBlinkLeft or eyeBlink_L."""
    stem = path.stem.lower()
    sided = re.sub(r"[_.]([lr])$", lambda side: {"l": "left", "r": "right"}[side[1]], stem)
    return _KEYS.get(sided) or _KEYS.get(re.sub(r"[_.][lr]$", "", stem))


def _compressed(offsets: Floats) -> tuple[Floats, Floats]:
    """A basis and the heads' coefficients in it."""
    if len(offsets) <= 2 * MOST_MODES:
        return offsets, np.eye(len(offsets))
    scores, spread, axes = svds(offsets.reshape(len(offsets), -1), MOST_MODES + 1, random_state=0)
    return axes.reshape(len(axes), -1, 3), scores * spread


def _welded(source: SampleHeads) -> SampleHeads:
    """Join the vertices that always coincide: glTF splits them along seams."""
    mesh = source.mesh
    shapes = [
        mesh.vertices,
        source.basis.sum(0),
        sum(source.expressions.values(), 0 * mesh.vertices),
    ]
    _, first, joined = np.unique(np.hstack(shapes), axis=0, return_index=True, return_inverse=True)
    kept = np.sort(first)
    corners = np.searchsorted(kept, first[joined.ravel()])[mesh.corners]
    expressions = {name: key[kept] for name, key in source.expressions.items()}
    mesh = replace(mesh, vertices=mesh.vertices[kept], corners=corners)
    return SampleHeads(mesh, source.basis[:, kept], source.samples, expressions, kept)
