"""What every operator does with paths and with bad input."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TypeVar

import bpy

from ..core.errors import InputError

UNLISTED = {"HIDDEN", "SKIP_SAVE"}  # the options of a property that only carries an argument
RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()  # takes `//`
NO_HEAD = "Select a head made by Face from Photo"

Operator = TypeVar("Operator", bound=bpy.types.Operator)
Step = Callable[[Operator, bpy.types.Context], set[str]]


def reports_errors(execute: Step[Operator]) -> Step[Operator]:
    """Turn an `InputError` into Blender's one-line report, and cancel."""

    @wraps(execute)
    def guarded(self: Operator, context: bpy.types.Context) -> set[str]:
        try:
            return execute(self, context)
        except InputError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}

    return guarded


def refuse(operator: type[bpy.types.Operator], reason: str) -> bool:
    """Fail a poll, with the reason that the greyed-out button's tooltip gives."""
    operator.poll_message_set(reason)
    return False


def absolute_path(text: str) -> Path:
    """A path from Blender's interface, where `//` is the folder of the saved .blend file."""
    if text.startswith("//") and not bpy.data.filepath:
        raise InputError(f"{text}: save the .blend file before using a path relative to it")
    return Path(bpy.path.abspath(text)).absolute()
