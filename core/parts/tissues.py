"""The parts that every head has: skin, eyes, teeth and mouth, on one mesh and one atlas."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Pixels
from ..geometry.camera import Camera
from ..geometry.mesh import SurfacePoints, Tissue, Topology
from ..head import FitRecord, Head, Mesh, Part
from ..library.format import Library
from ..library.zones import zones_of
from ..material import PHOTO, Material
from ..ramp import Ramp
from ..skeleton import fit_skeleton

# Skin has a broad, dull highlight. The others are wet, and the eye is smoothest.
MATERIALS = {
    Tissue.SKIN: Material(roughness=0.55, ior=1.4),
    Tissue.EYES: Material(roughness=0.12, ior=1.376),
    Tissue.TEETH: Material(roughness=0.3, ior=1.5),
    Tissue.MOUTH: Material(roughness=0.4, ior=1.35),
}

# The edges of the ZONES, in metres along the skin. They are wide, so that they do not follow the
# polygons' edges.
UNDER_JAW = Ramp(0.008, 0.028)  # from the landmarks' outline, which runs inside the jaw's edge
IN_HAIRLINE = Ramp(-0.004, 0.004)
BELOW_EARS = Ramp(-0.01, 0.01)  # from their lowest point


def skin_zones(library: Library) -> Floats:
    """(vertices, ZONES) as a Mesh has them."""
    zones, heights = zones_of(library), library.mean[:, 1]
    scalp = IN_HAIRLINE(zones.in_short_hair) * (1 - library.ears)
    below = BELOW_EARS(heights[zones.ears].min(initial=0) - heights)
    neck = np.minimum(UNDER_JAW(zones.from_face), np.minimum(below, 1 - scalp))
    return (np.column_stack([library.ears, neck, scalp]) * zones.skin[:, None]).astype(np.float32)


def head_of_tissues(
    *,
    topology: Topology,
    vertices: Floats,
    shape_keys: Mapping[str, Floats],
    photo_uv: Floats,
    maps: Mapping[str, Pixels],
    landmarks: SurfacePoints,
    key_values: Mapping[str, float],
    camera: Camera,
    source: FitRecord | None = None,
    zones: Floats | None = None,
    materials: Mapping[Tissue, Material] = MATERIALS,
) -> Head:
    """A head from a mesh whose groups are tissues. All wear the atlases; the skin has the photo."""
    skeleton, weights = fit_skeleton(topology, vertices, landmarks.on(vertices))
    mesh = Mesh("Head", topology, vertices, shape_keys, weights, photo_uv, zones=zones)
    atlases = {name: pixels for name, pixels in maps.items() if name != PHOTO}
    parts = tuple(
        Part(
            name=tissue.name.title(),
            mesh=mesh,
            group=int(tissue),
            material=replace(materials[tissue], maps=maps if tissue == Tissue.SKIN else atlases),
            mask_class=tissue.name.lower(),
        )
        for tissue in Tissue
    )
    return Head(parts, skeleton, landmarks, key_values, camera, source)
