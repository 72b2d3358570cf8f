import subprocess
import sys

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageCms

from face_from_photo.core.errors import InputError
from face_from_photo.core.vision.photo import read_photo

# What a camera stores so that each EXIF orientation shows the picture upright.
STORED = {
    1: None, 2: "FLIP_LEFT_RIGHT", 3: "ROTATE_180", 4: "FLIP_TOP_BOTTOM",
    5: "TRANSPOSE", 6: "ROTATE_90", 7: "TRANSVERSE", 8: "ROTATE_270",
}  # fmt: skip


@pytest.fixture(scope="module")
def picture(astronaut):
    with Image.open(astronaut) as image:
        return image.convert("RGB").crop((150, 40, 310, 240))


def off_by(path, expected):
    return abs(read_photo(path).pixels.astype(int) - np.asarray(expected.convert("RGB"))).mean()


@pytest.mark.parametrize("orientation", STORED)
def test_every_orientation_is_read_upright(picture, tmp_path, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    turn = STORED[orientation]
    (picture.transpose(Image.Transpose[turn]) if turn else picture).save(
        tmp_path / "a.png", exif=exif
    )
    assert off_by(tmp_path / "a.png", picture) == 0


@pytest.mark.parametrize(
    ("kind", "mode"),
    [
        ("JPEG", "RGB"),
        ("JPEG", "CMYK"),
        ("PNG", "RGBA"),
        ("PNG", "P"),
        ("WEBP", "RGB"),
        ("TIFF", "RGB"),
        ("BMP", "RGB"),
        ("AVIF", "RGB"),
    ],
)
def test_formats_give_the_same_pixels_under_any_name(picture, tmp_path, kind, mode):
    path = tmp_path / "顔 é.JPG"
    (picture.quantize() if mode == "P" else picture.convert(mode)).save(path, kind, quality=95)
    assert off_by(path, picture) < 3.5


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.pgm"])
def test_sixteen_bits_are_scaled(picture, tmp_path, name):
    grey = picture.convert("L")
    Image.fromarray(np.asarray(grey).astype(np.uint16) * 257).save(tmp_path / name)
    assert off_by(tmp_path / name, grey) == 0


def test_a_profile_is_applied(picture, tmp_path):
    Image.merge("RGB", picture.split()[::-1]).save(
        tmp_path / "a.png", icc_profile=swapped_profile()
    )
    assert off_by(tmp_path / "a.png", picture) < 1


def test_a_photo_past_the_limit_is_refused(tmp_path):
    Image.new("1", (16000, 16000)).save(tmp_path / "a.png")
    with pytest.raises(InputError, match="larger than 250 megapixels"):
        read_photo(tmp_path / "a.png")


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_a_very_long_photo_is_reduced(picture, tmp_path, name):
    picture.resize((16000, 200)).save(tmp_path / name)
    assert off_by(tmp_path / name, picture.resize((8000, 100))) < 3.5


def swapped_profile():
    """With the names of its red and blue primaries swapped, sRGB describes a BGR picture."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return profile.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")


def grey_profile():
    profile = swapped_profile()
    return (profile[:16] + b"GRAY" + profile[20:]).replace(b"gTRC", b"kTRC")


@pytest.mark.parametrize(
    ("mode", "profile"),
    [
        *(("RGB", swapped_profile()[:kept]) for kept in (1, 100, 200, 400)),
        ("RGB", b"not a profile" * 40),
        ("RGB", swapped_profile().replace(b"rXYZ", b"none")),
        ("RGB", swapped_profile().replace(b"RGB ", b"Lab ", 1)),
        ("RGB", grey_profile()),
        ("CMYK", swapped_profile()),
    ],
    ids=lambda value: value if isinstance(value, str) else len(value),
)
def test_an_unusable_profile_counts_as_none(picture, tmp_path, mode, profile):
    picture.convert(mode).save(tmp_path / "with.jpg", icc_profile=profile)
    picture.convert(mode).save(tmp_path / "without.jpg", icc_profile=None)
    assert off_by(tmp_path / "with.jpg", Image.open(tmp_path / "without.jpg")) == 0


def test_no_damage_to_its_profile_stops_a_photo(picture, tmp_path):
    random, whole = np.random.default_rng(0), np.frombuffer(swapped_profile(), np.uint8)
    for _ in range(200):
        damaged = whole.copy()
        damaged[random.integers(len(whole), size=6)] = random.integers(256, size=6)
        picture.resize((8, 10)).save(tmp_path / "a.jpg", icc_profile=damaged.tobytes())
        assert read_photo(tmp_path / "a.jpg").pixels.shape == (10, 8, 3)


def phone_exif(**changes):
    """What a phone writes for its main camera, with some tags changed, or removed by None."""
    tags = {
        "Software": "17.1", "DateTime": "2024:05:01 10:00:00", "Orientation": 1,
        "DateTimeOriginal": "2024:05:01 10:00:00", "FocalLengthIn35mmFilm": 26,
        "ExifImageWidth": 4032, "ExifImageHeight": 3024, "DigitalZoomRatio": 1.0,
    } | changes  # fmt: skip
    exif = Image.Exif()
    for name, value in tags.items():
        is_general = name in ("Software", "DateTime", "Orientation")
        if value is not None:
            (exif if is_general else exif.get_ifd(ExifTags.IFD.Exif))[ExifTags.Base[name]] = value
    return exif


def recorded(width, height):
    return {"ExifImageWidth": width, "ExifImageHeight": height}


def focal_of(folder, size, tags):
    Image.new("L", size).save(folder / "a.jpg", exif=phone_exif(**tags))
    return read_photo(folder / "a.jpg").focal


WHOLE_FRAMES = {
    "as taken": ((4032, 3024), {}, 3028.7),
    "turned by its tag": ((4032, 3024), {"Orientation": 6}, 3028.7),
    "turned in its pixels": ((3024, 4032), {}, 3028.7),
    "without a zoom or a date": ((4032, 3024), {"DigitalZoomRatio": 0.0, "DateTime": None}, 3028.7),
    "a front camera": ((3088, 2316), recorded(3088, 2316), 2319.6),
    "three by two": ((360, 240), recorded(360, 240), 260),
    "reduced on reading": ((9000, 6000), recorded(9000, 6000), 3250),
}
DOUBTFUL_FRAMES = {
    "a crop": ((1000, 1200), {}),
    "a crop or a smaller copy, of the frame's shape": ((2016, 1512), {}),
    "no recorded size": ((4032, 3024), recorded(None, None)),
    "a square, recorded anew": ((3024, 3024), recorded(3024, 3024)),
    "the frame's shape, recorded anew": ((2811, 2108), recorded(2811, 2108)),
    "by an editor": ((1600, 1200), recorded(1600, 1200) | {"Software": "Adobe Photoshop 25.0"}),
    "saved later": ((1600, 1200), recorded(1600, 1200) | {"DateTime": "2024:06:01 09:00:00"}),
    "digital zoom": ((4032, 3024), {"DigitalZoomRatio": 2.0}),
    "an impossible lens": ((4032, 3024), {"FocalLengthIn35mmFilm": 1}),
    "a lens that stands for none": ((4032, 3024), {"FocalLengthIn35mmFilm": 65535}),
    "an unknown lens": ((4032, 3024), {"FocalLengthIn35mmFilm": 0}),
}


@pytest.mark.parametrize("case", WHOLE_FRAMES)
def test_a_whole_frame_has_its_focal_length(tmp_path, case):
    size, tags, focal = WHOLE_FRAMES[case]
    assert focal_of(tmp_path, size, tags) == pytest.approx(focal, abs=0.1)


@pytest.mark.parametrize("case", DOUBTFUL_FRAMES)
def test_what_may_be_a_crop_has_no_focal_length(tmp_path, case):
    assert focal_of(tmp_path, *DOUBTFUL_FRAMES[case]) is None


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp"])
def test_no_damage_to_its_exif_stops_a_photo(tmp_path, name):
    random, header = np.random.default_rng(0), len(b"Exif\0\0")
    whole = np.frombuffer(phone_exif(Orientation=6).tobytes(), np.uint8)
    for trial in range(100):
        damaged = whole.copy()
        damaged[random.integers(header, len(whole), size=3)] = random.integers(256, size=3)
        kept = random.integers(header + 1, len(whole)) if trial % 2 else len(whole)
        Image.new("RGB", (8, 12), "white").save(tmp_path / name, exif=damaged[:kept].tobytes())
        assert read_photo(tmp_path / name).pixels.sum() == 8 * 12 * 3 * 255


@pytest.mark.parametrize("name", ["a.tif", "a.png", "a.webp", "a.avif"])
def test_other_formats_keep_their_focal_length(tmp_path, name):
    exif = phone_exif(Orientation=6, **recorded(360, 240))
    Image.new("RGB", (360, 240)).save(tmp_path / name, exif=exif.tobytes())
    photo = read_photo(tmp_path / name)
    assert photo.pixels.shape == (360, 240, 3)
    assert photo.focal == pytest.approx(260)


def save_heic(image, path, exif):
    """Without registering the decoder with Pillow, which is the product's job."""
    pillow_heif.from_pillow(image).save(path, quality=90, exif=exif.tobytes())


@pytest.mark.parametrize("orientation", [1, 2, 6, 8])
def test_a_heic_is_read_upright_with_its_focal_length(picture, tmp_path, orientation):
    upright, turn = picture.crop((8, 4, 152, 196)), STORED[orientation]
    stored = upright.transpose(Image.Transpose[turn]) if turn else upright
    path = tmp_path / "a.heic"
    save_heic(stored, path, phone_exif(Orientation=orientation, **recorded(*stored.size)))
    assert b"hvcC" in path.read_bytes()
    assert off_by(path, upright) < 3
    assert read_photo(path).focal == pytest.approx(144.2, abs=0.1)


def test_the_heic_decoder_has_the_fix_for_cve_2026_84383():
    assert tuple(map(int, pillow_heif.libheif_version().split("."))) >= (1, 23, 4)


WITHOUT_HEIC = """
import sys
from pathlib import Path
sys.modules[sys.argv[1]] = None  # importing it then fails
from face_from_photo.core.vision.photo import is_image, read_photo
print(read_photo(Path("a.jpg")).pixels.shape, is_image(Path("a.heic")))
read_photo(Path("a.heic"))
"""


@pytest.mark.parametrize("broken", ["pillow_heif", "_pillow_heif"])
def test_a_broken_heic_decoder_stops_only_heics(picture, tmp_path, broken):
    picture.save(tmp_path / "a.jpg")
    save_heic(picture, tmp_path / "a.heic", Image.Exif())
    command = [sys.executable, "-c", WITHOUT_HEIC, broken]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert run.stdout == "(200, 160, 3) True\n"
    assert "InputError: a.heic: the HEIC decoder, pillow-heif, does not load" in run.stderr


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_damaged_files_are_read_or_refused_in_one_line(picture, tmp_path, kind):
    path, random, refusals = tmp_path / "damaged", np.random.default_rng(0), []
    picture.save(path, kind)
    whole = np.fromfile(path, np.uint8)
    for trial in range(30):
        damaged = whole[: random.integers(len(whole))] if trial % 2 else whole.copy()
        damaged[random.integers(min(len(damaged), 300), size=3)] = random.integers(256, size=3)
        damaged.tofile(path)
        try:
            assert read_photo(path).pixels.shape[2] == 3
        except InputError as error:
            refusals.append(str(error))
    assert len(refusals) >= 15
    assert all(line.startswith(str(path)) and "\n" not in line for line in refusals)
