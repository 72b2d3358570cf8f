"""Taking a head's hair, glasses or headwear off, and putting it on again. Light to import."""

import bpy

from .stored import RECORD, attached_objects, attached_record, groom_objects, parts_of, read_unworn

# On an object that is switched off: whether it was hidden in the viewport and in renders before.
OFF = "face_from_photo_off"
UNDER_HEADWEAR = "under_headwear"  # in the record: whether the hair was made to fit under any


def objects_of_class(owner: bpy.types.Object, mask_class: str) -> list[bpy.types.Object]:
    return [one for one in attached_objects(owner) if class_of(one) == mask_class]


def class_of(child: bpy.types.Object) -> str:
    return str(attached_record(child.data)["parts"][0]["mask_class"])


def is_worn(owner: bpy.types.Object, mask_class: str) -> bool:
    return any(OFF not in one for one in objects_of_class(owner, mask_class))


def is_shown(owner: bpy.types.Object, mask_class: str) -> bool:
    """Cards that are worn may yet be hidden, for curves that have since been deleted."""
    curves = groom_objects(owner) if mask_class == "hair" else []
    objects = (one for one in objects_of_class(owner, mask_class) + curves if OFF not in one)
    return not all(one.hide_viewport and one.hide_render for one in objects)


def worn_curves(owner: bpy.types.Object) -> list[bpy.types.Object]:
    """The artist's own groom among them."""
    return [child for child in parts_of(owner, "CURVES") if OFF not in child]


def hair_is_stale(owner: bpy.types.Object) -> bool:
    """Whether headwear has come off or gone on since the hair was made."""
    has_hair = is_worn(owner, "hair") or "hair" in (read_unworn(owner.data) or ())
    under = owner.data[RECORD].get(UNDER_HEADWEAR, bool(objects_of_class(owner, "headwear")))
    return has_hair and bool(under) != is_worn(owner, "headwear")


def set_worn(owner: bpy.types.Object, mask_class: str, worn: bool) -> None:
    """What is off stays in the file, but is in no render, export or training view."""
    switched = objects_of_class(owner, mask_class)
    if mask_class == "hair":
        switched += parts_of(owner, "CURVES")
    for one in switched:
        if worn and OFF in one:
            one.hide_viewport, one.hide_render = map(bool, one.pop(OFF))
        elif not worn and OFF not in one:
            one[OFF] = int(one.hide_viewport), int(one.hide_render)
            one.hide_viewport = one.hide_render = True
    if worn and not is_shown(owner, mask_class):
        for one in objects_of_class(owner, mask_class):
            one.hide_viewport = one.hide_render = False
