import numpy as np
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
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    # With the names of its red and blue primaries swapped, it describes a BGR picture.
    swapped = profile.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    Image.merge("RGB", picture.split()[::-1]).save(tmp_path / "a.png", icc_profile=swapped)
    assert off_by(tmp_path / "a.png", picture) < 1


def test_a_photo_past_the_limit_is_refused(tmp_path):
    Image.new("1", (16000, 16000)).save(tmp_path / "a.png")
    with pytest.raises(InputError, match="larger than 250 megapixels"):
        read_photo(tmp_path / "a.png")


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_a_very_long_photo_is_reduced(picture, tmp_path, name):
    picture.resize((16000, 200)).save(tmp_path / name)
    assert off_by(tmp_path / name, picture.resize((8000, 100))) < 3.5


def test_the_focal_length_comes_from_exif(picture, tmp_path):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = 50
    picture.resize((360, 240)).save(tmp_path / "a.jpg", exif=exif)
    assert read_photo(tmp_path / "a.jpg").focal == pytest.approx(500)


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
