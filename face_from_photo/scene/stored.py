"""What marks a mesh as a head. Light to import, because the panel asks on every redraw."""

import bpy

from ..core.errors import InputError

RECORD = "face_from_photo"  # the mesh's custom property: format version, landmarks, camera
FORMAT_VERSION = 1


def is_head(candidate: bpy.types.Object | None) -> bool:
    return candidate is not None and candidate.type == "MESH" and RECORD in candidate.data


def active_head(context: bpy.types.Context) -> bpy.types.Object | None:
    """The active object if it is a head, or the head that it is parented to."""
    active = context.view_layer.objects.active
    return next(filter(is_head, (active, active and active.parent)), None)


def find_photo_camera(owner: bpy.types.Object) -> bpy.types.Object | None:
    cameras = (child for child in owner.children if child.type == "CAMERA")
    return next((child for child in cameras if child.data.background_images), None)


def check_head(candidate: bpy.types.Object) -> None:
    if not is_head(candidate):
        raise InputError(f"{candidate.name}: not a head made by Face from Photo")
    version = candidate.data[RECORD]["version"]
    if version > FORMAT_VERSION:
        raise InputError(
            f"{candidate.name}: stored in format {version}, but this Face from Photo reads up to "
            f"format {FORMAT_VERSION}; update it"
        )
