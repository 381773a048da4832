"""降低画质，把图片另存为更小的文件。"""

import io
from pathlib import Path

from PIL import Image, ImageOps

FORMATS = {".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}
LOWEST_QUALITY = 10


class SkillError(Exception):
    def __init__(self, code, message):
        super().__init__(message)
        self.code = code


def load(path):
    try:
        with Image.open(path) as image:
            if image.format != "MPO" and getattr(image, "is_animated", False):  # 手机照片常是多帧的 MPO
                raise SkillError("UNSUPPORTED", f"{path} 是动图，压缩后只会剩下一帧。")
            upright = ImageOps.exif_transpose(image).convert("RGBA")
            if image.mode in ("CMYK", "L", "LA"):  # 这些色彩配置不适用于 RGB
                upright.info.pop("icc_profile", None)
    except (OSError, Image.DecompressionBombError) as error:
        raise SkillError("UNREADABLE", f"打不开图片 {path}（{error}），请检查路径和格式。") from error
    return upright.convert("RGB") if upright.getchannel("A").getextrema()[0] == 255 else upright


def encode_within(image, kind, quality, limit):
    for level in [*range(quality, LOWEST_QUALITY, -5), LOWEST_QUALITY]:
        content = io.BytesIO()
        image.save(content, kind, quality=level, icc_profile=image.info.get("icc_profile"))
        if content.tell() <= limit:
            return content.getvalue(), level
    raise SkillError("TOO_LARGE", f"最低画质下仍有 {content.tell()} 字节，请先用 image-resize 缩小尺寸。")


def execute(path, quality=75, max_kb=None, output=None):
    source, image = Path(path), load(path)
    suffix = ".webp" if image.mode == "RGBA" else ".jpg"
    target = Path(output) if output else source.with_name(f"{source.stem}-compressed{suffix}")
    kind = FORMATS.get(target.suffix.lower())
    if kind is None or (kind == "JPEG" and image.mode == "RGBA"):
        raise SkillError("UNSUPPORTED", f"{target} 应以 .jpg 或 .webp 结尾；带透明背景的图片只能用 .webp。")
    before = source.stat().st_size
    # 1 KB 按 1000 字节算，这样不论网站怎么算都不会超限
    content, level = encode_within(image, kind, quality, min(before, max_kb * 1000) if max_kb else before)
    try:
        with target.open("xb") as stream:
            stream.write(content)
    except FileExistsError:
        raise SkillError("EXISTS", f"{target} 已存在，请用 output 指定别的文件名。") from None
    return {"output": str(target), "bytes_before": before, "bytes_after": len(content), "quality": level}
