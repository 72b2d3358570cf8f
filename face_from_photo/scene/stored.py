"""What marks a mesh as a head. Light to import, because the panel asks on every redraw."""

import json
from dataclasses import asdict
from typing import Any

import bpy
from mathutils import Vector

from ..core.errors import InputError
from ..core.options import Adjustments, Pin

RECORD = "face_from_photo"  # the mesh's custom property: format version, landmarks, camera, fit
ATTACHED = "face_from_photo_parts"  # marks a child's mesh as parts of the head, and lists them
GROOM = "face_from_photo_groom"  # marks the curves that were made of a head's hair
TIE = "Part of Head"  # the constraint that names an object's head, whatever its parent is
RIG = "face_from_photo_rig"  # marks the camera and the lamps that show a planned view
# Format 2 added the fitted shape: a head of format 1 has it worked out at its first refit. Format 3
# added hair, glasses and headwear as children: an older head gets them with its next texture.
FORMAT_VERSION = 3


def is_head(candidate: bpy.types.Object | None) -> bool:
    return candidate is not None and candidate.type == "MESH" and RECORD in candidate.data


def make_part(part: bpy.types.Object, owner: bpy.types.Object) -> None:
    """Make it a child of the head, and one that is still found when it gets another parent."""
    part.parent = owner
    # Blender points a constraint at the new head when both are duplicated. A custom property would
    # do that too, but would keep a deleted head in the file.
    tie = part.constraints.new("COPY_LOCATION")
    tie.name, tie.target, tie.enabled, tie.show_expanded = TIE, owner, False, False


def head_of(part: bpy.types.Object) -> bpy.types.Object | None:
    """The head that it is parented to, or else the one that it was made for."""
    tie = part.constraints.get(TIE)
    return next(filter(is_head, (part.parent, tie and tie.target)), None)


def parts_of(owner: bpy.types.Object, kind: str) -> list[bpy.types.Object]:
    """The objects of one type that belong to a head."""
    return [one for one in bpy.data.objects if one.type == kind and head_of(one) == owner]


def active_head(context: bpy.types.Context) -> bpy.types.Object | None:
    """The active object if it is a head, or the head that it belongs to."""
    active = context.view_layer.objects.active
    return active if active is None or is_head(active) else head_of(active)


def required_head(context: bpy.types.Context) -> bpy.types.Object:
    if (head := active_head(context)) is None:
        raise InputError("no head is selected")
    return head


def find_photo_camera(owner: bpy.types.Object) -> bpy.types.Object | None:
    return next(
        (child for child in parts_of(owner, "CAMERA") if child.data.background_images), None
    )


def rig_objects(owner: bpy.types.Object, kind: str) -> list[bpy.types.Object]:
    return [child for child in owner.children if RIG in child and child.type == kind]


def rig_camera(owner: bpy.types.Object) -> bpy.types.Object | None:
    return next(iter(rig_objects(owner, "CAMERA")), None)


def attached_objects(owner: bpy.types.Object) -> list[bpy.types.Object]:
    """The objects that hold the head's other parts."""
    found = (child for child in parts_of(owner, "MESH") if ATTACHED in child.data)
    return sorted(found, key=lambda child: attached_record(child.data)["order"])


def attached_record(mesh: bpy.types.Mesh) -> dict[str, Any]:
    return dict(json.loads(mesh[ATTACHED]))


def groom_objects(owner: bpy.types.Object) -> list[bpy.types.Object]:
    return [child for child in parts_of(owner, "CURVES") if GROOM in child.data]


def check_head(candidate: bpy.types.Object) -> None:
    if not is_head(candidate):
        raise InputError(f"{candidate.name}: not a head made by Face from Photo")
    version = candidate.data[RECORD].get("version", FORMAT_VERSION)
    if version > FORMAT_VERSION:
        raise InputError(
            f"{candidate.name}: stored in format {version}, but this Face from Photo reads up to "
            f"format {FORMAT_VERSION}; update it"
        )


def has_fit(mesh: bpy.types.Mesh) -> bool:
    """Whether pins and sliders work on it. A newer format may store them in another way."""
    return "fit" in mesh[RECORD] and mesh[RECORD].get("version", 1) <= FORMAT_VERSION


def why_fixed(owner: bpy.types.Object) -> str | None:
    """Why a head cannot be refitted just now, if it cannot."""
    if not has_fit(owner.data):
        return "This head holds no fit that this version can use"
    objects = [owner, *attached_objects(owner), *groom_objects(owner)]
    if any(one.data.library for one in objects):
        return "Make the linked head local first"
    # The other modes work on a copy of the mesh or keep their own undo steps.
    if any(one.mode != "OBJECT" or getattr(one.data, "is_editmode", False) for one in objects):
        return "Switch to Object Mode to refit"
    return None


def write_adjustments(
    mesh: bpy.types.Mesh, adjustments: Adjustments, textured: tuple[Pin, ...]
) -> None:
    mesh[RECORD]["adjustments"] = json.dumps(asdict(adjustments))
    mesh[RECORD]["textured_pins"] = json.dumps(textured)


def read_adjustments(mesh: bpy.types.Mesh) -> Adjustments:
    fields = json.loads(mesh[RECORD]["adjustments"])
    return Adjustments(**fields | {"pins": tuple(map(Pin._make, fields["pins"]))})


def textured_pins(mesh: bpy.types.Mesh) -> tuple[Pin, ...]:
    return tuple(map(Pin._make, json.loads(mesh[RECORD]["textured_pins"])))


def read_unworn(mesh: bpy.types.Mesh) -> tuple[str, ...] | None:
    """As a FitRecord has them."""
    return tuple(json.loads(mesh[RECORD]["unworn"])) if "unworn" in mesh[RECORD] else None


def texture_is_stale(mesh: bpy.types.Mesh) -> bool:
    return set(textured_pins(mesh)) != set(read_adjustments(mesh).pins)


def stored_eye_distance(mesh: bpy.types.Mesh) -> float:
    """Millimetres between the pupils as the fit has them, which are the last two landmarks."""
    corners, weights = mesh[RECORD]["landmark_origins"][-18:], mesh[RECORD]["landmark_weights"][-6:]
    weighted = [Vector(corners[3 * n : 3 * n + 3]) * weight for n, weight in enumerate(weights)]
    return 1000 * (sum(weighted[:3], Vector()) - sum(weighted[3:], Vector())).length
