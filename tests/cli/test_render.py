import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from local_cluster import isolated
from PIL import Image

from face_from_photo import api
from face_from_photo.cli import main
from face_from_photo.core.formats.pictures import save_picture

SMALL = ["--engine", "raster", "--size", "32", "--views", "60", "--passes", "mask"]
RUN = "import sys; from face_from_photo.cli import main; sys.exit(main())"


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


def test_a_run_keeps_others_out_until_killed_and_resumes_to_the_same_files(
    photos, finished, tmp_path, capsys
):
    words = ["render", str(photos), "-o", str(tmp_path), *SMALL, "--jobs", "1"]
    with subprocess.Popen([sys.executable, "-c", RUN, *words]) as process:
        wait_until(lambda: len(list(tmp_path.glob("images/*/*"))) > 5)
        process.send_signal(signal.SIGSTOP)
        status = main(words)
        process.kill()
    assert status == 1
    assert "another run is writing to this dataset" in capsys.readouterr().err
    assert not (tmp_path / "images/metadata.jsonl").exists()
    for path in tmp_path.glob("images/*/*"):
        assert path.read_bytes() == (finished / path.relative_to(tmp_path)).read_bytes()
    assert main(words) == 0
    assert contents(tmp_path) == contents(finished)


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


def test_a_photo_of_two_is_refused_until_a_face_is_chosen(astronaut, tmp_path, capsys):
    (tmp_path / "photos").mkdir()
    pair, dataset = tmp_path / "photos/pair.png", tmp_path / "set"
    Image.fromarray(np.tile(Image.open(astronaut).convert("RGB"), (1, 2, 1))).save(pair)
    words = ["-o", str(dataset), *SMALL, "--views=2"]
    for source in (pair, pair.parent):
        assert main(["render", str(source), *words]) == 1
        assert "pair.png: 2 faces" in capsys.readouterr().err
        assert not dataset.exists()
    assert main(["render", str(pair), *words, "--face=2"]) == 0
    chosen = contents(dataset)

    # The dataset remembers the choice, so the whole folder resumes without it.
    (dataset / "images/pair/00001.png").unlink()
    assert main(["render", str(pair.parent), *words]) == 0
    assert contents(dataset) == chosen
    assert main(["render", str(pair), *words, "--face=1"]) == 1
    assert "another face (2, not 1)" in capsys.readouterr().err


def test_all_that_is_passed_over_is_named_once(astronaut, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("anna/good.png", "team/bob/one.png"):
        (tmp_path / "secret" / name).parent.mkdir(parents=True)
        shutil.copy(astronaut, tmp_path / "secret" / name)
    Path("secret/anna/lost.png").symlink_to("nowhere")
    Image.new("RGB", (64, 64)).save("secret/anna/wall.png")
    for name in ("carl.cr2", "notes.txt"):
        Path("secret", name).write_text("no picture")
    save_picture(np.asarray(Image.open(astronaut).convert("RGB")), Path("secret/preview.png"))

    # So many views are shared out, and each worker has the same to tell.
    assert main(["render", "secret", "-o", "set", "--size=16", "--views=101", "--jobs=2"]) == 1
    said = capsys.readouterr().err
    for name in ("lost.png", "wall.png", "bob", "carl.cr2", "notes.txt", "preview.png"):
        assert said.count(name) == 1
    written = Path("set/dataset.json").read_text()
    manifest = json.loads(written)
    assert (list(manifest["people"]), manifest["images"]) == (["anna"], 101)
    assert manifest["skipped"] == ["carl", "team"]
    assert "secret" not in written
    failures = api.render_dataset("secret", "set", api.ViewOptions(views=101, size=16)).failures
    causes = {name: Path(cause.partition(": ")[0]) for name, cause in failures.items()}
    assert causes == {"carl": Path("secret/carl.cr2"), "team": Path("secret/team/bob")}


def test_the_photo_background_is_of_a_photo_that_was_used(astronaut, tmp_path):
    Image.new("RGB", (64, 64), "lime").save(tmp_path / "wall.png")
    options = api.ViewOptions(views=2, size=24, background="photo")
    result = api.render_dataset(
        {"a": [tmp_path / "wall.png", astronaut]}, tmp_path / "two", options
    )
    assert (result.failures, [one.failed for one in result.notices]) == ({}, [True])
    api.render_dataset({"a": str(astronaut)}, tmp_path / "one", options)
    assert contents(tmp_path / "two/images") == contents(tmp_path / "one/images")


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
        (photos, finished, ["--hair", "0"], "hair (1.0, not 0.0)"),
        (finished / "images", tmp_path / "new", [], "is a part of the dataset"),
        (finished / "images/Zo\u00eb/00000.png", finished, [], "is a part of the dataset"),
        (photos, finished, [f"--background={finished}/masks/Zo\u00eb"], "is a part of the"),
        (photos, tmp_path / "new", [f"--background={finished}"], "no pictures for backgrounds"),
        (changed, changed, [], "holds other files"),
        (photos, tmp_path, [], "holds other files"),
        (clashing, tmp_path / "new", [], "would both be the person"),
    ]:
        assert main(["render", str(source), "-o", str(target), *SMALL, *more]) == 1
        assert cause in capsys.readouterr().err
    assert contents(finished) == before


@pytest.mark.parametrize(
    "wrong",
    ["--views=0", "--size=big", "--cameras=none", "--degrade=rain", "--jobs=0", "--device=tpu"],
)
def test_wrong_usage_ends_with_2(wrong, astronaut, tmp_path):
    assert main(["render", str(astronaut), "-o", str(tmp_path / "set"), wrong]) == 2
    assert not (tmp_path / "set").exists()


def test_the_raster_engine_never_loads_blender(astronaut, tmp_path):
    (tmp_path / "bpy.py").write_text("raise SystemExit('Blender was loaded')")
    line = [sys.executable, "-c", RUN, "render", astronaut, "-o", tmp_path / "set", *SMALL]
    paths = os.pathsep.join([str(tmp_path), *sys.path])
    subprocess.run([*line, "--views=1"], env=os.environ | {"PYTHONPATH": paths}, check=True)


def test_the_batch_script_renders_with_cycles(repository, astronaut, tmp_path, capsys):
    pytest.importorskip("bpy")
    script = repository / "scripts/batch_render.py"
    words = ["--", astronaut, tmp_path, "--views=2", "--size=32", "--engine=cycles", "--device=cpu"]
    subprocess.run([sys.executable, script, *words], check=True)
    assert len(list(tmp_path.glob("images/astronaut/*.png"))) == 2
    again = ["render", str(astronaut), "-o", str(tmp_path), "--views=2", "--size=32"]
    assert main(again) == 1
    assert "give --engine cycles" in capsys.readouterr().err
    assert main([*again, "--engine=cycles"]) == 0  # the device is no part of the settings


def test_a_cluster_that_loses_a_worker_gives_the_same_files(photos, finished, tmp_path):
    line = [*isolated("losing_cluster.py"), photos, tmp_path / "set", *SMALL]
    subprocess.run(line, check=True, timeout=180, cwd=tmp_path)
    assert contents(tmp_path / "set") == contents(finished)
