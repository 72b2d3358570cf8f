"""Sheer and two-sided surfaces, in both engines, against sums done by hand."""

import numpy as np
import pytest

from face_from_photo.core.geometry.camera import FRONT, Camera
from face_from_photo.core.geometry.mesh import Topology
from face_from_photo.core.head import Mesh, Part
from face_from_photo.core.material import ALPHA, Material
from face_from_photo.core.views.plan.lighting import Lamp, Lighting, direction
from face_from_photo.core.views.render.gbuffer import MASK_CLASSES
from face_from_photo.core.views.render.scene import Scene, SceneObject
from face_from_photo.core.views.settings import ViewOptions
from face_from_photo.engines import choose_engine

SIDE = 32  # pixels, over 0.1 metres
CAMERA = Camera(FRONT, np.array([0, 0, 10.0]), SIDE * 100, np.full(2, SIDE / 2), (SIDE, SIDE))
SQUARE = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])
AHEAD = Lighting((Lamp(direction(0, 0), np.ones(3), 1),), np.zeros(3), "", 0, "albedo")
ENGINES = ["raster", "cycles"]
MIDDLE = np.s_[12:20, 12:20]


def card(z, material, mask_class="hair", side=0.2, x=0.0, backwards=False):
    corners = np.arange(4)[:: -1 if backwards else 1]
    topology = Topology(corners, np.array([4]), SQUARE[corners], np.array([0]))
    vertices = np.column_stack([(SQUARE - 0.5) * side + (x, 0), np.full(4, z)])
    mesh = Mesh("Card", topology, vertices, {}, np.zeros((4, 4)))
    return SceneObject(mesh, (Part("Card", mesh, 0, material, mask_class),), vertices)


def matt(colour=(1, 1, 1), alpha=None, **fields):
    maps = {} if alpha is None else {ALPHA: np.asarray(alpha, np.uint8)}
    return Material(1.0, 1.0, maps, colour, **fields)


def draw(engine, objects, lighting=AHEAD):
    if engine == "cycles":
        pytest.importorskip("bpy")
    options = ViewOptions(engine=engine, samples=64, device="cpu")
    with choose_engine(options).open(tuple(objects), 1, print) as render:
        return render(Scene(tuple(objects), CAMERA, lighting, 0))


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("seed", range(3))
def test_transparencies_multiply_in_any_order(engine, seed):
    random = np.random.default_rng(seed)
    codes, depths = random.integers(10, 90, 12), random.uniform(-0.05, 0.05, 12)
    cards = [card(z, matt(alpha=[[code]])) for z, code in zip(depths, codes // 2, strict=True)]
    covered = draw(engine, cards).colour[MIDDLE][..., 3].mean()
    assert covered == pytest.approx(1 - np.prod(1 - codes // 2 / 255), abs=0.015)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_soft_edge_is_as_the_map_has_it(engine):
    ramp = np.linspace(0, 255, 256)[None].repeat(4, 0)
    drawing = draw(engine, [card(0, matt(alpha=ramp), side=0.1)])
    across = drawing.colour[4:-4, 2:-2, 3].mean(0)
    assert across == pytest.approx((np.arange(2, SIDE - 2) + 0.5) / SIDE, abs=0.02)
    assert (drawing.surfaces.classes()[16] > 0).tolist() == [False] * 16 + [True] * 16


@pytest.mark.parametrize("engine", ENGINES)
def test_a_lens_tints_and_shades_what_is_behind_it(engine):
    lens, wall = matt((0, 0, 1), opacity=0.3), matt((1, 0, 0))
    drawing = draw(engine, [card(0.05, lens, "glasses"), card(0, wall, "eyes")])
    # The light passes the lens on its way in, and again on its way out.
    assert drawing.colour[MIDDLE].mean((0, 1)) == pytest.approx([0.49, 0, 0.3, 1], abs=0.02)
    assert (drawing.surfaces.classes() == MASK_CLASSES.index("glasses")).all()
    assert drawing.surfaces.depth() == pytest.approx(9.95)
    assert drawing.surfaces.fine.depth == pytest.approx(10)  # by which landmarks count as visible


def test_what_is_behind_a_solid_surface_hides_nothing():
    drawing = draw("raster", [card(-0.05, matt((0, 1, 0), [[200]])), card(0, matt((1, 0, 0)))])
    assert drawing.colour[MIDDLE].mean((0, 1)) == pytest.approx([1, 0, 0, 1], abs=0.01)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("alpha", [None, [[255]]])
def test_only_a_two_sided_sheet_shows_from_behind(engine, alpha):
    sheet, shell = (
        card(0, matt(alpha=alpha, two_sided=two), backwards=True) for two in (True, False)
    )
    drawing = draw(engine, [sheet])
    assert drawing.colour[MIDDLE].mean((0, 1)) == pytest.approx(1, abs=0.02)
    surfaces = drawing.surfaces
    assert surfaces.centres.interpolate(surfaces.normals, surfaces.sides)[:, 2] == pytest.approx(1)
    assert not draw(engine, [shell]).colour.any()


@pytest.mark.parametrize("engine", ENGINES)
def test_light_falls_through_a_maps_holes(engine):
    half = np.repeat([[0, 255]], 32, axis=1)
    objects = [card(0, matt()), card(0.2, matt(alpha=half), x=0.2, side=0.1)]
    aslant = Lighting((Lamp(direction(45, 0), np.ones(3), 1),), np.zeros(3), "", 0, "albedo")
    lit = draw(engine, objects, aslant).colour[12:20, :, 0].mean(0)
    assert (lit[4:10].mean(), lit[22:26].mean()) == pytest.approx((0.707, 0), abs=0.04)


def test_fibres_stretch_the_highlight_across_them_in_both_engines():
    black_hair = card(0, Material(0.4, 1.55, colour=(0, 0, 0), anisotropy=0.8))

    def highlight(engine, *angles):
        lighting = Lighting(
            (Lamp(direction(*angles), np.ones(3), 1),), np.zeros(3), "", 0, "albedo"
        )
        return draw(engine, [black_hair], lighting).colour[MIDDLE][..., 0].mean()

    raster, cycles = ([highlight(one, 30, 0), highlight(one, 0, 30)] for one in ENGINES)
    assert raster[0] > 10 * raster[1] > 0
    assert raster == pytest.approx(cycles, rel=0.1)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(("anisotropy", "through"), [(0, 0), (0.8, 0.5)])
def test_a_lamp_behind_shines_through_hair_but_not_through_a_brim(engine, anisotropy, through):
    sheet = card(0, matt(alpha=[[255]], two_sided=True, anisotropy=anisotropy))
    behind = Lighting((Lamp(direction(180, 0), np.ones(3), 1),), np.zeros(3), "", 0, "albedo")
    assert draw(engine, [sheet], behind).colour[MIDDLE][..., 0].mean() == pytest.approx(
        through, abs=0.03
    )
