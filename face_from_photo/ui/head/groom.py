"""Turning the hair's cards into curves."""

import bpy

from ...scene.stored import active_head, groom_objects, required_head
from ...scene.switches import is_worn
from ..reporting import NO_HEAD, refuse, reports_errors


class FFP_OT_add_hair_curves(bpy.types.Operator):
    """Add the hair as curves that can be combed in Sculpt Mode, and hide its cards"""

    bl_idname = "face_from_photo.add_hair_curves"
    bl_label = "Add Hair Curves"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        head = active_head(context)
        if head is None:
            return refuse(cls, NO_HEAD)
        if groom_objects(head):
            return refuse(cls, "This head has hair curves already")
        if not is_worn(head, "hair"):
            return refuse(cls, "This head wears no hair")
        return context.mode == "OBJECT" or refuse(cls, "Switch to Object Mode")

    @reports_errors
    def execute(self, context: bpy.types.Context) -> set[str]:
        from ... import api

        curves = api.add_hair_curves(required_head(context))
        for one in context.selected_objects:
            one.select_set(False)
        curves.select_set(True)
        context.view_layer.objects.active = curves
        return {"FINISHED"}


register, unregister = bpy.utils.register_classes_factory([FFP_OT_add_hair_curves])
