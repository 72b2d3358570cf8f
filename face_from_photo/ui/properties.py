"""The panel's state.

It hangs on the window manager, which Blender does not save, so no photo's path ends up in a .blend
file. The head's sliders store nothing either: they read and write the active head's materials.
"""

from dataclasses import replace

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

from ..core.options import ATLAS_SIZES, HeadOptions
from ..scene.look import has_look, read_look, set_look
from ..scene.options import DEFAULT_LOOK, TEXTURES, Look
from ..scene.stored import active_head


def worn_look() -> Look:
    head = active_head(bpy.context)
    return read_look(head.data) if head and has_look(head.data) else DEFAULT_LOOK


def _wear(look: Look) -> None:
    if head := active_head(bpy.context):
        set_look(head.data, look)


class FFP_Photo(bpy.types.PropertyGroup):
    path: StringProperty()


class FFP_Settings(bpy.types.PropertyGroup):
    photos: CollectionProperty(type=FFP_Photo)
    face: IntProperty(default=1, min=1)  # of the first photo
    waiting: BoolProperty()  # the photos were chosen after the last head was made

    method: EnumProperty(
        name="Method",
        description="How the shape is found from the sample heads",
        items=[
            ("alle", "ALLE", "Adaptively chosen sample heads, with this project's improvements"),
            ("paper", "ALLE as Published", "Zhang and Zhuang's three steps, as printed"),
            ("pca", "PCA", "A linear fit to all sample heads, for comparison"),
        ],
        default=HeadOptions.method,
    )
    atlas_size: EnumProperty(
        name="Texture Size",
        description="The side of the head's texture",
        items=[(str(size), f"{size} px", f"{size} by {size} pixels") for size in ATLAS_SIZES],
        default=str(HeadOptions.atlas_size),
    )
    neutral: BoolProperty(
        name="Neutral Expression", description="Leave the photo's expression off the head"
    )
    library: StringProperty(
        name="Library",
        description="A file of sample heads to use in place of the built-in ones",
        subtype="FILE_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set(),
    )


class FFP_Look(bpy.types.PropertyGroup):
    texture: EnumProperty(
        name="Texture",
        description="What the skin wears",
        items=[
            ("atlas", "Atlas", "One texture that covers the whole head, for painting and export"),
            ("photo", "Photo", "The plain photo, on a UV map of its own"),
        ],
        options=set(),
        get=lambda _: TEXTURES.index(worn_look().texture),
        set=lambda _, index: _wear(replace(worn_look(), texture=TEXTURES[index])),
    )
    delighting: FloatProperty(
        name="De-lighting",
        description="How much of the photo's own light and shadow is taken out of the atlas",
        subtype="FACTOR",
        min=0,
        max=1,
        default=DEFAULT_LOOK.delighting,
        options=set(),
        get=lambda _: worn_look().delighting,
        set=lambda _, value: _wear(replace(worn_look(), delighting=value)),
    )


_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    [FFP_Photo, FFP_Settings, FFP_Look]
)


def register() -> None:
    _register_classes()
    bpy.types.WindowManager.face_from_photo = PointerProperty(type=FFP_Settings)
    # On the scene, because Blender gives a window manager's sliders no undo step.
    bpy.types.Scene.face_from_photo_look = PointerProperty(type=FFP_Look)


def unregister() -> None:
    for manager in bpy.data.window_managers:
        manager.property_unset("face_from_photo")
    for scene in bpy.data.scenes:
        scene.property_unset("face_from_photo_look")
    del bpy.types.WindowManager.face_from_photo, bpy.types.Scene.face_from_photo_look
    _unregister_classes()
