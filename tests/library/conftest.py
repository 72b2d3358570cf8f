from dataclasses import dataclass

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from face_from_photo.core.geometry.mesh import Tissue
from face_from_photo.core.library.format import load_library


@dataclass(frozen=True)
class Skins:
    """Bare skins of the built-in library, in metres, as a studio's sample heads."""

    quads: np.ndarray
    heads: np.ndarray  # (12, vertices, 3)
    jaw_open: np.ndarray  # offsets

    def write(self, path, vertices):
        with path.open("w") as file:
            np.savetxt(file, vertices, "v %.9g %.9g %.9g")
            np.savetxt(file, self.quads + 1, "f %d %d %d %d")


@pytest.fixture(scope="session")
def skins():
    library = load_library()
    quads = library.topology.corners.reshape(-1, 4)
    quads = quads[(quads <= library.skin.max()).all(1) & (library.topology.groups != Tissue.EYES)]
    used = slice(quads.max() + 1)
    heads = np.array([library.head(sample)[used] for sample in library.samples[:12]], float)
    return Skins(quads, heads, library.expressions["jawOpen"][used])


@pytest.fixture(scope="session")
def studio(tmp_path_factory, skins):
    """A folder of them without UVs, in centimetres with Z up, and one expression."""
    folder, z_up = tmp_path_factory.mktemp("studio"), Rotation.from_euler("x", 90, degrees=True)
    heads = {f"head {number}": head for number, head in enumerate(skins.heads)}
    heads["jawOpen"] = heads["head 3"] + skins.jaw_open
    for name, head in heads.items():
        skins.write(folder / f"{name}.obj", z_up.apply(head) * 100 + 7)
    return folder
