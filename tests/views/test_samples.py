from dataclasses import replace

import cv2
import numpy as np
import pytest

from face_from_photo import api
from face_from_photo.core.colour import to_linear, to_srgb
from face_from_photo.core.geometry.mesh import unit
from face_from_photo.core.geometry.raster import rasterise
from face_from_photo.core.views.dataset.samples import render_samples
from face_from_photo.core.views.dataset.sheet import preview_sheet
from face_from_photo.core.views.plan.presets import CameraPreset, LampPreset, LightPreset, Setup
from face_from_photo.core.views.plan.spread import between, fixed
from face_from_photo.core.views.render.degrade import degrade
from face_from_photo.core.views.render.gbuffer import MASK_CLASSES
from face_from_photo.core.views.settings import DEGRADATIONS, PASSES, ViewOptions
from face_from_photo.engines import choose_engine

EVEN = LightPreset(setups=(Setup(ambient=fixed(1)),))
DOTS = [8, 19, 24, 27, 30]  # chin, brows, bridge and tip of the nose
# From 64 samples on, Cycles' picture is not denoised with the raster engine's.
ENGINES = [("raster", 1), ("cycles", ViewOptions.samples), ("cycles", 64)]


def render(head, engine="raster", **choices):
    options = ViewOptions(engine=engine, **choices)
    return list(api.render_samples(head, "a", options))


def painted(head, colour):
    return head.with_maps(albedo=np.full((8, 8, 3), colour, np.uint8))


def centroid(weights):
    y, x = np.indices(weights.shape) + 0.5
    return np.array([(x * weights).sum(), (y * weights).sum()]) / weights.sum()


@pytest.fixture(scope="module")
def dotted(bald_head):
    """A black head with white dots painted on the skin at some landmarks."""
    head, side = bald_head, 1024
    uv = head.topology.uv
    flat = np.column_stack([uv[:, 0] * side, (1 - uv[:, 1]) * side, np.ones(len(uv))])
    texels = rasterise(flat, head.topology.triangle_corners, (side, side), cull=False)
    places = texels.interpolate(head.vertices, head.topology.triangles)
    dots = head.landmarks.on(head.vertices)[DOTS]
    nearest = np.min([np.linalg.norm(places - dot, axis=1) for dot in dots], axis=0)
    grey = to_srgb(texels.image(np.exp(-0.5 * (nearest / 0.002) ** 2)))
    return head.with_maps(albedo=np.dstack([grey] * 3))


@pytest.mark.parametrize(("engine", "samples"), ENGINES)
@pytest.mark.parametrize(("framing", "size"), [("head", (120, 150)), ("arcface", 112)])
def test_landmarks_lie_within_half_a_pixel_of_their_dots(dotted, engine, samples, framing, size):
    cameras = CameraPreset(
        yaw=between(-25, 25),
        pitch=between(0, 15),
        roll=between(-30, 30),
        shift=between(-0.04, 0.04),
    )
    choices = {"cameras": cameras, "lights": EVEN, "background": "#000000", "framing": framing}
    for sample in render(dotted, engine, views=3, samples=samples, size=size, **choices):
        light, labels = to_linear(sample.pixels)[..., 1], sample.labels
        y, x = np.indices(light.shape) + 0.5
        for dot in np.array(labels["landmarks_68"])[DOTS]:
            if (dot > 6).all() and (dot < np.array(light.shape[::-1]) - 6).all():
                near = np.hypot(x - dot[0], y - dot[1]) < 6
                assert np.linalg.norm(centroid(light * near) - dot) < 0.5


@pytest.mark.parametrize(("engine", "samples"), ENGINES)
def test_mask_and_box_agree_with_the_outline(bald_head, engine, samples):
    black, cameras = (
        painted(bald_head, 0),
        CameraPreset(yaw=between(-60, 60), pitch=fixed(-15)),
    )
    choices = {"cameras": cameras, "background": "#ffffff", "passes": ("mask",)}
    for sample in render(black, engine, views=2, samples=samples, **choices):
        covered, mask = 1 - to_linear(sample.pixels)[..., 1], sample.passes["mask"] > 0
        assert np.linalg.norm(centroid(covered) - centroid(mask)) < 0.25
        assert ((covered > 0.5) != mask).mean() < 0.005
        assert sample.labels["box"][1] == pytest.approx(mask.any(1).argmax(), abs=1)


def test_matrices_landmarks_depth_and_normals_agree(astronaut_head):
    for sample in render(astronaut_head, views=4, size=224, cameras="selfie", passes=PASSES):
        labels, depth = sample.labels, sample.passes["depth"]
        intrinsics, extrinsics = np.array(labels["intrinsics"]), np.array(labels["extrinsics"])
        posed = astronaut_head.landmarks.on(astronaut_head.posed(labels["shape_keys"]))[:68]
        points = posed @ extrinsics[:, :3].T + extrinsics[:, 3]
        assert np.allclose(points, labels["landmarks_68_3d"], atol=2e-5)
        pixels = (points @ intrinsics.T)[:, :2] / points[:, 2:]
        assert np.allclose(pixels, labels["landmarks_68"], atol=0.02)
        x, y = pixels[27:30].astype(int).T
        assert np.allclose(depth[y, x], points[27:30, 2], atol=0.002)
        assert MASK_CLASSES[sample.passes["mask"][y[2], x[2]]] == "nose"

        rows, columns = np.indices(depth.shape) + 0.5
        cloud = np.dstack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(intrinsics).T
        down, across = np.gradient(cloud * depth[..., None], axis=(0, 1))
        slopes = np.cross(down, across)[depth > 0]
        normals = sample.passes["normal"][depth > 0] / 127.5 - 1
        assert np.median((unit(slopes) * normals).sum(1)) > 0.98


def test_visibility_follows_the_turn_of_the_head(bald_head):
    turn = render(bald_head, views=4, cameras="turntable", expressions="neutral")
    front, to_the_right, back, _ = (np.array(sample.labels["visible_68"]) for sample in turn)
    assert front[17:60].mean() > 0.95
    assert to_the_right[[2, 17, 36, 48]].all()
    assert not to_the_right[[14, 26, 45, 54]].any()
    assert not back[17:].any()
    assert turn[1].labels["visible_5"] == [True, False, True, True, False]


@pytest.mark.parametrize("engine", ["raster", "cycles"])
def test_flat_light_keeps_the_colours(bald_head, engine):
    skin = (190, 140, 110)
    choices = {"cameras": "frontal", "lights": "flat", "passes": ("mask",)}
    (sample,) = render(painted(bald_head, skin), engine, views=1, **choices)
    assert np.allclose(np.median(sample.pixels[sample.passes["mask"] == 1], 0), skin, atol=8)


@pytest.mark.parametrize("lights", ["hdri", "rembrandt", "three-point"])
def test_the_engines_draw_the_same_pictures_under_the_same_labels(bald_head, lights):
    choices = {"views": 2, "lights": lights, "samples": 64}
    both = (render(bald_head, engine, **choices) for engine in ("raster", "cycles"))
    for raster, cycles in zip(*both, strict=True):
        assert raster.labels == cycles.labels
        assert cv2.PSNR(raster.pixels, cycles.pixels) > 29


def test_a_view_is_the_same_whatever_cycles_drew_before_it(astronaut_head):
    options, cycles = ViewOptions(views=6, size=48), choose_engine(ViewOptions(engine="cycles"))
    forwards, backwards = (
        [s.pixels for s in render_samples(astronaut_head, "a", options, order, **how)]
        for order, how in (
            (range(6), {"engine": cycles, "threads": 1}),
            (range(5, -1, -1), {"engine": cycles, "threads": 2}),
        )
    )
    assert np.array_equal(forwards, backwards[::-1])


@pytest.mark.parametrize("name", DEGRADATIONS)
def test_a_degradation_changes_the_picture_and_moves_nothing(name):
    y, x = np.indices((80, 96))
    spot = np.exp(-((x - 40) ** 2 + (y - 35) ** 2) / 60)
    light = (spot[..., None] * [0.8, 0.5, 0.3]).astype(np.float32)
    for seed in range(8):
        result = degrade(light, {name: 1}, np.random.default_rng(seed))
        assert {key for key, amount in result.amounts.items() if amount} == {name}
        assert (result.pixels != to_srgb(light)).any()
        if name != "occlusion":
            after = to_linear(result.pixels).sum(2) * (spot > 0.001)
            assert np.linalg.norm(centroid(after) - centroid(spot)) < 0.3


def test_what_an_occluder_covers_is_not_visible(astronaut_head):
    choices = {"framing": "arcface", "degrade": {"occlusion": 1}, "passes": ("mask",)}
    covered = 0
    for sample in render(astronaut_head, views=6, **choices):
        x, y = np.clip(sample.labels["landmarks_68"], 0, 111).astype(int).T
        behind = sample.passes["mask"][y, x] == MASK_CLASSES.index("occluder")
        assert not np.array(sample.labels["visible_68"])[behind].any()
        covered += behind.sum()
    assert covered > 10


def test_only_the_photo_background_comes_from_the_photo(astronaut_head, tmp_path):
    def corner(head, background):
        return render(head, views=1, background=background)[0].pixels[0, 0].tolist()

    green = astronaut_head.with_maps(photo=np.full((60, 50, 3), (10, 200, 30), np.uint8))
    assert corner(green, "photo") == [10, 200, 30]
    for background in ("procedural", "plain"):
        assert corner(green, background) == corner(astronaut_head, background)
    cv2.imwrite(str(tmp_path / "wall.png"), np.full((7, 300, 3), (3, 2, 201), np.uint8))
    assert corner(green, tmp_path) == [201, 2, 3]


def test_the_preview_shows_ten_different_views(astronaut_head):
    sheet = preview_sheet(astronaut_head, (30, 36))
    tiles = sheet[2:, 2:].reshape(2, 38, 5, 32, 3).swapaxes(1, 2).reshape(10, -1)
    assert len(np.unique(tiles, axis=0)) == 10


@pytest.mark.parametrize(("engine", "samples"), ENGINES)
def test_other_parts_show_in_the_picture_the_mask_and_the_depth(
    bald_head, with_cards, engine, samples
):
    head, cameras = with_cards(bald_head), CameraPreset(fill=fixed(0.6))
    choices = {"cameras": cameras, "lights": EVEN, "background": "#ffffff", "passes": PASSES}
    (sample,) = render(head, engine, views=1, samples=samples, expressions="photo", **choices)
    labels = sample.labels

    def seen(part, weights):
        point = np.array(weights) @ part.mesh.posed(head.key_values)
        in_camera = np.array(labels["extrinsics"]) @ np.r_[point, 1]
        x, y, _ = (np.array(labels["intrinsics"]) @ in_camera / in_camera[2]).astype(int)
        assert MASK_CLASSES[sample.passes["mask"][y, x]] == "occluder"
        assert sample.passes["depth"][y, x] == pytest.approx(in_camera[2], abs=0.002)
        return sample.pixels[y, x].astype(int)

    red, checked = head.parts[-2:]
    assert np.allclose(seen(red, [0.25] * 4), [188, 0, 0], atol=25)
    assert seen(checked, [0.75, 0, 0.25, 0]).argmax() == 1  # the bottom left check is green
    assert seen(checked, [0, 0.25, 0, 0.75]).argmax() == 2


@pytest.mark.parametrize(("engine", "samples"), [("raster", 1), ("cycles", 64)])
def test_the_highlight_follows_the_materials_roughness(bald_head, engine, samples):
    def brightest(roughness):
        skin, *others = painted(bald_head, 110).parts
        skin = replace(skin, material=replace(skin.material, roughness=roughness))
        lamp = LightPreset(setups=(Setup((LampPreset(size=fixed(5)),)),))
        choices = {"cameras": "frontal", "lights": lamp, "background": "#000000", "size": 64}
        head = replace(bald_head, parts=(skin, *others))
        return np.quantile(
            render(head, engine, views=1, samples=samples, **choices)[0].pixels, 0.998
        )

    assert brightest(0.25) > brightest(0.55) + 15 > brightest(1.0) + 18


def test_hair_is_alike_in_both_engines_and_is_framed_and_boxed(astronaut_head):
    choices = {"views": 1, "lights": "three-point", "cameras": "frontal", "passes": ("mask",)}
    (raster,), (cycles,) = (
        render(astronaut_head, one, samples=64, size=64, **choices) for one in ("raster", "cycles")
    )
    assert raster.labels == cycles.labels
    assert cv2.PSNR(raster.pixels, cycles.pixels) > 25  # Cycles has the shadow of every card
    hair = raster.passes["mask"] == MASK_CLASSES.index("hair")
    assert 0 < hair.any(1).argmax() == pytest.approx(raster.labels["box"][1], abs=1.5)
    assert hair[:32].mean() > 0.1


def test_masks_tell_the_ears_and_the_neck_from_the_face(bald_head):
    (sample,) = render(bald_head, views=1, cameras=CameraPreset(fill=fixed(0.6)), passes=("mask",))
    points = np.array(sample.labels["landmarks_68"])
    y, x = np.nonzero(sample.passes["mask"] == MASK_CLASSES.index("ears"))
    assert (x < points[0, 0] + 2).mean() == pytest.approx(0.5, abs=0.15)
    assert (x > points[16, 0] - 2).mean() == pytest.approx(0.5, abs=0.15)
    assert points[19, 1] - 2 < y.min() < y.max() < points[57, 1]
    x, y = points[8].astype(int)
    assert [MASK_CLASSES[sample.passes["mask"][y + down, x]] for down in (-3, 6)] == [
        "skin",
        "neck",
    ]
