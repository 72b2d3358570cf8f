"""Headwear that is drawn on the mean head comes back with its own form and colours."""

import numpy as np
import pytest
from drawn_wear import BACKDROP, beanie, brimmed, cap, draw, headband, scarf, together
from scipy.spatial import KDTree

from face_from_photo.core.geometry.mesh import vertex_normals
from face_from_photo.core.library.zones import zones_of
from face_from_photo.core.material import ALBEDO
from face_from_photo.core.options import HeadOptions
from face_from_photo.core.parts.headwear import cover_of, headwear_pieces
from face_from_photo.core.vision.labels import Label

RED, WHITE, OPTIONS = (190, 30, 40), (240, 240, 240), HeadOptions()
THINGS = {"beanie": beanie, "cap": cap, "brimmed": brimmed, "band": headband, "scarf": scarf}


def fitted(*drawings):
    (piece,) = headwear_pieces(*together(*drawings), OPTIONS)
    return piece


def colours_of(piece, where):
    """At the middles of the triangles whose x, y and z pass this test."""
    topology, albedo = piece.topology, piece.materials["Headwear"].maps[ALBEDO]
    chosen = where(*piece.vertices[topology.triangles].mean(1).T)
    u, v = topology.uv[topology.triangle_corners[chosen]].mean(1).T.clip(1e-6, 1 - 1e-6)
    return albedo[((1 - v) * len(albedo)).astype(int), (u * albedo.shape[1]).astype(int)].astype(
        int
    )


@pytest.fixture(scope="module", params=THINGS)
def worn(request):
    sheets = THINGS[request.param](RED)
    drawn = draw(sheets, 25, -5)
    return request.param, sheets, drawn, fitted(drawn)


def test_it_has_the_outline_in_the_photo_and_from_the_side(worn):
    name, sheets, drawn, piece = worn
    assert drawn.overlap(piece, Label.HEADWEAR) > (0.75 if name == "band" else 0.85)
    assert draw(sheets, -90).overlap(piece, Label.HEADWEAR) > (0.55 if name == "band" else 0.78)


def test_it_has_its_kind_of_brim(worn):
    name, _, _, piece = worn
    ahead, behind = piece.vertices[:, 2].max(), -piece.vertices[:, 2].min()
    assert (ahead > 0.145) == (name in ("cap", "brimmed"))
    assert (behind > 0.155) == (name == "brimmed")
    assert piece.rigid == (name != "scarf")


def test_it_is_cloth_all_round(worn):
    colours = colours_of(worn[3], lambda x, y, z: y < 1)
    assert abs(colours - RED).mean() < 6
    assert colours[:, 1:].max() < 60


def test_it_stays_outside_the_skin(worn):
    _, _, drawn, piece = worn
    library = drawn.shape.library
    outer = zones_of(library).skin & (library.openness > 0.6) & (library.mean[:, 1] > -0.11)
    skin, normals = library.mean[outer], vertex_normals(library.mean, library.skin)[outer]
    points = piece.vertices[piece.vertices[:, 1] > -0.1]
    nearest = KDTree(skin).query(points)[1]
    assert ((points - skin[nearest]) * normals[nearest]).sum(1).min() > -0.0005


def test_a_hat_is_closed_and_a_scarf_has_two_openings(worn):
    name, _, _, piece = worn
    triangles = piece.topology.triangles
    edges = np.sort(np.stack([triangles, np.roll(triangles, 1, axis=1)], -1).reshape(-1, 2))
    edges, uses = np.unique(edges, axis=0, return_counts=True)
    euler = len(piece.vertices) - len(edges) + len(triangles)
    assert len(triangles) < 5000
    assert uses.max() == 2
    # A cap's button is a disc of its own, and a band is a ring.
    assert euler == {"cap": 3, "band": 0, "scarf": 0}.get(name, 2)


def test_hair_is_tucked_under_it(worn):
    name, _, drawn, _ = worn
    cover = cover_of(drawn.shape, [drawn.sighting], OPTIONS)
    crown, nape, nose = points = np.array([[0, 0.17, 0], [0, -0.08, -0.14], [0, 0, 0.12]])
    assert cover.over(points).round().tolist() == [name != "band", name == "scarf", 0]
    assert cover.tucked(nose[None])[0] == pytest.approx(nose)
    assert (cover.tucked(crown[None])[0, 1] < 0.155) == (name != "band")
    assert (cover.tucked(nape[None])[0, 2] > -0.13) == (name == "scarf")
    assert cover_of(drawn.shape, [drawn.sighting], HeadOptions(headwear="none")) is None


def test_a_badge_stays_in_front():
    def badged(points):
        x, y, z = points.T[..., None]
        return np.where((np.hypot(x, y - 0.105) < 0.018) & (z > 0), WHITE, RED)

    piece = fitted(draw(cap(badged), 20))
    assert colours_of(piece, lambda x, y, z: z > 0.04)[:, 1].max() > 200
    assert colours_of(piece, lambda x, y, z: z < 0)[:, 1].max() < 60


def test_a_pattern_goes_on_round_the_back():
    def striped(points):
        return np.where(np.sin(50 * np.arctan2(points[:, :1], points[:, 2:])) > 0, WHITE, RED)

    piece = fitted(draw(beanie(striped)))
    front, back = (colours_of(piece, lambda x, y, z, s=s: s * z > 0.05)[:, 1] for s in (1, -1))
    assert back.mean() == pytest.approx(front.mean(), abs=20)
    assert back.std() > front.std() / 2


def test_a_hat_that_the_border_cuts_is_completed():
    piece = fitted(draw(brimmed(RED), 10, top=0.11))
    assert 0.14 < piece.vertices[:, 1].max() < 0.19
    assert abs(colours_of(piece, lambda x, y, z: y > 0.11) - BACKDROP).sum(1).min() > 200


def test_a_side_photo_gives_a_peak_its_length():
    for peak in (0.05, 0.085):
        piece = fitted(draw(cap(RED, peak)), draw(cap(RED, peak), 90))
        assert piece.vertices[:, 2].max() == pytest.approx(0.1 + peak, abs=0.008)


def test_a_scarf_covers_ears_and_neck_and_not_the_face():
    drawn = draw(scarf(RED))
    cover, library = cover_of(drawn.shape, [drawn.sighting], OPTIONS), drawn.shape.library
    zones = zones_of(library)
    assert cover.over(library.mean[zones.ears | (library.mean[:, 1] < -0.13)]).min() > 0.9
    assert cover.over(library.mean[zones.skin & (zones.from_features < 0.002)]).mean() < 0.1


@pytest.mark.parametrize(
    "blob",
    [np.s_[:0], np.s_[150:175, 240:265], np.s_[40:160, 20:120]],
    ids=["none", "a speck on the forehead", "beside the head"],
)
def test_a_stray_blob_is_no_headwear(blob):
    drawn = draw([])
    shares = drawn.sighting.regions.shares
    shares[:, *np.index_exp[blob]] = 0
    shares[Label.HEADWEAR][blob] = 1
    assert headwear_pieces(drawn.shape, [drawn.sighting], OPTIONS) == []
    assert cover_of(drawn.shape, [drawn.sighting], OPTIONS) is None


@pytest.mark.parametrize("seed", range(4))
def test_any_blob_on_the_head_gives_a_sound_mesh(seed):
    random = np.random.default_rng(seed)
    drawn = draw([], random.uniform(-100, 100), random.uniform(-30, 30))
    shares = drawn.sighting.regions.shares
    top, bottom, left, right = (
        random.integers([0, 200, 0, 290], [150, 512, 220, 512]) if seed else (0, 512) * 2
    )
    shares[:, top:bottom, left:right] = 0
    shares[Label.HEADWEAR, top:bottom, left:right] = 1
    piece = fitted(drawn)
    assert abs(piece.vertices).max() < 0.5
    assert 0 <= piece.topology.uv.min() <= piece.topology.uv.max() <= 1
