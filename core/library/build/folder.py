"""Reading a folder of sample heads: a studio's own meshes, or a checkout of ICT-FaceKit."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...arrays import Floats, Ints
from ...errors import InputError
from ...files import TemporaryFolderError
from ...formats.obj_reader import SourceMesh, read_obj
from ...notices import Notice, Tell
from .assembly import SampleHeads
from .listing import FEWEST_HEADS, Listing, list_meshes
from .modes import compressed
from .orientation import upright
from .placement import Cloud, Correction, cloud_of, most_alike, place_expression, place_heads

Reader = Callable[[Path], SourceMesh]

LARGEST_COORDINATE = 1e15  # its square still fits in float32
MOST_RECUT = 0.25  # of the triangles
SAME_SHAPE = 1e-5  # of a head's extent: a difference below this is rounding
ICT_SAMPLES = 2000  # its files are modes, not people, so people are drawn from them


def read_folder(folder: Path) -> SampleHeads:
    """The heads of a folder of OBJ files."""
    return read_heads(list_meshes(folder), read_obj, lambda _: None)


def read_heads(listing: Listing, read: Reader, tell: Tell) -> SampleHeads:
    """The heads in metres and upright. One error names every file that cannot be used."""
    mesh, clouds, faults = _read_meshes(listing.meshes, read)
    if mesh is None or sum(path in clouds for path in listing.heads) < FEWEST_HEADS:
        raise InputError("; ".join(faults))
    placements, rests = _place(listing, clouds, mesh.triangles)
    faults += [f"{path}: {one.fault}" for path, one in placements.items() if one.fault]
    if faults:
        raise InputError("; ".join(faults))
    for path, one in placements.items():
        if one.changes:
            whom = rests[path].name if path in rests else "the other heads"
            tell(Notice(f"{path}: {' and '.join(one.changes)}, to match {whom}"))
        if one.doubt:
            tell(Notice(f"{path}: {one.doubt}; it is used, so check that it was not scaled"))

    placed = {path: one(clouds.pop(path)) for path, one in placements.items()}
    expressions: dict[str, Floats] = {}
    for path, key in listing.expressions.items():  # two halves of one key add up
        expressions[key] = expressions.get(key, 0) + (placed[path] - placed[rests[path]])
    heads = np.array([placed.pop(path) for path in listing.heads])
    mesh = replace(mesh, vertices=heads[0].astype(float))
    try:
        source = _welded(SampleHeads(mesh, *_as_modes(heads, listing.is_ict), expressions))
        return upright(source, lambda text: tell(Notice(f"{listing.folder}: {text}")))
    except InputError as error:
        raise InputError(f"{listing.folder}: {error}") from error


def _read_meshes(
    paths: Sequence[Path], read: Reader
) -> tuple[SourceMesh | None, dict[Path, Cloud], list[str]]:
    """The topology that most files have, those files' vertices, and the faults of the rest."""
    groups: dict[SourceMesh, dict[Path, Cloud]] = {}
    faults = []
    for path in paths:
        try:
            mesh = _checked(read(path), path)
        except TemporaryFolderError:
            raise
        except InputError as error:
            faults.append(str(error))
            continue
        first = next((one for one in groups if _same_topology(mesh, one)), mesh)
        groups.setdefault(first, {})[path] = cloud_of(mesh.vertices)
    if not groups:
        return None, {}, faults
    usual = max(groups, key=lambda one: len(groups[one]))
    clouds = groups.pop(usual)
    name = next(iter(clouds)).name
    for mesh, others in groups.items():
        cause = f"whose polygons are not those of {name}"
        if len(mesh.vertices) != len(usual.vertices):
            cause = f"with {len(mesh.vertices)} vertices where {name} has {len(usual.vertices)}"
        faults += [f"{path}: another topology, {cause}" for path in others]
    return usual, clouds, faults


def _checked(mesh: SourceMesh, path: Path) -> SourceMesh:
    if not (abs(mesh.vertices) < LARGEST_COORDINATE).all():
        raise InputError(f"{path}: not a usable mesh: a vertex is not a number, or is out of range")
    if mesh.uv is not None and not np.isfinite(mesh.uv).all():
        raise InputError(f"{path}: not a usable mesh: a UV is not a number")
    if np.ptp(mesh.vertices, axis=0).max() < 1 / LARGEST_COORDINATE:
        raise InputError(f"{path}: not a usable mesh: all its vertices are in one place")
    return mesh


def _same_topology(mesh: SourceMesh, first: SourceMesh) -> bool:
    """Exporters cut a quad along the diagonal that suits its shape, so triangles may differ."""
    if len(mesh.vertices) != len(first.vertices) or not np.array_equal(mesh.sizes, first.sizes):
        return False
    differ = mesh.corners != first.corners
    if not differ.any() or (first.sizes != 3).any():
        return not differ.any()
    recut = differ.reshape(-1, 3).any(1)
    ours, theirs = (np.unique(one.corners.reshape(-1, 3)[recut]) for one in (mesh, first))
    return bool(recut.mean() < MOST_RECUT and np.array_equal(ours, theirs))


def _place(
    listing: Listing, clouds: Mapping[Path, Cloud], triangles: Ints
) -> tuple[dict[Path, Correction], dict[Path, Path]]:
    """Each mesh's placement, and for each expression the head that it counts from."""
    heads = [path for path in listing.heads if path in clouds]
    placed = place_heads([clouds[path] for path in heads], triangles)
    placements, rests = dict(zip(heads, placed, strict=True)), {}
    heads = [path for path in heads if not placements[path].fault]
    if listing.has_neutral and listing.heads[0] in heads:
        heads = heads[:1]
    for path in listing.expressions:
        if path in clouds and heads:
            rest = heads[most_alike(clouds[path], [clouds[one] for one in heads], triangles)]
            placements[path] = place_expression(clouds[path], clouds[rest], placements[rest])
            rests[path] = rest
    return placements, rests


def _as_modes(heads: Floats, is_ict: bool) -> tuple[Floats, Floats]:
    """A basis of offsets from the first of the (heads, vertices, 3), and samples in it."""
    offsets = heads - heads[0]
    if np.ptp(offsets) < SAME_SHAPE * np.ptp(heads[0]):
        raise InputError("all the heads have the same shape")
    if not is_ict:
        return compressed(offsets)
    draws = np.random.default_rng(0).normal(size=(ICT_SAMPLES, len(offsets) - 1))
    return offsets[1:], draws - draws.mean(0)


def _welded(source: SampleHeads) -> SampleHeads:
    """Join the vertices that always coincide: glTF splits them along seams."""
    mesh = source.mesh
    all_keys = sum(source.expressions.values(), np.zeros_like(mesh.vertices))
    fingerprints = np.hstack([mesh.vertices, source.basis.sum(0), all_keys])
    _, first, joined = np.unique(fingerprints, axis=0, return_index=True, return_inverse=True)
    kept = np.sort(first)
    corners = np.searchsorted(kept, first[joined.ravel()])[mesh.corners]
    expressions = {name: key[kept] for name, key in source.expressions.items()}
    mesh = replace(mesh, vertices=mesh.vertices[kept], corners=corners)
    return SampleHeads(mesh, source.basis[:, kept], source.samples, expressions, kept)
