"""What rendered views add to the gallery of dlib's network, on London's turned probes.

python scripts/benchmarks/recognition_dlib.py DATA
"""

import argparse
from pathlib import Path

from independent import describe

# isort: split
import numpy as np
from recognition import table
from recognition_sets import FaceSet
from scipy.spatial.distance import cdist

from face_from_photo import api
from face_from_photo.core.arrays import Floats, Pixels
from face_from_photo.core.views.plan.presets import CameraPreset
from face_from_photo.core.views.plan.spread import Spread
from face_from_photo.core.vision.crops.locate import locate
from face_from_photo.core.vision.photo import Photo, read_photo
from face_from_photo.core.vision.windows import Pyramid

YAWS = (-80, -60, -40, 40, 60, 80)
VIEWS = api.ViewOptions(
    views=len(YAWS),
    size=224,
    cameras=CameraPreset(yaw=Spread("steps", YAWS)),
    lights="photo",
    expressions="photo",
    background="#d8d8d8",
    engine="raster",
)


def described(pixels: Pixels) -> Floats:
    """dlib's detector misses side views, so every picture gets its box from the product."""
    face = locate(Photo("", pixels), Pyramid(pixels)).placement
    # dlib's box runs from the brows to the chin, so it is smaller than the crop and lower.
    middle, half = face.centre + 0.1j * face.across, 0.38 * abs(face.across)
    x, y = middle.real, middle.imag
    return describe(pixels, (int(x - half), int(y - half), int(x + half), int(y + half)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    london = FaceSet(parser.parse_args().data / "london", None)
    probes = np.array([described(read_photo(path).pixels) for path in london.photos])
    photos = np.array([described(read_photo(path).pixels) for path in london.enrolled.values()])
    views = np.array(
        [
            [described(sample.pixels) for sample in api.render_samples(head, name, VIEWS)]
            for name, head in london.heads().items()
        ]
    )
    to_photo = cdist(probes, photos)
    to_views = cdist(probes, views.reshape(-1, views.shape[-1])).reshape(*to_photo.shape, -1).min(2)
    distances = {
        "The photo": to_photo,
        f"The photo and {len(YAWS)} views: the nearest": np.minimum(to_photo, to_views),
        "The photo's distance plus the nearest view's": to_photo + to_views,
    }
    kinds = [np.array([w in path.name for path in london.photos]) for w in ("quarter", "profile")]
    rows = [
        [name, *(f"{london.rates(-found, which)[0]:.1f}" for which in kinds)]
        for name, found in distances.items()
    ]
    table(["dlib's gallery", "Three-quarter", "Side"], rows)


if __name__ == "__main__":
    main()
