"""Pieces that all the panels are laid out with."""

import textwrap

import bpy

LETTER_WIDTH = 6.6  # pixels, on average, at a UI scale of 1
MARGIN_LETTERS = 9  # the room that the sidebar's tabs, a box and an icon take from a line
TALL = 1.6  # the height of the button for the next step, in rows


def main_button(
    layout: bpy.types.UILayout, operator: type[bpy.types.Operator], text: str, icon: str
) -> None:
    row = layout.row()
    row.scale_y = TALL
    row.operator(operator.bl_idname, text=text, icon=icon)


def hint(layout: bpy.types.UILayout, text: str) -> None:
    row = layout.row()
    row.alignment, row.active = "CENTER", False
    row.label(text=text)


def paragraph(
    layout: bpy.types.UILayout, context: bpy.types.Context, text: str, icon: str = "NONE"
) -> None:
    """Blender cuts the middle out of a label that is too long, so this breaks the lines itself."""
    scale = context.preferences.system.ui_scale or 1  # zero without a window
    letters = max(int(context.region.width / (LETTER_WIDTH * scale)) - MARGIN_LETTERS, 10)
    column = layout.column(align=True)
    column.scale_y = 0.8
    for line in (part for whole in text.splitlines() for part in textwrap.wrap(whole, letters)):
        column.label(text=line, icon=icon, translate=False)
        icon = icon if icon == "NONE" else "BLANK1"
