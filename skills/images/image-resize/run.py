"""Scale an image, or crop it to fill a size, into a new file."""

import io
import json
import math
import sys
from pathlib import Path

from PIL import Image, ImageOps

LONGEST_SIDE = 10_000


def fail(code, message):
    print(json.dumps({"error": {"code": code, "message": message}}))
    sys.exit(1)


def load(path):
    try:
        with Image.open(path) as image:
            if image.format != "MPO" and getattr(image, "is_animated", False):  # MPO: a phone's still photo
                fail("UNSUPPORTED", f"{path} is animated, and resizing would keep only one frame.")
            upright = ImageOps.exif_transpose(image)
    except (OSError, Image.DecompressionBombError) as error:
        fail("UNREADABLE", f"{path} cannot be opened as an image ({error}). Check its path and format.")
    if upright.mode == "P":  # a palette cannot be blended
        return upright.convert("RGBA" if upright.has_transparency_data else "RGB")
    return upright


def fitted_size(image, width, height):
    scale = min((width or math.inf) / image.width, (height or math.inf) / image.height)
    return [max(1, round(side * scale)) for side in image.size]


def save(image, target):
    content = io.BytesIO()
    try:
        kind = Image.registered_extensions()[target.suffix.lower()]
        image.save(content, kind, quality=90, icc_profile=image.info.get("icc_profile"))
    except KeyError, OSError, ValueError:
        fail("UNSUPPORTED", f"This image cannot be saved as {target.name}. Give an output that ends in .png.")
    try:
        with target.open("xb") as stream:
            stream.write(content.getvalue())
    except FileExistsError:
        fail("EXISTS", f"{target} exists. Give another output.")


def resize(path, width=None, height=None, crop=False, output=None):
    if not ((width and height) if crop else (width or height)):
        fail("BAD_SIZE", "Give a width or a height; to crop, give both.")
    source, image = Path(path), load(path)
    width, height = (width, height) if crop else fitted_size(image, width, height)
    if max(width, height) > LONGEST_SIDE:
        fail("BAD_SIZE", f"The result would be {width}x{height}; a side may have {LONGEST_SIDE} pixels.")
    target = Path(output) if output else source.with_stem(f"{source.stem}-{width}x{height}")
    save(ImageOps.fit(image, (width, height), Image.Resampling.LANCZOS), target)
    return {"output": str(target), "width": width, "height": height}


if __name__ == "__main__":
    print(json.dumps(resize(**json.load(sys.stdin.buffer))))
