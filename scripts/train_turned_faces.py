"""Train core/vision/trained/turned_face.onnx, which takes about twenty minutes of one core.

    pip install torch huggingface_hub safetensors onnx
    python -m scripts.train_turned_faces DATA

DATA holds the sets `fairface`, `congress` and `london`, and `wild/sources.tsv`, whose photos are
left out. So are every fifteenth photo of FairFace and every fifth person of London, to measure on.

The first round learns from faces that the mesh network reads, as they are and turned further, and
from London's side photos. The second adds FairFace's real side views, labelled by the first.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from face_from_photo.core.arrays import Pixels
from face_from_photo.core.library.format import load_library
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.turned_face import NETWORK

from .parsing.photos import HELD_OUT
from .population.london import people_in
from .resnet import BACKBONE
from .shipping import ship
from .turned_faces.faceless import faceless
from .turned_faces.network import Reader, Voter
from .turned_faces.sitters import Sitter, measured, read_by_mesh, read_by_network
from .turned_faces.training import Lessons, train
from .turned_faces.turning import CUT, Example, examples_of, yaw_of

ROUNDS = (1400, 1.0), (1200, 0.6)  # (steps, share of the full learning rates)
# Of a batch in each round: turned photos, real ones, London's turned people, real side views.
SHARES = (0.72, 0.2, 0.08), (0.68, 0.13, 0.06, 0.13)
# How many turned copies a photo gives, from each yaw in degrees up. The further a face is turned
# already, the more of its side the photo has; a side view itself is left as it is.
MESH_COPIES, LONDON_COPIES = {0: 1, 10: 4, 20: 13}, {0: 1, 20: 9, 60: 0}
NETWORK_COPIES = {0: 0, 20: 6, 75: 0}
PLAIN_BACKDROP = 0.3  # of the backdrops


def examples(
    sitters: Sequence[Sitter],
    copies: dict[int, int],
    backdrops: Sequence[Pixels],
    random: np.random.Generator,
) -> tuple[list[Example], list[Example]]:
    """The photos as they are, and their turned copies."""

    def backdrop() -> Pixels:
        if random.random() > PLAIN_BACKDROP:
            return backdrops[random.integers(len(backdrops))]
        colour = random.uniform(0, 255) * random.lognormal(0, 0.12, 3)
        return np.full((CUT, CUT, 3), colour.clip(0, 255), np.uint8)

    real, turned = [], []
    for sitter in sitters:
        turns = copies[max(yaw for yaw in copies if yaw <= abs(yaw_of(sitter.camera)))]
        own, *others = examples_of(sitter, load_library(), turns, backdrop, random)
        real.append(own)
        turned += others
    return real, turned


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, library, random = parser.parse_args().data, load_library(), np.random.default_rng(0)
    wild = (data / "wild/sources.tsv").read_text("utf-8")
    fairface = [one for one in sorted(data.glob("fairface/*.jpg")) if int(one.stem) % HELD_OUT]
    congress = [one for one in sorted(data.glob("congress/*.jpg")) if one.stem not in wild]
    people = [one for number, one in enumerate(people_in(data / "london")) if number % 5]

    empty = [cut for one in fairface + congress for cut in faceless(one, one in fairface, random)]
    sitters = [read for one in fairface + congress if (read := read_by_mesh(one, library, random))]
    real, turned = examples(sitters, MESH_COPIES, empty, random)
    # A fit leaves the corners of a smile too far forward in a side view, so those are left out.
    in_london = [
        one
        for person in people
        for mood in ("neutral", "smiling")
        for one in measured(person, library, mood)
        if not (mood == "smiling" and "profile" in one.photo.name)
    ]
    london, more = examples(in_london, LONDON_COPIES, empty, random)
    real += [one for one in london if abs(lm.yaw(one.points)) < 20]
    london, turned = [one for one in london if abs(lm.yaw(one.points)) >= 20], turned + more

    torch.manual_seed(0)
    voter = Voter()
    weights = hf_hub_download(BACKBONE, "model.safetensors")
    voter.load_state_dict(load_file(weights), strict=False)
    faces = np.array([one.points for one in turned[::4] + real[::2]])

    def teach(groups: list[list[Example]], number: int) -> None:
        train(voter, Lessons(groups, SHARES[number], empty), *ROUNDS[number], random)
        ship(Reader(voter, faces), NETWORK.size, list(NETWORK.outputs), NETWORK.file.name)
        vars(NETWORK).pop("_net", None)  # so that the new file is read

    teach([turned, real, london], 0)
    unread = sorted(set(fairface) - {one.photo for one in sitters})
    sitters = [read for one in unread if (read := read_by_network(one, library))]
    sides, more = examples(sitters, NETWORK_COPIES, empty, random)
    teach([turned + more, real, london, sides], 1)


if __name__ == "__main__":
    main()
