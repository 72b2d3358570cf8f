"""Hair on drawings whose answers are known."""

from functools import cache

import cv2
import numpy as np
import pytest
from drawn_hair import (
    BROWN,
    NOTHING,
    SKIN,
    X,
    Y,
    dome,
    draw,
    frizz,
    horseshoe,
    loose,
    seen_in,
    short,
    short_from_the_side,
    strands,
)
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import KDTree

from face_from_photo.core.geometry.mesh import flipped, unit, vertex_normals
from face_from_photo.core.head import HAIR_KEY, Mesh, Part
from face_from_photo.core.library.format import load_library
from face_from_photo.core.library.zones import zones_of
from face_from_photo.core.material import ALBEDO, ALPHA, Material
from face_from_photo.core.options import HeadOptions
from face_from_photo.core.parts.attachment import Piece
from face_from_photo.core.parts.hair import chart, hair_pieces, is_shaved
from face_from_photo.core.parts.hair.style import style_of
from face_from_photo.core.parts.headwear import headwear_pieces
from face_from_photo.core.views.render.batch import batch_of
from face_from_photo.core.views.render.gbuffer import MASK_CLASSES, GBuffer
from face_from_photo.core.views.render.scene import SceneObject
from face_from_photo.core.vision.labels import Label

OPTIONS = HeadOptions(atlas_size=1024)
LIBRARY = load_library()
HAIRDOS = {
    "short": short(),
    "afro": short(0.05),
    "bob": loose(-0.08),
    "long": loose(-0.22),
    "fringe": loose(-0.08, hairline=0.055),
    "horseshoe": horseshoe(),
}


def hair_of(*drawings, options=OPTIONS):
    (piece,) = hair_pieces(*seen_in(*drawings), options)
    return piece


@cache
def grown(name):
    return hair_of(draw(HAIRDOS[name]))


def solid_points(piece, group=0):
    """Where the middles of a part's quads are opaque, with their colours."""
    topology, material = piece.topology, list(piece.materials.values())[group]
    own = topology.groups == group
    points = piece.worn[topology.corners].reshape(-1, 4, 3).mean(1)[own]
    uv = flipped(topology.uv.reshape(-1, 4, 2).mean(1)[own])
    alpha, colours = (
        one[tuple((uv[:, ::-1] * one.shape[:2]).astype(int).T)]
        for one in (material.maps[ALPHA], material.maps[ALBEDO])
    )
    return points[alpha > 200], colours[alpha > 200]


def redrawn(piece, camera, *others):
    """Which pixels show hair, in front of the head."""
    skin = Piece("Skin", LIBRARY.topology, LIBRARY.mean, {"Skin": Material(0.5, 1.4)}, "skin")
    objects = []
    for one in (skin, piece, *others):
        mesh = Mesh(one.name, one.topology, one.worn, {}, np.ones((len(one.worn), 1)))
        materials = enumerate(one.materials.items())
        parts = tuple(Part(name, mesh, n, made, one.mask_class) for n, (name, made) in materials)
        objects.append(SceneObject(mesh, parts, one.worn))
    surfaces = GBuffer(batch_of(objects), np.vstack([one.vertices for one in objects]), camera)
    return surfaces.classes() == MASK_CLASSES.index("hair")


def test_the_chart_finds_its_own_points_again():
    radii = np.random.default_rng(0).uniform(0.05, 0.2, chart.ARC.shape)
    places, found = chart.locate(chart.points_of(radii))
    inside = chart.ARC < chart.RIM
    assert_allclose(places[inside], chart.PLACES[inside], atol=1e-3)
    assert_allclose(found[inside], radii[inside], atol=1e-6)


@pytest.mark.parametrize("name", ["short", "afro", "bob", "long", "fringe"])
def test_hair_fills_its_outline(name):
    drawn, above_shoulders = draw(HAIRDOS[name]), Y > -0.14
    ours, theirs = redrawn(grown(name), drawn.camera), drawn.labels == Label.HAIR
    assert (ours & theirs)[above_shoulders].sum() / (ours | theirs)[above_shoulders].sum() > 0.85
    assert len(grown(name).topology.triangles) < 12_000


@pytest.mark.parametrize("name", HAIRDOS)
def test_hair_stays_out_of_the_skin_at_any_volume(name):
    skin = np.flatnonzero(zones_of(LIBRARY).skin & (zones_of(LIBRARY).from_ears > 0.012))
    normals, piece = vertex_normals(LIBRARY.mean, LIBRARY.skin)[skin], grown(name)
    for points in (piece.vertices, piece.worn):
        apart, nearest = KDTree(LIBRARY.mean[skin]).query(points)
        heights = ((points - LIBRARY.mean[skin][nearest]) * normals[nearest]).sum(1)
        assert heights[apart < 0.006].min() > -0.0005


def test_the_key_brings_the_hair_close_to_the_scalp():
    piece, crown = grown("afro"), LIBRARY.mean[:, 1].max()
    assert list(piece.shape_keys) == [HAIR_KEY]
    assert piece.worn[:, 1].max() == pytest.approx(crown + 0.05, abs=0.012)
    assert piece.vertices[:, 1].max() < crown + 0.016


@pytest.mark.parametrize(("name", "end"), [("short", -0.045), ("bob", -0.08), ("long", -0.19)])
def test_the_unseen_back_is_about_as_long_as_the_front(name, end):
    points, _ = solid_points(grown(name))
    behind = points[(abs(points[:, 0]) < 0.03) & (points[:, 2] < -0.03)]
    assert behind[:, 1].min() == pytest.approx(end, abs=0.025)


def test_an_afro_is_as_full_behind():
    assert solid_points(grown("afro"))[0][:, 2].min() < LIBRARY.mean[:, 2].min() - 0.03


@pytest.mark.parametrize(("name", "hidden"), [("short", 0), ("afro", 0), ("bob", 1), ("long", 1)])
def test_ears_are_hidden_from_the_side_if_the_photo_hides_them(name, hidden):
    side = draw((NOTHING, NOTHING), yaw=90)
    ear = side.labels == Label.EARS
    assert redrawn(grown(name), side.camera)[ear].mean() == pytest.approx(hidden, abs=0.12)


def test_a_bald_crown_keeps_its_fringe_of_hair():
    points, _ = solid_points(grown("horseshoe"))
    assert points[:, 1].max() < 0.09
    assert ((abs(points[:, 0]) < 0.02) & (points[:, 2] < -0.08)).any()


def test_bald_and_shaved_heads_get_none():
    bald = seen_in(draw((NOTHING, NOTHING)))
    shaved = seen_in(draw(short(0.001), colour=np.multiply(SKIN, 0.8)))
    cropped = seen_in(draw(short(0.001), colour=(30, 25, 20)))
    assert [is_shaved(*one) for one in (bald, shaved, cropped)] == [False, True, False]
    assert [len(hair_pieces(*one, OPTIONS)) for one in (bald, shaved, cropped)] == [0, 0, 1]


def test_a_stray_blob_in_the_backdrop_gives_a_bald_head_no_hair():
    blob = np.hypot(X - 0.16, Y - 0.1) < 0.03
    assert hair_pieces(*seen_in(draw((blob, blob))), OPTIONS) == []


def test_hair_goes_on_beyond_the_photos_border():
    points, _ = solid_points(hair_of(draw(loose(-0.22), pictured=abs(Y) < 0.1)))
    assert points[:, 1].max() > LIBRARY.mean[:, 1].max() + 0.005
    assert points[:, 1].min() < -0.125


def test_unseen_hair_has_the_photos_colour_and_none_of_the_backdrops():
    front, behind = loose(-0.1)
    drawn = draw((front, behind))
    # The parser calls 5 mm of the blue backdrop hair.
    shares, beyond = drawn.sighting.regions.shares, dome(0.03) & ~dome(0.025) & (Y > -0.1)
    shares[Label.HAIR][beyond], shares[Label.BACKGROUND][beyond] = 1, 0
    points, colours = solid_points(hair_of(drawn))
    assert_allclose(np.median(colours[points[:, 2] < -0.05], axis=0), BROWN, atol=14)
    assert (colours[:, 2] < colours[:, 0]).all()


def test_side_light_is_taken_off():
    points, colours = solid_points(hair_of(draw(loose(-0.1), grain=strands() * (1 + 4 * X))))
    right, left = (colours[points[:, 0] * side > 0.08, 0].mean() for side in (-1, 1))
    assert left / right < 1.5  # the drawing has 2.1


@pytest.mark.parametrize("degrees", [-35, 35])
def test_a_fringe_runs_as_the_photos_strands_do(degrees):
    piece = hair_of(draw(loose(-0.08, hairline=0.055), grain=strands(degrees)))
    quads = piece.worn[piece.topology.corners].reshape(-1, 4, 3)[piece.topology.groups == 1]
    x, y, z = quads.mean(1).T
    along = unit((quads[:, 1] - quads[:, 0])[(abs(x) < 0.03) & (z > 0.07) & (y < 0.1), :2])
    assert np.degrees(np.median(np.arctan2(along[:, 0], -along[:, 1]))) == pytest.approx(
        degrees, abs=12
    )


def test_strands_are_straight_and_frizz_is_curled():
    straight, curled = (
        style_of(*seen_in(draw(short(0.04), grain=grain)), None).head.curl
        for grain in (None, frizz())
    )
    assert (straight.name, curled.tight) == ("Straight", True)


@pytest.mark.parametrize(
    ("behind", "back", "bottom"),
    [
        (np.hypot(X - 0.135, Y - 0.06) < 0.04, -0.175, 0.02),
        (np.hypot((X - 0.13) / 0.03, (Y + 0.05) / 0.11) < 1, -0.16, -0.16),
    ],
    ids=["bun", "ponytail"],
)
def test_a_side_photo_adds_a_bun_or_a_ponytail(behind, back, bottom):
    piece = hair_of(draw(short(0.01)), draw(short_from_the_side(behind), yaw=90))
    tail, _ = solid_points(piece, list(piece.materials).index("Tail"))
    assert_allclose(tail[:, 1:].min(0), (bottom, back), atol=0.02)
    assert abs(tail[:, 0]).max() < 0.05
    assert solid_points(piece)[0][:, 2].min() > -0.135  # the hair on the head stays close


@pytest.mark.parametrize(
    ("end", "pictured", "is_tail"),
    [(-0.13, ~NOTHING, True), (-0.065, ~NOTHING, False), (-0.13, abs(X) < 0.09, False)],
    ids=["ponytail", "wisp", "corner of a tight crop"],
)
def test_a_front_photo_adds_a_ponytail_only_if_it_shows_one_whole(end, pictured, is_tail):
    front, behind = short(0.01)
    beside_neck = (X > 0) & (X < 0.095) & (end < Y) & (Y < -0.035)
    style = style_of(*seen_in(draw((front, behind | beside_neck), pictured=pictured)), None)
    assert (style.tail is not None, style.cut.hangs) == (is_tail, False)


def test_a_side_photo_of_short_hair_adds_nothing():
    piece = hair_of(draw(short(0.01)), draw(short_from_the_side(), yaw=90))
    assert "Tail" not in piece.materials


def test_the_same_photo_gives_the_same_hair():
    again = hair_of(draw(HAIRDOS["bob"]))
    assert_array_equal(again.vertices, grown("bob").vertices)


@pytest.mark.parametrize("seed", range(8))
def test_any_mask_gives_sound_hair_or_none(seed):
    random = np.random.default_rng(seed)
    noise = cv2.GaussianBlur(random.normal(size=X.shape), (0, 0), random.uniform(2, 25))
    blobs = noise > noise.std() * random.uniform(-1, 2.2)
    drawn = draw((blobs, blobs), yaw=random.uniform(-90, 90), pictured=random.uniform(0, 0.3) > Y)
    for piece in hair_pieces(*seen_in(drawn), HeadOptions(atlas_size=256)):
        assert np.abs(piece.worn).max() < 0.45
        assert piece.topology.vertex_count == len(piece.vertices)
        assert 0 <= piece.topology.uv.min() <= piece.topology.uv.max() <= 1


def test_a_rim_that_the_parser_takes_for_hair_leaves_a_head_bald():
    bare = draw((NOTHING, NOTHING)).labels == Label.SKIN
    rim = bare & (cv2.erode(bare.astype(np.uint8), np.ones((7, 7))) == 0) & (Y > 0.04)
    assert hair_pieces(*seen_in(draw((rim, rim), colour=(60, 40, 30))), OPTIONS) == []


def test_a_dyed_lock_keeps_its_colour_and_stays_where_it_is():
    lock = (X < -0.06) & (Y < 0.05)
    drawn = draw(loose(-0.1), colour=(30, 25, 22), grain=strands() * np.where(lock, 6, 1))
    points, colours = solid_points(hair_of(drawn))
    x, y, z = points.T
    assert np.median(colours[(x < -0.07) & (abs(y) < 0.03) & (z > 0.01), 0]) > 90
    assert np.quantile(colours[(x > 0) | (z < -0.09), 0], 0.9) < 50


def test_a_side_that_is_hidden_copies_the_other():
    points, _ = solid_points(hair_of(draw(loose(-0.1), pictured=X > -0.04)))
    assert points[points[:, 0] < -0.07, 1].min() == pytest.approx(-0.1, abs=0.025)


def test_hair_stays_under_a_hat_and_has_a_crown_without_it():
    drawn = draw(loose(-0.1), hat=dome(0.012) & (Y > 0.07), pictured=dome(0.012) | (Y < 0.07))
    shape, sightings = seen_in(drawn)
    (hat,) = headwear_pieces(shape, sightings, OPTIONS)
    assert hair_of(drawn).worn[:, 1].max() < hat.worn[:, 1].max() - 0.001
    assert not redrawn(hair_of(drawn), drawn.camera, hat)[Y > 0.085].any()
    bareheaded = hair_of(drawn, options=HeadOptions(atlas_size=256, headwear="none"))
    assert solid_points(bareheaded)[0][:, 1].max() > LIBRARY.mean[:, 1].max() + 0.004


def test_a_headscarf_gets_no_hair():
    scarf = dome(0.015) & (Y > -0.17) & (np.hypot(X / 0.062, (Y + 0.005) / 0.085) > 1)
    assert hair_pieces(*seen_in(draw((NOTHING, NOTHING), hat=scarf)), OPTIONS) == []
