"""Taking adjustments back, and bringing the texture up to date with the pins."""

from dataclasses import asdict, replace
from typing import Any

import bpy

from ... import tasks
from ...core.errors import InputError
from ...core.material import ALBEDO
from ...core.notices import Notice
from ...core.options import ATLAS_SIZES, Adjustments, HeadOptions
from ...scene.grade import read_grade, set_grade, textured_grade
from ...scene.look import skin_image
from ...scene.stored import RECORD, active_head, read_adjustments, required_head, why_fixed
from .. import messages
from ..browsing import AsksForPhotos
from ..head import sources
from ..jobs import modals
from ..jobs.stepping import Steps
from ..jobs.worker import run_job
from ..reporting import NO_HEAD, as_input_errors, refuse, reports_errors


def adjust(context: bpy.types.Context, **changes: Any) -> None:
    """Change some of the active head's adjustments."""
    from ...scene.refitting import adjust_head

    head = required_head(context)
    adjust_head(
        head, replace(read_adjustments(head.data), **changes), sources.chosen_library(context)
    )


def why_not_refit(context: bpy.types.Context) -> str | None:
    if (head := active_head(context)) is None:
        return NO_HEAD
    return "The texture is being made" if modals.run_of(FFP_OT_update_texture) else why_fixed(head)


class Refitting:
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        reason = why_not_refit(context)
        return reason is None or refuse(cls, reason)


class FFP_OT_clear_pins(Refitting, bpy.types.Operator):
    """Remove all pins, so that the head goes back to the automatic fit. Sculpting stays"""

    bl_idname = "face_from_photo.clear_pins"
    bl_label = "Remove All Pins"
    bl_options = {"UNDO"}

    @reports_errors
    def execute(self, context: bpy.types.Context) -> set[str]:
        adjust(context, pins=())
        return {"FINISHED"}


class FFP_OT_clear_eye_distance(Refitting, bpy.types.Operator):
    """Forget the known eye distance, and give the head an average size again"""

    bl_idname = "face_from_photo.clear_eye_distance"
    bl_label = "Forget Eye Distance"
    bl_options = {"UNDO"}

    @reports_errors
    def execute(self, context: bpy.types.Context) -> set[str]:
        adjust(context, eye_distance=None)
        return {"FINISHED"}


class FFP_OT_update_texture(Refitting, AsksForPhotos, bpy.types.Operator):
    """Lay the photo on the head again, as the pins now have it. Painted images stay in the file"""

    bl_idname = "face_from_photo.update_texture"
    bl_label = "Update Texture"
    bl_options = {"UNDO"}
    topic = "texture"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        head = required_head(context)
        if not sources.photos_of(head):
            self.report({"INFO"}, "Choose the photo or photos that this head was made from")
            return self.browse(context)
        if is_painted(head):
            return context.window_manager.invoke_confirm(
                self,
                event,
                title="This head has been painted",
                message='It gets a new texture. Yours stays in the file, as "... Painted".',
                confirm_text=self.bl_label,
            )
        return self.execute(context)

    def steps(self, context: bpy.types.Context) -> Steps:
        from ...core.library.format import load_library
        from ...core.pipeline.refit import refit
        from ...scene.materials import see_through_hair
        from ...scene.refitting import stored_fit
        from ...scene.repiecing import piece_options
        from ...scene.retexturing import retexture

        owner, library = required_head(context), sources.chosen_library(context)
        fit, identity, refitted = stored_fit(owner, library), owner.session_uid, _state_of(owner)
        if not (photos := self.paths() or sources.photos_of(owner)):
            raise InputError("choose the photo or photos that this head was made from")
        sources.note_chosen(photos)
        width = skin_image(owner.data, ALBEDO).size[0]
        pieces = piece_options(owner)
        options = HeadOptions(
            library=None if fit.estimate.model.library is load_library() else library,
            atlas_size=min(ATLAS_SIZES, key=lambda size: abs(size - width)),
            **pieces,
            **asdict(textured_grade(owner.data)),
        )
        try:
            head = yield from run_job(tasks.retexture, *refitted, photos, options)
        except InputError:
            sources.forget_used(refitted[0])  # so that the next press asks for them
            raise
        # Undo may have replaced the object meanwhile.
        owner = next((one for one in bpy.data.objects if one.session_uid == identity), None)
        if (
            owner is None
            or why_fixed(owner)
            or (_state_of(owner), piece_options(owner)) != (refitted, pieces)
        ):
            raise InputError("the head changed while its texture was being made; update it again")
        painted = retexture(owner, head, refit(fit, refitted[1]))
        see_through_hair(context.scene)
        set_grade(owner, read_grade(owner.data))  # for the materials of new parts
        sources.note_used(owner, head.photo_names)
        if painted:
            names = ", ".join(f'"{image.name}"' for image in painted)
            kept = Notice(f"The texture is new; your work is kept as {names}")
            messages.announce(self, self.topic, [kept])


def is_painted(head: bpy.types.Object) -> bool:
    try:
        with as_input_errors():
            from ...scene.retexturing import painted_images
        return bool(painted_images(head))
    except InputError:  # as with the artist's own materials; in doubt, they are asked
        return True


def _state_of(head: bpy.types.Object) -> tuple[str, Adjustments]:
    return head.data[RECORD]["fit"], read_adjustments(head.data)


register, unregister = bpy.utils.register_classes_factory(
    [FFP_OT_clear_pins, FFP_OT_clear_eye_distance, FFP_OT_update_texture]
)
