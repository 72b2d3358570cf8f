"""The Recognition sub-panel and its settings, which are not saved in the .blend."""

import bpy
from bpy.props import BoolProperty, EnumProperty, PointerProperty, StringProperty

from ...core.recognition.methods import METHODS
from ..jobs.stepping import draw_progress
from ..messages import draw_messages
from ..panel import is_busy
from ..reporting import RELATIVE
from .operators import TOPIC, FFP_OT_evaluate, FFP_OT_identify, FFP_OT_remove_person, FFP_OT_train

LABELS = {"default": "Default", "lle-lda": "LLE + LDA", "fisherfaces": "Fisherfaces"}


class FFP_Recognition(bpy.types.PropertyGroup):
    dataset: StringProperty(
        name="People",
        description="A training set, or a folder where each photo or subfolder is a person",
        subtype="DIR_PATH",
        options=RELATIVE,
    )
    method: EnumProperty(
        name="Method",
        description="How people are told apart",
        items=[(name, LABELS[name], what) for name, what in METHODS.items()],
    )
    model: StringProperty(
        name="Model",
        description="The .npz file that Train writes, and that Identify and Evaluate read",
        subtype="FILE_PATH",
        options=RELATIVE,
    )
    probes: StringProperty(
        name="Test Photos",
        description="A folder with a subfolder of other photos for each person",
        subtype="DIR_PATH",
        options=RELATIVE,
    )

    same_person: BoolProperty(
        name="Same Person",
        description="Take each subfolder's photos for one person, however unlike their faces are",
    )
    result: StringProperty()  # the last results as text, for scripts


class FFP_PT_recognition(bpy.types.Panel):
    bl_label = "Recognition"
    bl_space_type, bl_region_type, bl_parent_id = "VIEW_3D", "UI", "FFP_PT_main"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return not is_busy()

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.window_manager.face_from_photo_recognition
        layout.use_property_split, layout.use_property_decorate = True, False
        for operator, icon, names in (
            (FFP_OT_train, "COMMUNITY", ("dataset", "method", "same_person", "model")),
            (FFP_OT_identify, "VIEWZOOM", ()),
            (FFP_OT_evaluate, "GRAPH", ("probes",)),
            (FFP_OT_remove_person, "TRASH", ()),
        ):
            for name in names:
                layout.prop(settings, name)
            if not draw_progress(layout, operator):
                layout.operator(operator.bl_idname, icon=icon)
        draw_messages(layout, context, TOPIC)


def register() -> None:
    bpy.utils.register_class(FFP_Recognition)
    bpy.types.WindowManager.face_from_photo_recognition = PointerProperty(type=FFP_Recognition)
    bpy.utils.register_class(FFP_PT_recognition)


def unregister() -> None:
    bpy.utils.unregister_class(FFP_PT_recognition)
    for manager in bpy.data.window_managers:
        manager.property_unset("face_from_photo_recognition")
    del bpy.types.WindowManager.face_from_photo_recognition
    bpy.utils.unregister_class(FFP_Recognition)
