"""Making a head, and checking it against its photo."""

from pathlib import Path

import bpy
from bpy.props import FloatVectorProperty

from ... import tasks
from ...core.options import CLICKS
from ...core.people import name_of_photo
from ...scene.stored import active_head, find_photo_camera
from .. import messages
from ..jobs import modals
from ..jobs.stepping import Stepping, Steps
from ..jobs.worker import run_job
from ..reporting import NO_HEAD, UNLISTED, refuse, reports_errors
from ..viewport import show_head, view_through
from . import sources

PHOTOS_TOPIC = "photos"


def topic_of(head: bpy.types.Object) -> str:
    """Each head keeps its own notices."""
    return f"head {head.session_uid}"


def can_create(operator: type[bpy.types.Operator], context: bpy.types.Context) -> bool:
    if modals.run_of(FFP_OT_create_head):
        return refuse(operator, "A head is being made")
    photos = context.window_manager.face_from_photo.photos
    return bool(photos) or refuse(operator, "Choose a photo first")


class FFP_OT_create_head(Stepping, bpy.types.Operator):
    """Make a textured head from the photo, at real size, at the 3D cursor"""

    bl_idname = "face_from_photo.create_head"
    bl_label = "Create Head"
    bl_options = {"UNDO"}
    topic = PHOTOS_TOPIC

    # In place of the detector: x and y of each of `HeadOptions.clicks`.
    clicks: FloatVectorProperty(size=2 * len(CLICKS), options=UNLISTED)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return can_create(cls, context)

    def steps(self, context: bpy.types.Context) -> Steps:
        clicks = self.clicks[:] if self.properties.is_property_set("clicks") else ()
        order = sources.chosen_order(context, tuple(zip(clicks[::2], clicks[1::2], strict=True)))
        head = yield from run_job(tasks.reconstruct, order)

        from ... import api  # only now, as Blender has had time to load it in the background

        owner = api.add_head(head, name_of_photo(Path(head.photo_names[0])))
        sources.note_used(owner, head.photo_names)
        messages.announce(
            self, topic_of(owner), messages.without_folder(head.notices, order.photos)
        )
        context.window_manager.face_from_photo.waiting = False
        show_head(context)


class FFP_OT_compare(bpy.types.Operator):
    """Look at the head through the photo's camera, with the photo laid over it"""

    bl_idname = "face_from_photo.compare"
    bl_label = "Compare with Photo"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        head = active_head(context)
        if head is None:
            return refuse(cls, NO_HEAD)
        if find_photo_camera(head) is None:
            return refuse(cls, "This head has no photo camera as its child any more")
        in_view = context.area is not None and context.area.type == "VIEW_3D"
        return in_view or refuse(cls, "This works in a 3D view")

    @reports_errors
    def execute(self, context: bpy.types.Context) -> set[str]:
        from ...scene.photo_camera import fit_background

        camera = find_photo_camera(active_head(context))
        fit_background(camera, context.scene)
        view_through(context, camera)
        return {"FINISHED"}


register, unregister = bpy.utils.register_classes_factory([FFP_OT_create_head, FFP_OT_compare])
