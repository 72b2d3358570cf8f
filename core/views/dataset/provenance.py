"""What a dataset says of its making: enough to tell a change, and no path or file name."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...head import Head
from ...material import ALBEDO, ALPHA, LIT
from ...options import HeadOptions
from ..plan.presets import preset_json
from ..render.backgrounds import background_files
from ..settings import ViewOptions


def settings_record(options: ViewOptions, head: HeadOptions) -> dict[str, Any]:
    background: Any = options.background
    if isinstance(background, Path):
        names = [file.name.encode(errors="surrogatepass") for file in background_files(background)]
        background = {"pictures": len(names), "digest": _digest(names)}
    # Whether a photo would have been refused changes nothing in the views of one that was not.
    shaping = asdict(head)
    del shaping["unattended"], shaping["same_person"], shaping["accept_mismatch"]
    return {
        "views": options.views,
        "size": options.frame,
        "engine": options.engine,
        "samples": options.samples if options.engine == "cycles" else None,
        "framing": options.framing,
        "expressions": options.expressions,
        "background": background,
        "degradations": dict(sorted(options.degrade.items())),
        "passes": sorted(set(options.passes)),
        "seed": options.seed,
        "cameras": preset_json(options.camera_preset),
        "lights": preset_json(options.light_preset),
        "head options": shaping | {"library": head.library and digest_of([head.library])},
    }


def digest_of(source: Sequence[Path] | Head) -> str:
    """Of the files' contents, or of all of a head that shows in a view."""
    if isinstance(source, Head):
        arrays: list[NDArray[Any]] = []
        for mesh in source.meshes:
            maps = (part.material.maps for part in source.parts_of(mesh))
            atlases = {id(own[n]): own[n] for own in maps for n in (ALBEDO, LIT, ALPHA) if n in own}
            arrays += [mesh.posed(source.key_values), mesh.topology.corners, mesh.topology.uv]
            arrays += [*atlases.values(), *mesh.shape_keys.values()]
        plain = (part.material for part in source.parts if ALBEDO not in part.material.maps)
        arrays += [np.array([*material.colour, material.opacity]) for material in plain]
        return _digest(array.tobytes() for array in arrays)
    return _digest(map(_file_digest, source))


def _file_digest(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def _digest(parts: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:12]
