"""Which of the modal operators are running, and what each must tidy up.

Blender does not cancel an operator whose extension is disabled, so that is done from here.
"""

from contextlib import ExitStack
from dataclasses import dataclass, field

import bpy
from bpy.props import StringProperty


@dataclass
class Run:
    cleanup: ExitStack = field(default_factory=ExitStack)
    stopping: bool = False  # a button has asked it to end
    share: float = 0.0
    text: str = ""


_runs: dict[str, Run] = {}


def run_of(operator: type[bpy.types.Operator]) -> Run | None:
    return _runs.get(operator.bl_idname)


def begin(operator: bpy.types.Operator, context: bpy.types.Context, tick: float) -> Run:
    """Have Blender send an operator all events, and a TIMER every `tick` seconds."""
    manager, run = context.window_manager, _runs.setdefault(type(operator).bl_idname, Run())
    run.cleanup.callback(show_status, None)
    run.cleanup.callback(
        manager.event_timer_remove, manager.event_timer_add(tick, window=context.window)
    )
    manager.modal_handler_add(operator)
    return run


def end(operator: bpy.types.Operator) -> None:
    if run := _runs.pop(type(operator).bl_idname, None):
        run.cleanup.close()


def show_status(text: str | None) -> None:
    """Put a line in the status bar, or Blender's own again, and redraw the panel."""
    if bpy.context.workspace:
        bpy.context.workspace.status_text_set(text)
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if area.type == "VIEW_3D" and region.type == "UI":
                    region.tag_redraw()


def stop_button(
    layout: bpy.types.UILayout, operator: type[bpy.types.Operator], text: str, icon: str
) -> None:
    layout.operator(FFP_OT_stop.bl_idname, text=text, icon=icon).operator = operator.bl_idname


class FFP_OT_stop(bpy.types.Operator):
    """End this, as Esc does"""

    bl_idname = "face_from_photo.stop"
    bl_label = "Stop"
    bl_options = {"INTERNAL"}

    operator: StringProperty(options={"HIDDEN", "SKIP_SAVE"})

    def execute(self, context: bpy.types.Context) -> set[str]:
        if self.operator not in _runs:
            return {"CANCELLED"}
        _runs[self.operator].stopping = True
        return {"FINISHED"}


def register() -> None:
    bpy.utils.register_class(FFP_OT_stop)


def unregister() -> None:
    while _runs:
        _runs.popitem()[1].cleanup.close()
    bpy.utils.unregister_class(FFP_OT_stop)
