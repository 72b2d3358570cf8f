"""Run in an environment of its own: what the mediapipe package finds in FOLDER/pictures.npy."""

import json
import sys
from pathlib import Path

import numpy as np
from mediapipe import solutions


def landmarks(picture, refined):
    with solutions.face_mesh.FaceMesh(static_image_mode=True, refine_landmarks=refined) as mesh:
        points = mesh.process(picture).multi_face_landmarks[0].landmark
    return [(point.x * picture.shape[1], point.y * picture.shape[0]) for point in points]


def answer(picture):
    with solutions.selfie_segmentation.SelfieSegmentation(model_selection=0) as segmentation:
        person = (segmentation.process(picture).segmentation_mask[::4, ::4] > 0.5).tolist()
    return {
        "mesh": landmarks(picture, False),
        "irises": landmarks(picture, True)[468:],
        "person": person,
    }


folder = Path(sys.argv[1])
(folder / "answers.json").write_text(
    json.dumps([answer(one) for one in np.load(folder / "pictures.npy")])
)
