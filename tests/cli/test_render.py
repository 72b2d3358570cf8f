import errno
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from face_from_photo import api
from face_from_photo.cli import main
from face_from_photo.core.views.dataset import store

SMALL = ["--engine", "raster", "--size", "32", "--views", "60", "--passes", "mask"]
RUN = "import sys; from face_from_photo.cli import main; sys.exit(main())"
TINY = api.ViewOptions(views=4, size=24, engine="raster")


def contents(folder):
    return {p.relative_to(folder): p.is_dir() or p.read_bytes() for p in folder.rglob("*")}


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


@pytest.fixture(scope="module")
def photos(astronaut, tmp_path_factory):
    folder = tmp_path_factory.mktemp("secret-photos")
    shutil.copy(astronaut, folder / "a 100% {b}.png")
    (folder / "Zo\u00eb").mkdir()
    Image.open(astronaut).transpose(Image.FLIP_LEFT_RIGHT).save(folder / "Zo\u00eb" / "secret.jpg")
    return folder


@pytest.fixture(scope="module")
def finished(photos, tmp_path_factory):
    folder = tmp_path_factory.mktemp("set")
    assert main(["render", str(photos), "-o", str(folder), *SMALL, "--jobs", "2"]) == 0
    return folder


def test_the_dataset_is_laid_out_for_the_loaders_and_keeps_no_path(finished):
    names = sorted(path.name for path in finished.iterdir())
    assert names == ["contact-sheet.png", "dataset.json", "images", "masks"]
    lines = (finished / "images/metadata.jsonl").read_text().splitlines()
    listed = [finished / "images" / json.loads(line)["file_name"] for line in lines]
    assert listed == sorted(finished.glob("images/*/*"))
    assert [json.loads(line)["person"] for line in lines[::60]] == ["Zo\u00eb", "a 100% {b}"]
    assert Image.open(listed[0]).size == (32, 32)
    assert json.loads((finished / "dataset.json").read_text())["images"] == 120
    assert not any(data is not True and b"secret" in data for data in contents(finished).values())


def test_a_killed_run_resumes_to_the_same_files_with_other_jobs(photos, finished, tmp_path):
    words = ["render", str(photos), "-o", str(tmp_path), *SMALL, "--jobs", "1"]
    with subprocess.Popen([sys.executable, "-c", RUN, *words]) as process:
        wait_until(lambda: len(list(tmp_path.glob("images/*/*"))) > 5)
        process.kill()
    assert not (tmp_path / "images/metadata.jsonl").exists()
    for path in tmp_path.glob("images/*/*"):
        assert path.read_bytes() == (finished / path.relative_to(tmp_path)).read_bytes()
    assert main(words) == 0
    assert contents(tmp_path) == contents(finished)


def test_a_full_disk_lists_no_partial_image_and_resumes(patch_head, tmp_path, monkeypatch):
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    api.render_dataset({"a": patch_head}, whole, TINY)
    manifest = store.read_manifest(whole)
    store.begin(broken, manifest["settings"], manifest["people"])
    first, second, *_ = api.render_samples(patch_head, "a", TINY)
    store.write_sample(broken, first)
    write = Path.write_bytes

    def write_half(path, data):
        write(path, data[: len(data) // 2])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", write_half)
        with pytest.raises(OSError, match="No space"):
            store.write_sample(broken, second)
    assert [path.name for path in broken.glob("images/*/*")] == ["00000.png"]
    assert api.render_dataset({"a": patch_head}, broken, TINY).resumed == 1
    assert contents(broken) == contents(whole)


def test_a_dataset_gains_people_and_regains_lost_files(patch_head, tmp_path):
    both, grown = {"b": patch_head, "a": patch_head}, tmp_path / "grown"
    api.render_dataset(both, tmp_path / "whole", TINY)
    api.render_dataset({"b": patch_head}, grown, TINY)
    (grown / "images/b/00002.png").unlink()
    assert api.render_dataset(both, grown, TINY).resumed == 3
    assert contents(grown) == contents(tmp_path / "whole")


def test_a_bad_photo_is_named_and_skipped(astronaut, tmp_path, capsys):
    shutil.copy(astronaut, tmp_path / "good.png")
    (tmp_path / "text.jpg").write_text("no picture")
    Image.fromarray(np.zeros((64, 64), np.uint8)).save(tmp_path / "wall.png")
    for _ in range(2):  # the second time, the dataset inside the folder is not taken for a person
        assert (
            main(["render", str(tmp_path), "-o", str(tmp_path / "set"), *SMALL, "--views=2"]) == 1
        )
        said = capsys.readouterr()
        assert "text.jpg: not an image" in said.err
        assert "wall.png: no face" in said.err
        assert "2 images of 1 person" in said.out
    assert sorted(p.name for p in (tmp_path / "set/images").iterdir()) == ["good", "metadata.jsonl"]


def test_a_folder_skips_a_photo_of_two_but_one_photo_takes_the_larger(astronaut, tmp_path, capsys):
    (tmp_path / "photos").mkdir()
    pair = tmp_path / "photos/pair.png"
    Image.fromarray(np.tile(Image.open(astronaut).convert("RGB"), (1, 2, 1))).save(pair)
    assert main(["render", str(pair.parent), "-o", str(tmp_path / "set"), *SMALL]) == 1
    assert "pair.png: 2 faces" in capsys.readouterr().err
    assert main(["render", str(pair), "-o", str(tmp_path / "set"), *SMALL, "--views=1"]) == 0


@pytest.mark.parametrize("photo", ["absent.png", "text.jpg"])
def test_nothing_is_left_when_nothing_was_rendered(photo, tmp_path, capsys):
    (tmp_path / "text.jpg").write_text("no picture")
    assert main(["render", str(tmp_path / photo), "-o", str(tmp_path / "new/set"), *SMALL]) == 1
    assert capsys.readouterr().err.count("\n") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["text.jpg"]


def test_other_files_settings_and_photos_are_never_overwritten(photos, finished, tmp_path, capsys):
    before = contents(finished)
    changed = shutil.copytree(photos, tmp_path / "changed")
    shutil.copy(changed / "a 100% {b}.png", changed / "Zo\u00eb")
    clashing = shutil.copytree(photos, tmp_path / "clashing")
    shutil.copy(clashing / "a 100% {b}.png", clashing / "a 100% {b}.jpg")
    for source, target, more, cause in [
        (photos, finished, ["--seed", "1"], "other seed (0, not 1)"),
        (photos, finished, ["--lights", "side"], "other lights"),
        (changed, finished, [], "another photo"),
        (photos / "a 100% {b}.png", finished, [], "another input"),
        (photos, tmp_path, [], "holds other files"),
        (clashing, tmp_path / "new", [], "would both be the person"),
    ]:
        assert main(["render", str(source), "-o", str(target), *SMALL, *more]) == 1
        assert cause in capsys.readouterr().err
    assert contents(finished) == before


@pytest.mark.parametrize(
    "wrong", ["--views=0", "--size=big", "--cameras=none", "--degrade=rain", "--jobs=0"]
)
def test_wrong_usage_ends_with_2(wrong, astronaut, tmp_path):
    assert main(["render", str(astronaut), "-o", str(tmp_path / "set"), wrong]) == 2
    assert not (tmp_path / "set").exists()


def test_the_raster_engine_never_loads_blender(astronaut, tmp_path):
    (tmp_path / "bpy.py").write_text("raise SystemExit('Blender was loaded')")
    line = [sys.executable, "-c", RUN, "render", astronaut, "-o", tmp_path / "set", *SMALL]
    paths = os.pathsep.join([str(tmp_path), *sys.path])
    subprocess.run([*line, "--views=1"], env=os.environ | {"PYTHONPATH": paths}, check=True)


def test_the_batch_script_renders_with_cycles(repository, astronaut, tmp_path):
    script = repository / "scripts/batch_render.py"
    words = ["--", astronaut, tmp_path, "--views=2", "--size=32", "--engine=cycles"]
    subprocess.run([sys.executable, script, *words], check=True)
    assert store.read_manifest(tmp_path)["settings"]["engine"] == "cycles"
    assert len(list(tmp_path.glob("images/astronaut/*.png"))) == 2


def test_a_cluster_that_loses_a_worker_gives_the_same_files(photos, finished, tmp_path):
    pytest.importorskip("distributed")
    isolated = ["unshare", "--map-root-user", "--net"]
    if not shutil.which("unshare") or subprocess.run([*isolated, "true"]).returncode:
        pytest.skip("needs a network namespace")
    script = Path(__file__).with_name("losing_cluster.py")
    line = [*isolated, sys.executable, script, photos, tmp_path / "set", *SMALL]
    subprocess.run(line, check=True, timeout=180, cwd=tmp_path)
    assert contents(tmp_path / "set") == contents(finished)
