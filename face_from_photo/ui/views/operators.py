"""Showing the planned views, saving presets, and rendering the set."""

from dataclasses import replace

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from ... import tasks
from ...core.errors import InputError
from ...core.views.plan.presets import save_preset
from ...scene.stored import active_head, rig_camera
from .. import messages, thumbnails
from ..head.sources import check_destinations
from ..jobs import modals
from ..jobs.stepping import Stepping, Steps
from ..jobs.worker import run_job
from ..reporting import NO_HEAD, RELATIVE, UNLISTED, absolute_path, refuse, reports_errors
from ..viewport import is_view_through, show_image, view_through
from .properties import move_rig, person_name, view_options

TOPIC = "views"
SHEET = "Face from Photo Contact Sheet"
SHEET_VIEWS, SHEET_SIDE = 24, 256  # the most views on it, and the most pixels across each


def sheet_key(head: bpy.types.Object) -> str:
    """What a head's contact sheet is kept under, among the thumbnails."""
    return f"{SHEET} {head.session_uid}"


class _OnHead:
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return active_head(context) is not None or refuse(cls, NO_HEAD)


class FFP_OT_show_rig(_OnHead, bpy.types.Operator):
    """Put the chosen view's camera and lamps round the head"""

    bl_idname = "face_from_photo.show_rig"
    bl_label = "Show Rig"
    bl_options = {"UNDO"}

    @reports_errors
    def execute(self, context: bpy.types.Context) -> set[str]:
        move_rig(context)
        return {"FINISHED"}


class FFP_OT_look_through_rig(_OnHead, bpy.types.Operator):
    """View through the rig's camera, or stop doing so"""

    bl_idname = "face_from_photo.look_through_rig"
    bl_label = "Look Through Rig"

    @reports_errors
    def execute(self, context: bpy.types.Context) -> set[str]:
        if context.area is None or context.area.type != "VIEW_3D":
            raise InputError("this works in a 3D view")
        view_through(context, move_rig(context))
        return {"FINISHED"}


class FFP_OT_remove_rig(_OnHead, bpy.types.Operator):
    """Remove the rig's camera and lamps from the scene"""

    bl_idname = "face_from_photo.remove_rig"
    bl_label = "Remove Rig"
    bl_options = {"UNDO"}

    @reports_errors
    def execute(self, context: bpy.types.Context) -> set[str]:
        from ...scene.rig import remove_rig

        head = active_head(context)
        in_view = context.area is not None and context.area.type == "VIEW_3D"
        if in_view and is_view_through(context, rig_camera(head)):
            view_through(context, rig_camera(head))
        context.view_layer.objects.active = head
        remove_rig(head)
        return {"FINISHED"}


class FFP_OT_save_preset(_OnHead, bpy.types.Operator):
    """Save these settings as a preset file, for this panel or the command line"""

    bl_idname = "face_from_photo.save_preset"
    bl_label = "Save Preset"

    filepath: StringProperty(subtype="FILE_PATH", options=UNLISTED | RELATIVE)
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    kind: EnumProperty(
        items=[(n, n.title(), "") for n in ("cameras", "lights")], options={"HIDDEN"}
    )
    overwrite: BoolProperty(
        name="Overwrite", description="Replace a file that exists", options={"SKIP_SAVE"}
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.filepath = f"{self.kind}.json"
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    @reports_errors
    def execute(self, context: bpy.types.Context) -> set[str]:
        path = absolute_path(bpy.path.ensure_ext(self.filepath, ".json"))
        check_destinations(context, [path], self.overwrite)
        save_preset(getattr(view_options(context), self.kind), path)
        self.report({"INFO"}, f"Saved {path}")
        return {"FINISHED"}


class FFP_OT_contact_sheet(_OnHead, Stepping, bpy.types.Operator):
    """Draw a sample of the planned views with the raster engine, here and in the Image Editor"""

    bl_idname = "face_from_photo.contact_sheet"
    bl_label = "Contact Sheet"
    bl_options = {"UNDO"}
    topic = TOPIC

    def steps(self, context: bpy.types.Context) -> Steps:
        import cv2

        from ... import api
        from ...core.views.dataset.sheet import contact_sheet, evenly

        owner, options = active_head(context), view_options(context)
        zoom = min(1.0, SHEET_SIDE / max(options.frame))
        width, height = (max(round(side * zoom), 16) for side in options.frame)
        options = replace(options, size=(width, height), passes=(), engine="raster")
        indices = evenly(range(options.views), SHEET_VIEWS)
        key, head, person = sheet_key(owner), api.read_head(owner), person_name(owner)
        pictures = yield from run_job(tasks.draw_views, head, person, options, list(indices))
        show_image(SHEET, contact_sheet(pictures))
        icon = cv2.resize(contact_sheet(evenly(pictures, 16), columns=4), (SHEET_SIDE, SHEET_SIDE))
        thumbnails.keep(key, [cv2.cvtColor(icon, cv2.COLOR_RGB2RGBA)[::-1].astype("f") / 255])


class FFP_OT_render_views(Stepping, bpy.types.Operator):
    """Render the head as it is now into a labelled set of images; Esc stops, and again resumes"""

    bl_idname = "face_from_photo.render_views"
    bl_label = "Render Views"
    topic = TOPIC

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if active_head(context) is None:
            return refuse(cls, NO_HEAD)
        if modals.run_of(cls):
            return refuse(cls, "A set is being rendered")
        folder = context.window_manager.face_from_photo_views.folder
        return bool(folder) or refuse(cls, "Choose an output folder first")

    def steps(self, context: bpy.types.Context) -> Steps:
        from ... import api
        from ...engines import choose_engine

        owner, options = active_head(context), view_options(context)
        folder = absolute_path(context.window_manager.face_from_photo_views.folder)
        # Only this Blender has the artist's preferences, which say what Cycles renders on.
        arguments = (
            api.read_head(owner),
            person_name(owner),
            folder,
            options,
            choose_engine(options),
        )
        report = yield from run_job(tasks.render_dataset, *arguments, tidies=True)
        messages.announce(self, TOPIC, report.notices, report.results)
        self.report({"INFO"}, report.results[0])


register, unregister = bpy.utils.register_classes_factory(
    [
        FFP_OT_show_rig,
        FFP_OT_look_through_rig,
        FFP_OT_remove_rig,
        FFP_OT_save_preset,
        FFP_OT_contact_sheet,
        FFP_OT_render_views,
    ]
)
