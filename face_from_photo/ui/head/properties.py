"""The chosen photos, and the options of the head that is to be made of them.

They hang on the window manager, which Blender does not save, so no path ends up in a .blend file.
"""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ...core.options import ATLAS_SIZES, FOCALS, HeadOptions
from ..reporting import RELATIVE
from . import sources


def _start_early(settings: bpy.types.PropertyGroup, context: bpy.types.Context) -> None:
    settings.problem = ""
    if settings.waiting:
        sources.start_early(context)


def _piece_option(name: str, remark: str) -> Any:
    description = f"Make an object of the photo's {name}. {remark}"
    return BoolProperty(
        name=name.title(), description=description, default=True, update=_start_early
    )


class FFP_Photo(bpy.types.PropertyGroup):
    path: StringProperty()
    faces: IntProperty()


class FFP_Settings(bpy.types.PropertyGroup):
    photos: CollectionProperty(type=FFP_Photo)
    face: IntProperty(default=1, min=1, update=_start_early)  # of the first photo
    listed_photo: IntProperty(name="Photo")  # the highlighted row, which Blender's lists need
    waiting: BoolProperty()  # the photos were chosen after the last head was made
    pinned_photo: IntProperty()  # which of the head's photos the pins are being set on
    problem: StringProperty()  # why a slider did nothing
    problem_head: IntProperty()

    method: EnumProperty(
        name="Method",
        description="How the shape is found from the sample heads",
        items=[
            ("alle", "ALLE", "Adaptively chosen sample heads, with this project's improvements"),
            ("paper", "ALLE as Published", "Zhang and Zhuang's three steps, as printed"),
            ("pca", "PCA", "A linear fit to all sample heads, for comparison"),
        ],
        default=HeadOptions.method,
        update=_start_early,
    )
    atlas_size: EnumProperty(
        name="Texture Size",
        description="The side of the head's texture",
        items=[(str(size), f"{size} px", f"{size} by {size} pixels") for size in ATLAS_SIZES],
        default=str(HeadOptions.atlas_size),
        update=_start_early,
    )
    library: StringProperty(
        name="Library",
        description="A file of sample heads to use in place of the built-in ones",
        subtype="FILE_PATH",
        options=RELATIVE,
        update=_start_early,
    )
    focal: FloatProperty(
        name="Focal Length",
        description="Of the photos as they are, in millimetres on full frame. At 0 it comes from "
        "their EXIF data, if they are uncropped",
        min=0,
        max=FOCALS[1],
        soft_max=200,
        step=100,
        precision=0,
        update=_start_early,
    )
    correct_colour: BoolProperty(
        name="Correct Colour",
        description="Correct a wrong exposure and a colour cast, from the whites in the photo",
        default=HeadOptions.correct_colour,
        update=_start_early,
    )
    hair: _piece_option("hair", "Without it the head is bald, for a groom of your own")
    glasses: _piece_option("glasses", "The face under them is whole either way")
    headwear: _piece_option("headwear", "Without it, what it hid is guessed")
    accept_mismatch: BoolProperty(
        name="Accept Mismatch",
        description="Make the head even if it does not match its photo, to correct it with pins",
        update=_start_early,
    )
    same_person: BoolProperty(
        name="Same Person",
        description="Take all the photos for one person, however unlike their faces are",
        update=_start_early,
    )


_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    [FFP_Photo, FFP_Settings]
)


def register() -> None:
    _register_classes()
    bpy.types.WindowManager.face_from_photo = PointerProperty(type=FFP_Settings)


def unregister() -> None:
    for manager in bpy.data.window_managers:
        manager.property_unset("face_from_photo")
    del bpy.types.WindowManager.face_from_photo
    _unregister_classes()
