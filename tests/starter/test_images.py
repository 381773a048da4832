import random
from pathlib import Path

import pytest
from PIL import ExifTags, Image

BOTH = pytest.mark.parametrize(("skill", "size"), [("image-resize", {"width": 200}), ("image-compress", {})])


@pytest.fixture
def photo(tmp_path):
    image = Image.frombytes("RGB", (300, 200), random.Random(0).randbytes(300 * 200 * 3))
    image.save(tmp_path / "photo.png")
    return image


def opened(result):
    with Image.open(result["output"]) as image:
        return image.copy()


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        ({"height": 400}, (600, 400)),
        ({"width": 60, "height": 60}, (60, 40)),
        ({"width": 60, "height": 60, "crop": True}, (60, 60)),
    ],
)
def test_resizing_never_stretches(call, photo, size, expected):
    assert opened(call("image-resize", path="photo.png", **size)).size == expected


@pytest.mark.parametrize("size", [{}, {"width": 60, "crop": True}, {"height": 10_000}])
def test_a_missing_or_huge_size_is_refused(call, photo, size):
    assert call("image-resize", path="photo.png", **size) == "BAD_SIZE"


def test_compressing_meets_the_limit_and_keeps_the_dimensions(call, photo):
    result = call("image-compress", path="photo.png", max_kb=20)
    assert Path(result["output"]).stat().st_size == result["bytes_after"] <= 20_000
    assert opened(result).size == photo.size
    assert call("image-compress", path="photo.png", max_kb=1) == "TOO_LARGE"


@BOTH
def test_an_existing_file_is_never_replaced(call, photo, skill, size):
    Path("taken.jpg").write_text("mine")
    assert call(skill, path="photo.png", output="taken.jpg", **size) == "EXISTS"
    assert Path("taken.jpg").read_text() == "mine"


@BOTH
def test_transparency_is_kept(call, photo, skill, size):
    photo.putalpha(0)
    photo.save("clear.png")
    assert opened(call(skill, path="clear.png", **size)).getpixel((5, 5))[3] == 0
    assert call(skill, path="clear.png", output="flat.jpg", **size) == "UNSUPPORTED"


@BOTH
def test_a_photo_taken_sideways_comes_out_upright(call, photo, skill, size):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    photo.save("sideways.JPG", exif=exif, quality=95)
    assert opened(call(skill, path="sideways.JPG", **size)).size == (200, 300)


@BOTH
def test_animations_and_other_files_are_refused(call, photo, skill, size):
    photo.save("moving.gif", save_all=True, append_images=[photo.rotate(180)])
    Path("notes.png").write_text("not an image")
    assert call(skill, path="moving.gif", **size) == "UNSUPPORTED"
    assert call(skill, path="notes.png", **size) == "UNREADABLE"
