"""Taking people out of a dataset, and losing nothing of anybody else."""

import json
import shutil
from contextlib import suppress
from itertools import count

import pytest
from small_sets import TINY, contents, failing, labels_in, said

from face_from_photo import api
from face_from_photo.core.errors import InputError
from face_from_photo.core.views.dataset import store


class Killed(BaseException):
    pass


def test_a_person_is_removed_whole_and_joins_again(patch_head, pair, anna_alone):
    before = contents(pair)
    assert store.remove_people(pair, ["bob"]) == ("bob",)
    assert contents(pair) == anna_alone
    result = api.render_dataset({"bob": patch_head}, pair, TINY)
    assert (result.done, result.resumed) == (3, 0)
    assert "keeps, from earlier runs, 'anna'" in said(result)
    assert contents(pair) == before


def test_a_manifest_cannot_send_a_removal_outside_the_dataset(pair):
    manifest = json.loads((pair / "dataset.json").read_text())
    (pair / "dataset.json").write_text(json.dumps(manifest | {"folders": {"bob": "../.."}}))
    with pytest.raises(InputError, match="damaged"):
        store.remove_people(pair, ["bob"])


def test_an_unknown_name_removes_nobody_and_the_last_leaves_nothing(pair):
    before = contents(pair)
    with pytest.raises(InputError, match=r"nobody called 'carl'; it has 'anna', 'bob'$"):
        store.remove_people(pair, ["bob", "carl"])
    assert contents(pair) == before
    store.remove_people(pair, ["anna", "bob"])
    assert contents(pair) == {}
    with pytest.raises(InputError, match="not a dataset"):
        store.remove_people(pair, ["anna"])


def test_a_skipped_person_stays_listed_until_removed(patch_head, pair):
    before = contents(pair)
    assert list(api.render_dataset([pair.parent / "carl.png"], pair, TINY).failures) == ["carl"]
    api.render_dataset({"bob": patch_head}, pair, TINY)
    assert json.loads((pair / "dataset.json").read_text())["skipped"] == ["carl"]
    store.remove_people(pair, ["carl"])
    assert contents(pair) == before


def test_a_removal_that_is_killed_at_any_step_is_finished_by_the_next(
    pair, anna_alone, monkeypatch
):
    (pair / ".unfinished/bob").mkdir(parents=True)
    (pair / ".unfinished/bob/00001.json").write_text(json.dumps(labels_in(pair)[4]) + "\n")
    for last in count():
        copy, steps = shutil.copytree(pair, pair.with_name(str(last))), count()

        def die(*_, last=last, steps=steps):
            if next(steps) >= last:  # and nothing is tidied up afterwards
                raise Killed

        with failing(monkeypatch, die), suppress(Killed):
            store.remove_people(copy, ["bob"])
            break
        assert all((copy / "images" / one["file_name"]).exists() for one in labels_in(copy))
        if "bob" in store.read_manifest(copy).people:
            (copy / ".lock").unlink()  # a real kill would have released it
            store.remove_people(copy, ["bob"])
            assert contents(copy) == anna_alone
        else:
            assert {path: contents(copy)[path] for path in anna_alone} == anna_alone
            assert not any("bob" in path.parts for path in contents(copy))
    assert last > 8


@pytest.mark.parametrize("moved", ["images/bob", "images"])
def test_moved_images_cost_nobody_their_labels_or_passes(patch_head, pair, moved):
    (pair / moved).rename(pair.with_name("elsewhere"))
    before = contents(pair)
    with pytest.raises(InputError, match="the images of 'bob' are gone; put them back"):
        api.render_dataset({"anna": patch_head}, pair, TINY)
    with pytest.raises(InputError, match="the images of 'bob' are gone"):
        store.remove_people(pair, ["anna"])
    assert contents(pair) == before


def test_somebody_whose_images_were_deleted_is_removed_whole(pair, anna_alone):
    shutil.rmtree(pair / "images/bob")
    store.remove_people(pair, ["bob"])
    assert contents(pair) == anna_alone


def test_removal_names_what_else_lies_in_the_folder(pair):
    (pair / "model.npz").write_bytes(b"")
    assert "no part of the dataset, and stay: model.npz" in said(api.remove_people(pair, "bob"))


def test_what_a_run_cannot_mend_is_named_and_can_be_removed(patch_head, pair, anna_alone):
    shutil.copytree(pair / "depth/bob", pair / "depth/carl")
    (pair / "images/bob/00000.png").write_bytes(b"")
    result = api.render_dataset({"anna": patch_head}, pair, TINY)
    assert "files of 'carl', whom dataset.json does not list" in said(result)
    assert "1 of the 3 views of 'bob' are missing" in said(result)
    assert len(labels_in(pair)) == 5
    store.remove_people(pair, ["bob", "carl"])
    assert contents(pair) == anna_alone
