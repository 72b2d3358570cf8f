"""Taking a head's hair, glasses or headwear off, and putting it on again. Light to import."""

import bpy

from .stored import attached_objects, attached_record

# On an object that is switched off: whether it was hidden in the viewport and in renders before.
OFF = "face_from_photo_off"


def objects_of_class(owner: bpy.types.Object, mask_class: str) -> list[bpy.types.Object]:
    return [one for one in attached_objects(owner) if class_of(one) == mask_class]


def class_of(child: bpy.types.Object) -> str:
    return str(attached_record(child.data)["parts"][0]["mask_class"])


def is_worn(owner: bpy.types.Object, mask_class: str) -> bool:
    return any(OFF not in one for one in objects_of_class(owner, mask_class))


def set_worn(owner: bpy.types.Object, mask_class: str, worn: bool) -> None:
    """What is off stays in the file, but is in no render, export or training view."""
    switched = objects_of_class(owner, mask_class)
    if mask_class == "hair":
        switched += [child for child in owner.children if child.type == "CURVES"]
    for one in switched:
        if worn and OFF in one:
            one.hide_viewport, one.hide_render = map(bool, one.pop(OFF))
        elif not worn and OFF not in one:
            one[OFF] = int(one.hide_viewport), int(one.hide_render)
            one.hide_viewport = one.hide_render = True
