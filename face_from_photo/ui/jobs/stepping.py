"""Long work as an operator: with progress and Esc from a button, and to its end from a script."""

import time
from collections.abc import Generator
from typing import Any

import bpy

from ...core.errors import InputError
from ...core.notices import Notice
from ...tasks import Status
from .. import messages
from ..layout import TALL
from ..reporting import as_input_errors, reports_errors
from . import modals

TICK_SECONDS = 0.04
# While one of these is under way, nothing else may change the scene.
EDITS = ("TRANSFORM_OT", "SCULPT_OT", "PAINT_OT", "MESH_OT")

# The base of operators' mixins, which use attributes that only the operator will have.
Mixin: Any = object


Steps = Generator[Status, None, None]


class Stepping(Mixin):
    """For an operator that gives its work as `steps`, each of which returns at once."""

    topic: str  # of the messages among which its failure stays on show

    def steps(self, context: bpy.types.Context) -> Steps:
        """Yield while waiting, and raise InputError to fail. Esc closes the generator."""
        raise NotImplementedError

    @reports_errors
    def execute(self, context: bpy.types.Context) -> set[str]:
        if modals.run_of(type(self)):
            raise InputError(f"{self.bl_label} is still at work")
        steps = self._posting_failure(context)
        if not self.options.is_invoke or bpy.app.background:
            for _ in steps:
                time.sleep(TICK_SECONDS / 4)
            return {"FINISHED"}
        if (progress := next(steps, None)) is None:
            return {"FINISHED"}
        self._steps, self._run = steps, modals.begin(self, context, TICK_SECONDS)
        self._run.cleanup.callback(steps.close)
        self._show(progress)
        return {"RUNNING_MODAL"}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return self.execute(context)

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        state = {"CANCELLED"}
        try:
            if self._run.stopping or (event.type, event.value) == ("ESC", "PRESS"):
                self.report({"INFO"}, "Stopped")
            else:
                state = self._step(context) if event.type == "TIMER" else {"PASS_THROUGH"}
        finally:
            if "PASS_THROUGH" not in state:
                modals.end(self)
        return state

    def cancel(self, context: bpy.types.Context) -> None:
        """Blender calls this when it opens another file or quits."""
        modals.end(self)

    def _posting_failure(self, context: bpy.types.Context) -> Steps:
        messages.post(self.topic)
        try:
            with as_input_errors():
                yield from self.steps(context)
        except InputError as error:
            messages.post(self.topic, [Notice(str(error), failed=True)])
            raise

    @reports_errors
    def _step(self, context: bpy.types.Context) -> set[str]:
        if not any(one.bl_idname.startswith(EDITS) for one in context.window.modal_operators):
            if (progress := next(self._steps, None)) is None:
                return {"FINISHED"}
            self._show(progress)
        return {"PASS_THROUGH"}

    def _show(self, progress: Status) -> None:
        if progress != (self._run.share, self._run.text):
            self._run.share, self._run.text = progress
            modals.show_status(f"{progress.text}. Esc stops")


def draw_progress(layout: bpy.types.UILayout, operator: type[Stepping]) -> bool:
    """Draw an operator's progress, if it is running, and say whether it is."""
    if run := modals.run_of(operator):
        row = layout.row(align=True)
        row.scale_y = TALL
        row.progress(factor=run.share, text=run.text)
        modals.stop_button(row, operator, "", "X")
    return run is not None
