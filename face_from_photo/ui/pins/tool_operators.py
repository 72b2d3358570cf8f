"""The operators that put a photo in the viewport to be pointed at: pins, and the five clicks."""

from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy.props import FloatVectorProperty, IntProperty

from ...core.errors import InputError
from ...core.options import CLICKS
from ...scene.stored import required_head, texture_is_stale
from ..head import sources
from ..head.operators import can_create
from ..jobs import modals
from ..jobs.stepping import Mixin
from ..reporting import UNLISTED, reports_errors
from ..viewport import in_3d_view, restoring_view
from .fit_operators import Refitting, is_painted

if TYPE_CHECKING:
    from .click_tool import ClickTool
    from .pin_tool import PinTool

TICK_SECONDS = 0.1  # between checks for a press of one of the panel's buttons


class _OnCanvas(Mixin):
    """Sends the view's events to a tool, and has it drawn there."""

    def open_tool(self, context: bpy.types.Context) -> "ClickTool | PinTool":
        raise NotImplementedError

    def follow_panel(self, context: bpy.types.Context) -> None:
        """Act on the panel's buttons, whose clicks do not reach a modal operator."""

    def close_tool(self, context: bpy.types.Context) -> None:
        raise NotImplementedError

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return self._begin(context)

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        state = {"CANCELLED"}
        try:
            state = self._respond(context, event)
        except InputError as error:
            self.report({"ERROR"}, str(error))
        finally:
            if state & {"FINISHED", "CANCELLED"}:
                self.cancel(context)
        try:
            if "FINISHED" in state:
                self.close_tool(context)
        except RuntimeError as error:  # how the refusal of an operator that it calls arrives
            self.report({"ERROR"}, str(error).removeprefix("Error: ").strip())
        return state

    def cancel(self, context: bpy.types.Context) -> None:
        modals.end(self)
        if context.area:
            context.area.tag_redraw()

    @reports_errors
    def _begin(self, context: bpy.types.Context) -> set[str]:
        if not in_3d_view(context):
            raise InputError("this works in a 3D view")
        if is_pointing():
            return {"CANCELLED"}
        self._tool = tool = self.open_tool(context)
        self._run, view = modals.begin(self, context, TICK_SECONDS), bpy.types.SpaceView3D
        handle = view.draw_handler_add(_draw, (tool, context.area), "WINDOW", "POST_PIXEL")
        self._run.cleanup.callback(view.draw_handler_remove, handle, "WINDOW")
        modals.show_status(f"{tool.keys}    Esc: leave")
        context.area.tag_redraw()
        return {"RUNNING_MODAL"}

    def _respond(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        from .canvas import mouse_spot

        tool = self._tool
        if self._run.stopping or not in_3d_view(context) or tool.is_over(context):
            return {"FINISHED"}
        if event.type.startswith("TIMER"):
            self.follow_panel(context)
            return {"PASS_THROUGH"}
        tool.canvas.lay_out(context.area)
        spot, leaves = mouse_spot(context.area, event), event.type in ("ESC", "RET", "NUMPAD_ENTER")
        used = tool.canvas.navigate(event, spot) or tool.handle(context, event, spot)
        if used:
            context.area.tag_redraw()
            return {"RUNNING_MODAL"}
        return {"FINISHED"} if leaves and event.value == "PRESS" else {"PASS_THROUGH"}


def _draw(tool: "ClickTool | PinTool", area: bpy.types.Area) -> None:
    if bpy.context.area == area and not tool.is_over(bpy.context):
        tool.canvas.lay_out(area)
        tool.draw(bpy.context)


class FFP_OT_edit_pins(Refitting, _OnCanvas, bpy.types.Operator):
    """Correct the fit: drag landmarks on the photo, and the head follows. Sculpting stays"""

    bl_idname = "face_from_photo.edit_pins"
    bl_label = "Adjust with Pins"

    landmark: IntProperty(
        name="Landmark", description="For scripts: MediaPipe's number for it", options=UNLISTED
    )
    photo: IntProperty(name="Photo", description="For scripts: 0 is the main one", options=UNLISTED)
    position: FloatVectorProperty(
        name="Position",
        description="For scripts: its pixel, from the top left. Left out, it is unpinned",
        size=2,
        options=UNLISTED,
    )

    @reports_errors
    def execute(self, context: bpy.types.Context) -> set[str]:
        from .pin_tool import set_pin

        placed = self.properties.is_property_set("position")
        set_pin(context, self.photo, self.landmark, self.position if placed else None)
        return {"FINISHED"}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if "RUNNING_MODAL" in (state := self._begin(context)):
            self._run.cleanup.enter_context(restoring_view(context.area))
            self._pins.show_head(context)
        return state

    def open_tool(self, context: bpy.types.Context) -> "PinTool":
        from .pin_tool import PinTool

        context.window_manager.face_from_photo.pinned_photo = 0
        self._pins = PinTool(context)
        return self._pins

    def follow_panel(self, context: bpy.types.Context) -> None:
        self._pins.turn_to(context, context.window_manager.face_from_photo.pinned_photo)

    def close_tool(self, context: bpy.types.Context) -> None:
        """Update the texture, unless that would need to ask for the photos or replace painting."""
        if self._pins.is_over(context):
            return
        head = required_head(context)
        at_hand = sources.photos_of(head)
        if texture_is_stale(head.data) and at_hand and not is_painted(head):
            bpy.ops.face_from_photo.update_texture("INVOKE_DEFAULT", True)


class FFP_OT_pin_photo(bpy.types.Operator):
    """Set pins on this photo. A view from the side corrects the profile"""

    bl_idname = "face_from_photo.pin_photo"
    bl_label = "Show Photo"
    bl_options = {"INTERNAL"}

    photo: IntProperty(min=0, options=UNLISTED)

    def execute(self, context: bpy.types.Context) -> set[str]:
        context.window_manager.face_from_photo.pinned_photo = self.photo
        return {"FINISHED"}


class FFP_OT_click_face(_OnCanvas, bpy.types.Operator):
    """Make a head of a face that was not found, as in a drawing: click its eyes, nose and mouth"""

    bl_idname = "face_from_photo.click_face"
    bl_label = "Click Five Points"

    clicks: FloatVectorProperty(size=2 * len(CLICKS), options=UNLISTED)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return can_create(cls, context)

    def execute(self, context: bpy.types.Context) -> set[str]:
        return bpy.ops.face_from_photo.create_head(clicks=self.clicks)

    def open_tool(self, context: bpy.types.Context) -> "ClickTool":
        from .click_tool import ClickTool

        self._clicks = ClickTool(Path(context.window_manager.face_from_photo.photos[0].path))
        return self._clicks

    def close_tool(self, context: bpy.types.Context) -> None:
        if self._clicks.is_over(context):
            clicks = self._clicks.clicks.ravel().tolist()
            bpy.ops.face_from_photo.create_head("INVOKE_DEFAULT", True, clicks=clicks)


def is_pointing() -> bool:
    return any(map(modals.run_of, (FFP_OT_edit_pins, FFP_OT_click_face)))


register, unregister = bpy.utils.register_classes_factory(
    [FFP_OT_edit_pins, FFP_OT_pin_photo, FFP_OT_click_face]
)
