import hashlib
import tomllib

import numpy as np
import pytest

from face_from_photo.core.vision.inference import FOLDER, NETWORKS, OWN, TABLE, TRAINED

ROWS = tomllib.loads(TABLE.read_text("utf-8"))["networks"]
LENGTHS = {
    "parser": {"log_odds": 17 * 128 * 128},
    "face_detector": {"scores": 896, "boxes": 896 * 16},
    "face_mesh": {
        "presence": 1,
        "points": 468 * 3,
        "fine_layer": 128 * 12 * 12,
        "middle_layer": 128 * 6 * 6,
        "coarse_layer": 128 * 3 * 3,
    },
    "lips": {"points": 2 * 40},
    "lids": {"points": 2 * 16},
    "iris": {"iris": 5 * 3},
    "turned_face": {"points": 3 * 468, "verdict": 2},
    "person_segmenter": {"person": 256 * 256},
}


def test_the_files_are_those_of_the_table():
    paths = [*FOLDER.iterdir(), *TRAINED.glob("*")]
    files = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}
    assert files == {row["file"]: row["sha256"] for row in ROWS.values()}


@pytest.mark.parametrize("name", ROWS)
def test_each_network_is_credited_and_its_licence_is_included(repository, name):
    assert NETWORKS[name].file.stem in (repository / "NOTICE").read_text("utf-8")
    licence = f"LICENSES/{ROWS[name]['licence']}.txt"
    assert (repository / ("LICENSE" if ROWS[name]["source"] == OWN else licence)).is_file()


@pytest.mark.parametrize("name", ROWS)
def test_each_output_comes_under_its_own_name(name):
    network = NETWORKS[name]
    outputs = network.run(np.zeros((network.size, network.size, 3), np.uint8))
    assert {output: len(values) for output, values in outputs.items()} == LENGTHS[name]
