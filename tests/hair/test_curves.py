"""The hair as Blender's curves."""

from dataclasses import replace

import numpy as np
import pytest
from drawn_hair import BROWN, draw, loose, seen_in
from numpy.testing import assert_allclose
from scipy.spatial import KDTree

import face_from_photo
from face_from_photo import api
from face_from_photo.core.colour import to_srgb
from face_from_photo.core.geometry.surface import closest_points
from face_from_photo.core.head import ZONES
from face_from_photo.core.options import Adjustments, HeadOptions
from face_from_photo.core.parts.attachment import attach, carried
from face_from_photo.core.parts.hair import hair_pieces
from face_from_photo.core.parts.hair.groom import groom_of

bpy = pytest.importorskip("bpy")


@pytest.fixture(scope="module")
def bald(astronaut_head):
    parts = (one for one in astronaut_head.parts if one.mesh is astronaut_head.mesh)
    return replace(astronaut_head, parts=tuple(parts))


@pytest.fixture(scope="module")
def long_haired(bald):
    shape, sightings = seen_in(draw(loose(-0.2)))
    (piece,) = hair_pieces(shape, sightings, HeadOptions(atlas_size=512))
    return attach(bald, [carried(piece, bald.topology, shape.vertices, bald.vertices, 1.0)])


def points_of(curves):
    from face_from_photo.scene.arrays import read_vectors

    return read_vectors(curves.data, "position").reshape(len(curves.data.curves), -1, 3)


def evaluated(curves):
    return curves.evaluated_get(bpy.context.evaluated_depsgraph_get())


def test_guides_grow_from_the_scalp_to_the_cards_tips(long_haired):
    head, groom = long_haired, groom_of(long_haired)
    on_skin = closest_points(head.vertices, head.topology.triangles, groom.points[:, 0], 0.002)
    assert_allclose(on_skin.on(head.vertices), groom.points[:, 0], atol=0.002)
    assert np.median(on_skin.on(head.mesh.zones)[:, ZONES.index("scalp")]) > 0.9
    cards = head.meshes[1].posed(head.key_values)
    assert KDTree(cards).query(groom.points[:, -1])[0].max() < 0.025
    assert groom.points[..., 1].min() == pytest.approx(-0.2, abs=0.03)
    assert_allclose(np.median(to_srgb(groom.colours), axis=(0, 1)), BROWN, rtol=0.25)


def test_the_button_works_on_a_reopened_head(empty_scene, long_haired, tmp_path):
    name = api.add_head(long_haired).name
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    face_from_photo.register()
    try:
        assert bpy.ops.face_from_photo.add_hair_curves() == {"FINISHED"}
        assert not bpy.ops.face_from_photo.add_hair_curves.poll()
    finally:
        face_from_photo.unregister()
    curves, owner = bpy.context.active_object, bpy.data.objects[name]
    assert (curves.type, curves.parent, curves.data.surface) == ("CURVES", owner, owner)
    assert len(evaluated(curves).data.curves) > 40_000
    assert "BSDF_HAIR_PRINCIPLED" in {one.type for one in curves.active_material.node_tree.nodes}
    assert bpy.data.objects[f"{name} Hair"].hide_render
    assert [one.name for one in api.read_head(owner).meshes] == ["Head", "Hair"]


def test_strands_follow_the_scalp_and_the_comb(empty_scene, long_haired):
    owner = api.add_head(long_haired)
    curves = api.add_hair_curves(owner)
    before, lifted = points_of(evaluated(curves)), owner.shape_key_add(name="Up", from_mix=False)
    for point in lifted.data:
        point.co.z += 0.05
    lifted.value = 1
    assert_allclose(points_of(evaluated(curves))[::50] - before[::50] - [0, 0, 0.05], 0, atol=2e-3)
    curves.data.curves[0].points[-1].position.x += 0.1
    curves.data.update_tag()
    assert points_of(evaluated(curves))[0, -1, 0] - before[0, -1, 0] == pytest.approx(0.1, abs=0.01)


def test_curves_follow_a_refit(empty_scene, long_haired):
    from face_from_photo.scene.refitting import adjust_head
    from face_from_photo.scene.stored import stored_eye_distance

    owner = api.add_head(long_haired)
    curves = api.add_hair_curves(owner)
    before = points_of(curves)
    adjust_head(owner, Adjustments(eye_distance=1.5 * stored_eye_distance(owner.data)))
    assert_allclose(points_of(curves), 1.5 * before, atol=1e-3)


def test_combed_curves_are_never_replaced_and_a_bald_head_gets_none(empty_scene, long_haired, bald):
    owner = api.add_head(long_haired)
    api.add_hair_curves(owner)
    with pytest.raises(api.InputError, match="has hair curves already"):
        api.add_hair_curves(owner)
    with pytest.raises(api.InputError, match="no hair cards"):
        api.add_hair_curves(api.add_head(bald))
    assert len(bpy.data.hair_curves) == 1


@pytest.fixture
def sliders(empty_scene):
    face_from_photo.register()
    yield empty_scene.face_from_photo_look
    face_from_photo.unregister()


def test_the_switch_brings_back_the_cards_of_deleted_curves(sliders, long_haired):
    curves, cards = api.add_hair_curves(api.add_head(long_haired)), bpy.data.objects["Head Hair"]
    sliders.hair = False
    sliders.hair = True
    assert (sliders.hair, curves.hide_render, cards.hide_render) == (True, False, True)
    bpy.data.objects.remove(curves)
    assert not sliders.hair
    assert bpy.ops.face_from_photo.add_hair_curves.poll()
    sliders.hair = True
    assert (sliders.hair, cards.hide_viewport, cards.hide_render) == (True, False, False)


def test_the_grade_reaches_the_curves_once(sliders, long_haired):
    from face_from_photo.scene.arrays import read_array
    from face_from_photo.scene.groom_nodes import COLOUR
    from face_from_photo.scene.look import SECOND

    owner, sliders.exposure = api.add_head(long_haired), -2
    curves = api.add_hair_curves(owner)
    colours = read_array(curves.data.attributes[COLOUR].data, "color", np.float32, 4)
    assert_allclose(colours[:, :3].mean(0), groom_of(long_haired).colours.mean((0, 1)), rtol=0.1)
    nodes = curves.active_material.node_tree.nodes
    shader = next(one for one in nodes if one.type == "BSDF_HAIR_PRINCIPLED")
    assert shader.inputs["Color"].links[0].from_node.inputs[SECOND].default_value[0] == 0.25
    sliders.exposure = 0
    assert shader.inputs["Color"].links[0].from_node.type == "ATTRIBUTE"


def test_an_export_says_that_it_has_no_curves(sliders, long_haired, tmp_path):
    api.add_hair_curves(api.add_head(long_haired))
    bpy.ops.face_from_photo.export_head(filepath=str(tmp_path / "a.glb"))
    (message,) = bpy.context.window_manager.face_from_photo_messages["export"].messages
    assert "hair curves are not in the export" in message.text
