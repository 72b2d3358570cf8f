"""Measure how an open jaw and shut eyes mislead the depth regressor. Takes a minute.

    python -m scripts.fit_drift DATA

Anybody may open their mouth, so over many photos the traits should not depend on that. What does
depend on it is the regressor's error, which is written to the shape's statistics.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from face_from_photo.core.shape.evidence.depth_regressor import STRAINS, raw_traits, strains_of
from face_from_photo.core.shape.parsed_face import NARROWEST_GAP
from face_from_photo.core.shape.statistics import load_statistics
from face_from_photo.core.vision import landmarks as lm
from face_from_photo.core.vision.face_mesh import read_face, window_around
from face_from_photo.core.vision.photo import Photo
from face_from_photo.core.vision.sighting import Sighting
from face_from_photo.core.vision.teeth import teeth_shares
from face_from_photo.core.vision.windows import Pyramid

from .parsing.photos import squares
from .tracing.examples import rough_landmarks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    statistics, causes, traits = load_statistics(), [], []
    for square in squares(parser.parse_args().data):
        if square.source != "fairface" or square.held_out:
            continue
        pyramid = Pyramid(pixels := square.pixels())
        if (rough := rough_landmarks(pyramid)) is None:
            continue
        face = read_face(pyramid, window_around(rough))
        gap = lm.lip_gap(face.points) * lm.metres_per_pixel(face.points)
        teeth = teeth_shares(pyramid, face.points) if gap > NARROWEST_GAP else np.zeros(2)
        # Bared teeth and a turn go with the strains, so they get terms that are then dropped.
        turn = np.diff(face.points[lm.EYE_CORNERS, 2])[0] * lm.metres_per_pixel(face.points)
        causes.append([*strains_of(face.points, teeth), gap * teeth.sum(), turn**2, 1])
        traits.append(raw_traits(Sighting(Photo(square.name, pixels), face), statistics))
    drift = np.linalg.lstsq(np.array(causes), np.array(traits), rcond=None)[0][:STRAINS]
    print(f"{len(traits)} photos; drifts of {np.linalg.norm(drift, axis=1).round(2)} deviations")
    replace(statistics, drift=drift).save()


if __name__ == "__main__":
    main()
