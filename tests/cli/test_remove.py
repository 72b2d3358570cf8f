"""One command takes somebody out of what release 0.1.0 wrote."""

import shutil

from face_from_photo import api
from face_from_photo.cli import main


def test_a_person_leaves_a_dataset_and_its_model(repository, tmp_path, monkeypatch, capsys):
    stored = repository / "tests/stored/format_1"
    monkeypatch.chdir(tmp_path)
    shutil.copytree(stored / "dataset", "set")
    shutil.copy(stored / "model-default.npz", "model.npz")

    assert main(["remove", "set", "nobody"]) == 1
    assert main(["remove", "set", "colour", "--dataset", "set"]) == 2
    assert main(["remove", "model.npz", "colour"]) == 1
    assert api.load_model("model.npz").names == ("colour", "grey")

    assert main(["remove", "set", "colour"]) == 0
    assert {path.parent.name for path in tmp_path.glob("set/*/*/*")} == {"grey"}
    for name in ("dataset.json", "images/metadata.jsonl"):
        assert '"colour/' not in (tmp_path / "set" / name).read_text()
    assert main(["remove", "model.npz", "colour", "--dataset", "set"]) == 0
    model, fresh = api.load_model("model.npz"), api.train("set").model
    assert model.names == ("grey",)
    assert all((model.arrays[name] == values).all() for name, values in fresh.arrays.items())
    assert "removed colour" in capsys.readouterr().out
