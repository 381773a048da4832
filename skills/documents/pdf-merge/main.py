"""合并 PDF，并按页码挑选页面。"""

import io
from pathlib import Path

import pypdfium2 as pdfium


class SkillError(Exception):
    def __init__(self, code, message):
        super().__init__(message)
        self.code = code


def execute(paths, output, pages=()):
    joined = pdfium.PdfDocument.new()
    for path in paths:
        try:
            joined.import_pages(pdfium.PdfDocument(path))
        except (OSError, pdfium.PdfiumError) as error:
            raise SkillError("UNREADABLE", f"打不开 {path}：请检查路径，有密码的先解锁。") from error
    if any(not 1 <= number <= len(joined) for number in pages):
        raise SkillError("NO_SUCH_PAGE", f"页码应在 1 到 {len(joined)} 之间。")
    chosen = pdfium.PdfDocument.new()
    chosen.import_pages(joined, [number - 1 for number in pages] or None)
    content = io.BytesIO()
    chosen.save(content)
    try:
        with Path(output).open("xb") as stream:
            stream.write(content.getvalue())
    except FileExistsError:
        raise SkillError("EXISTS", f"{output} 已存在，请换一个文件名。") from None
    return {"output": output, "pages": len(chosen)}
