"""The library, and its file: an .npz of plain arrays."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..files import save_arrays
from ..geometry.mesh import SurfacePoints, Tissue, Topology

VERSION = 1
# Every library that a release has shipped stays in this folder, as NAME-NUMBER.npz, because saved
# heads are refitted on the library that they were made from. New heads take the highest number.
SHIPPED = Path(__file__).with_name("built_in")
QUANTUM = 1e-5  # metres: offsets are stored in whole steps of this


@dataclass(frozen=True, eq=False)
class Library:
    """Sample heads on one topology, in the head frame. Sample i is `head(samples[i])`."""

    topology: Topology
    mean: Floats  # (vertices, 3)
    basis: Floats  # (modes, vertices, 3) principal components, at one standard deviation
    samples: Floats  # (samples, modes)
    embedding: Floats  # (samples, d) Zhang and Zhuang's offline embedding
    expressions: Mapping[str, Floats]  # offsets (vertices, 3) under ARKit's names
    landmarks: SurfacePoints  # the detector's 468 mesh points
    tracks: SurfacePoints  # where the outline's landmarks slide to, track after track
    mirror: SurfacePoints  # each vertex's twin on the other side of the head
    openness: Floats  # (vertices,) of the mean head: 1 under the open sky, 0 inside
    ears: Floats  # (vertices,) 1 on the ears, fading to 0 around them
    source_indices: Ints  # (vertices,) each one's number in the source mesh; -1 where added

    def head(self, coefficients: Floats) -> Floats:
        return self.mean + np.tensordot(coefficients.astype(np.float32), self.basis, 1)

    @cached_property
    def id(self) -> str:
        """A checksum of the shapes, by which a stored fit names its library."""
        return f"{zlib.crc32(self.mean.tobytes() + self.basis[:, ::100].tobytes()):08x}"

    @cached_property
    def skin(self) -> Ints:
        """(n, 3) the triangles of the skin."""
        return self.topology.triangles[self.topology.triangle_groups == Tissue.SKIN]

    @cached_property
    def eyeballs(self) -> tuple[Ints, ...]:
        """The vertices of the right and the left eyeball; none where the eyes are only sculpted."""
        eyes = np.flatnonzero(self.topology.vertices_of(Tissue.EYES))
        return (eyes[self.mean[eyes, 0] < 0], eyes[self.mean[eyes, 0] > 0]) if len(eyes) else ()


def save_library(library: Library, path: Path) -> None:
    def steps(offsets: Floats) -> Ints:
        return np.round(offsets / QUANTUM).astype(np.int16)

    topology = library.topology
    expressions = np.reshape(list(library.expressions.values()), (-1, *library.mean.shape))
    arrays = {
        "library_version": VERSION,
        "corners": topology.corners.astype(np.int32),
        "sizes": topology.sizes.astype(np.int32),
        "uv": topology.uv.astype(np.float32),
        "parts": topology.groups.astype(np.uint8),
        "mean": library.mean.astype(np.float32),
        "basis": steps(library.basis),
        "samples": library.samples.astype(np.float16),
        "embedding": library.embedding.astype(np.float32),
        "expression_names": np.array(list(library.expressions), str),
        "expressions": steps(expressions),
        "landmark_vertices": library.landmarks.vertices.astype(np.int32),
        "landmark_weights": library.landmarks.weights.astype(np.float32),
        "track_vertices": library.tracks.vertices.astype(np.int32),
        "track_weights": library.tracks.weights.astype(np.float32),
        "mirror_vertices": library.mirror.vertices.astype(np.int32),
        "mirror_weights": library.mirror.weights.astype(np.float32),
        "openness": library.openness.astype(np.float16),
        "ears": library.ears.astype(np.float16),
        "source_indices": library.source_indices.astype(np.int32),
    }
    save_arrays(path, arrays, compressed=True)


def built_in_files() -> list[Path]:
    """The oldest first."""
    return sorted(SHIPPED.glob("*.npz"), key=lambda path: int(path.stem.rpartition("-")[2]))


def find_library(wanted: str, given: Library) -> Library:
    """The library with this id: the given one, or else a built-in one."""
    for library in chain([given], map(load_library, reversed(built_in_files()))):
        if library.id == wanted:
            return library
    raise InputError("this head was made from other sample heads; choose their library")


def load_library(path: Path | None = None) -> Library:
    """The library in this file, or the built-in one. It is read again only if the file changes."""
    path = path or built_in_files()[-1]
    try:
        return _read(path.resolve(), path.stat().st_mtime_ns)
    except InputError:
        raise
    except Exception as error:  # zip, zlib and numpy each raise their own kinds on damaged data
        cause = getattr(error, "strerror", None) or "not a head library, or a damaged one"
        raise InputError(f"{path}: {cause}") from error


@lru_cache(maxsize=3)
def _read(path: Path, _changed: int) -> Library:
    with path.open("rb") as stream, np.load(stream) as file:
        if (version := int(file["library_version"])) > VERSION:
            raise InputError(f"{path}: library format {version} needs a newer Face from Photo")

        def whole(name: str) -> Ints:
            return np.asarray(file[name], np.intp)

        def real(name: str, unit: float = 1.0) -> Floats:
            return np.asarray(file[name], np.float32) * np.float32(unit)

        names = file["expression_names"].tolist()
        library = Library(
            Topology(whole("corners"), whole("sizes"), real("uv"), whole("parts")),
            mean=real("mean"),
            basis=real("basis", QUANTUM),
            samples=real("samples").astype(float),
            embedding=real("embedding").astype(float),
            expressions=dict(zip(names, real("expressions", QUANTUM), strict=True)),
            landmarks=SurfacePoints(whole("landmark_vertices"), real("landmark_weights")),
            tracks=SurfacePoints(whole("track_vertices"), real("track_weights")),
            mirror=SurfacePoints(whole("mirror_vertices"), real("mirror_weights")),
            openness=real("openness"),
            ears=real("ears"),
            source_indices=whole("source_indices"),
        )
    if library.basis.shape != (library.samples.shape[1], library.topology.vertex_count, 3):
        raise ValueError("the samples, the basis and the topology do not belong together")
    return library
