"""A saved head's sliders, after the product has changed under it."""

import shutil
from dataclasses import replace

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose

from face_from_photo import api
from face_from_photo.core.library import format as library_format
from face_from_photo.core.library.format import built_in_files, load_library, save_library
from face_from_photo.core.options import Adjustments
from face_from_photo.core.pipeline import refit as refitting
from face_from_photo.core.pipeline.stored_fit import from_text
from face_from_photo.core.shape import estimate
from face_from_photo.scene.refitting import adjust_head, stored_fit
from face_from_photo.scene.stored import RECORD, read_adjustments

HALF = Adjustments(likeness=0.5)


def forget():
    for cached in (from_text, refitting.refit, refitting._smoothed, estimate.model_of):
        cached.cache_clear()


@pytest.fixture(autouse=True)
def fresh_caches():
    forget()
    yield
    forget()


def test_a_refit_starts_from_the_shape_that_the_head_really_had(
    empty_scene, astronaut_head, monkeypatch
):
    owner, mesh_estimate = api.add_head(astronaut_head), refitting.mesh_estimate
    for key in owner.data.shape_keys.key_blocks:
        key.points[5].co.z += 0.01

    def as_a_later_release_might(*arguments):
        shape = mesh_estimate(*arguments)
        keys = {**shape.keys, "eyeBlinkLeft": shape.keys["eyeBlinkLeft"] * 1.5}
        return replace(shape, vertices=shape.vertices * [1.02, 1, 1], keys=keys)

    monkeypatch.setattr(refitting, "mesh_estimate", as_a_later_release_might)
    adjust_head(owner, HALF)
    head, fitted = api.read_head(owner), refitting.refit(stored_fit(owner), HALF).shape
    sculpting = np.zeros_like(head.vertices)
    sculpting[5, 1] = 0.01
    assert_allclose(head.vertices, fitted.vertices + sculpting, atol=1e-6)
    assert_allclose(head.shape_keys["eyeBlinkLeft"], fitted.keys["eyeBlinkLeft"], atol=1e-6)


def test_a_head_of_format_1_keeps_its_pins_when_the_built_in_library_changes(
    repository, astronaut, tmp_path, monkeypatch
):
    def at_half_likeness():
        bpy.ops.wm.open_mainfile(filepath=str(repository / "tests/stored/format_1/head.blend"))
        owner = bpy.data.objects["astronaut"]
        assert owner.data[RECORD]["version"] == 1
        adjust_head(owner, replace(read_adjustments(owner.data), likeness=0.5))
        assert (owner.data[RECORD]["version"], len(read_adjustments(owner.data).pins)) == (3, 2)
        return api.read_head(owner).posed()

    before, old = at_half_likeness(), load_library()
    shipped = shutil.copytree(library_format.SHIPPED, tmp_path / "built_in")
    wider = replace(
        old, mean=old.mean * [1.05, 1, 1], basis=old.basis[:40], samples=old.samples[:, :40]
    )
    save_library(wider, shipped / f"wider-{len(built_in_files()) + 1}.npz")
    monkeypatch.setattr(library_format, "SHIPPED", shipped)
    forget()

    assert len(load_library().basis) == 40
    assert_allclose(at_half_likeness(), before, atol=1e-6)
    assert (
        load_library().id in api.reconstruct(astronaut, api.HeadOptions(atlas_size=256)).source.fit
    )


def test_a_stored_fit_is_read_by_its_names_when_more_expressions_are_fitted(
    astronaut_head, monkeypatch
):
    def expression():
        fitted = from_text(astronaut_head.source.fit, load_library()).estimate
        return dict(zip(fitted.model.names, fitted.expressions[0], strict=True))

    before = expression()
    monkeypatch.setattr(estimate, "FITTED", ["cheekPuff", *reversed(list(before))])
    forget()
    assert before["mouthSmileLeft"] > 0.1
    assert expression() == before | {"cheekPuff": 0}
