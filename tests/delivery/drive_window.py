"""Run by a real Blender, with a window: takes the installed extension's panel through its states.

    blender --python drive_window.py -- PHOTO FOLDER

FOLDER/drawn.json gets the names of the panels, and those that Blender drew in each state.
"""

import json
import sys
import time
import traceback
from pathlib import Path

import bpy

TAB = "Face from Photo"
PATIENCE = 240  # seconds for one state, after which something hangs
photo, folder = sys.argv[-2], Path(sys.argv[-1])
operators, manager = bpy.ops.face_from_photo, bpy.context.window_manager
window = manager.windows[0]
area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
regions = {region.type: region for region in area.regions}
panels = [
    panel
    for panel in bpy.types.Panel.__subclasses__()
    if ".face_from_photo." in panel.__module__ and panel.is_registered
]
drawn, states = set(), {}


def watch(panel):
    draw = panel.draw

    def watched(self, context):
        drawn.add(panel.__name__)
        draw(self, context)  # Blender prints the traceback of an error, which fails the test

    panel.draw = watched


def open_all_panels():
    """Python cannot click a panel open, but one without a header is always open."""
    for panel in reversed(panels):
        bpy.utils.unregister_class(panel)
    for panel in panels:
        if hasattr(panel, "bl_parent_id"):
            panel.bl_options = {"HIDE_HEADER"}
        bpy.utils.register_class(panel)


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"waited in vain after {list(states)}"
        yield


def show(state):
    drawn.clear()
    area.tag_redraw()
    yield from until(lambda: drawn)
    states[state] = sorted(drawn)


def is_running():
    return any(one.bl_idname.startswith("FACE_FROM_PHOTO") for one in window.modal_operators)


def press(operator, **properties):
    with bpy.context.temp_override(window=window, area=area, region=regions["WINDOW"]):
        result = operator("INVOKE_DEFAULT", **properties)
    assert result & {"FINISHED", "RUNNING_MODAL"}, (operator.idname(), result)


def run(operator, **properties):
    """As its button does, and then until its job has ended."""
    press(operator, **properties)
    yield from show(f"during {operator.idname_py().partition('.')[2]}")
    yield from until(lambda: not is_running())


def use_tool(operator, state):
    press(operator)
    yield from show(state)
    assert is_running()
    for value in ("PRESS", "RELEASE"):
        window.event_simulate("ESC", value, x=area.x + area.width // 2, y=area.y + area.height // 2)
    yield from until(lambda: not is_running())


def tab_is_chosen():
    try:
        regions["UI"].active_panel_category = TAB
    except (AttributeError, TypeError):  # the tabs exist only once the sidebar has been drawn
        return False
    return True


def steps():
    for panel in panels:
        watch(panel)
    area.spaces.active.show_region_ui = True
    yield from until(tab_is_chosen)
    yield from show("no photo, panels closed")
    open_all_panels()
    yield from until(tab_is_chosen)
    yield from show("no photo")

    manager.face_from_photo.atlas_size = "256"
    yield from run(operators.choose_photos, filepath=photo)
    assert len(manager.face_from_photo.photos) == 1
    yield from show("photo chosen")
    yield from use_tool(operators.click_face, "click tool")

    yield from run(operators.create_head)
    assert "jawOpen" in bpy.context.view_layer.objects.active.data.shape_keys.key_blocks
    yield from show("head made")
    yield from use_tool(operators.edit_pins, "pins tool")

    views = manager.face_from_photo_views
    views.count, views.folder, views.engine = 4, str(folder / "views"), "raster"
    press(operators.show_rig)
    yield from run(operators.contact_sheet)
    yield from run(operators.render_views)
    yield from show("views rendered")

    names = [panel.__name__ for panel in panels]
    (folder / "drawn.json").write_text(json.dumps({"panels": names, "states": states}))


def tick(script=steps()):  # noqa: B008
    try:
        next(script)
        return 0.05
    except StopIteration:
        pass
    except Exception:
        traceback.print_exc()
    bpy.ops.wm.quit_blender()
    return None


bpy.context.preferences.view.show_splash = False
bpy.app.timers.register(tick)
