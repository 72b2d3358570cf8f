import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from face_from_photo.core.errors import InputError
from face_from_photo.core.views.plan.presets import (
    CameraPreset,
    LightPreset,
    built_in,
    load_preset,
    save_preset,
)
from face_from_photo.core.views.plan.spread import Spread, parse_spread
from face_from_photo.core.views.settings import DEGRADATIONS, ViewOptions, parse_degradations

quick = settings(max_examples=150, derandomize=True, database=None, deadline=None)
NAMES = st.sampled_from("yaw fill setups lamps ambient size colour mirror bell steps x".split())
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=6,
)


@pytest.mark.parametrize("kind", [CameraPreset, LightPreset])
def test_every_built_in_preset_survives_saving(kind, tmp_path):
    for preset in built_in(kind).values():
        save_preset(preset, tmp_path / "mine.json")
        assert load_preset(kind, tmp_path / "mine.json") == preset


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_preset_saved_by_notepad_is_read(encoding, tmp_path):
    path = tmp_path / "mine.json"
    path.write_text('{"kind": "cameras",\r\n"version": 1, "yaw": [-5, 9]}', encoding)
    assert load_preset(CameraPreset, path).yaw == Spread("even", (-5, 9))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"kind": "lights", "version": 1}', '"kind": "cameras", not "lights"'),
        ('{"kind": "cameras", "version": 2}', "not 2"),
        ('{"kind": "cameras", "version": 1, "yawn": 3}', "'yawn' is not one of"),
        ('{"kind": "cameras", "version": 1, "yaw": 3, "yaw": 4}', "yaw is given twice"),
        ('{"kind": "cameras", "version": 1, "pitch": [0, 120]}', "from -90 to 90, not 120"),
        ('{"kind": "cameras", "version": 1, "pitch": NaN}', "not nan"),
        ('{"kind": "cameras", "version": 1, "pitch": "5"}', "pitch must be a number"),
        ('{"kind": "cameras",}', "not valid JSON"),
    ],
)
def test_a_bad_preset_names_its_file_and_its_fault(text, cause, tmp_path):
    path = tmp_path / "mine.json"
    path.write_text(text)
    with pytest.raises(InputError, match=rf"mine\.json: .*{cause}"):
        load_preset(CameraPreset, path)


@quick
@given(st.sampled_from([CameraPreset, LightPreset]), st.dictionaries(NAMES, JSON, max_size=2))
def test_any_json_is_read_or_refused_in_one_line(tmp_path_factory, kind, written):
    path = tmp_path_factory.getbasetemp() / "any.json"
    name = "cameras" if kind is CameraPreset else "lights"
    path.write_text(json.dumps(written | {"kind": name, "version": 1}))
    try:
        preset, refusal = load_preset(kind, path), ""
    except InputError as error:
        preset, refusal = kind(), str(error)
    assert "\n" not in refusal
    save_preset(preset, path)
    assert load_preset(kind, path) == preset


@quick
@given(
    st.sampled_from(["even", "bell", "sweep", "turn", "outwards", "steps"]),
    st.lists(st.floats(-90, 90), min_size=2, max_size=2),
    st.floats(0, 1),
    st.integers(1, 50),
)
def test_a_spread_stays_between_its_limits(kind, limits, chance, count):
    spread = parse_spread("pitch", {kind: limits}, (-90, 90))
    values = np.array([spread.at(chance, index, count) for index in range(count)])
    assert (values >= min(limits) - 1e-9).all()
    assert (values <= max(limits) + 1e-9).all()


def test_outwards_fills_the_middle_first_and_then_all_evenly():
    spread = parse_spread("yaw", {"outwards": [-100, 100]}, (-360, 360))
    values = np.array([spread.at(0.5, index, 100) for index in range(100)])
    assert abs(values[:20]).max() < 40
    assert np.allclose(np.sort(values), np.arange(-99, 100, 2))


def test_degradations_are_listed_with_shares():
    assert parse_degradations("none") == {}
    assert parse_degradations("blur, grey=1") == {"blur": DEGRADATIONS["blur"], "grey": 1}
    assert parse_degradations("jpeg=0,all") == DEGRADATIONS | {"jpeg": 0}


@pytest.mark.parametrize(
    "wrong",
    [
        {"views": 0},
        {"size": (112, 4)},
        {"cameras": "nowhere"},
        {"background": "#12345"},
        {"degrade": {"blur": 2}},
        {"passes": ("flow",)},
        {"seed": -1},
        {"views": "20"},
        {"views": 2.5},
        {"size": (1, 2, 3)},
        {"size": np.ones((3, 3))},
        {"cameras": 3},
        {"cameras": LightPreset()},
        {"cameras": {"kind": "lights"}},
        {"cameras": {"yaw": object()}},
        {"lights": {"version": 2}},
        {"background": (1, 2, 3)},
        {"degrade": True},
        {"degrade": {"blur": "much"}},
        {"passes": 1},
        {"engine": ["raster"]},
    ],
)
def test_bad_options_are_refused(wrong):
    with pytest.raises(InputError, match=r"\A.+\Z"):
        ViewOptions(**wrong)


@pytest.mark.parametrize(
    ("name", "given", "meant"),
    [
        ("degrade", "all", DEGRADATIONS),
        ("degrade", ["blur", "grey=1"], {"blur": DEGRADATIONS["blur"], "grey": 1}),
        ("degrade", None, {}),
        ("passes", "mask, depth", ("mask", "depth")),
        ("passes", ["mask"], ("mask",)),
        ("size", "92x112", (92, 112)),
        ("size", [92, np.int64(112)], (92, 112)),
        ("cameras", {"yaw": (-5, np.int64(9))}, CameraPreset(yaw=Spread("even", (-5, 9)))),
        ("cameras", {"kind": "cameras", "version": 1}, CameraPreset()),
        ("lights", {"setups": [{}]}, LightPreset()),
    ],
)
def test_options_take_what_a_script_has_in_hand(name, given, meant):
    assert getattr(ViewOptions(**{name: given}), name) == meant
