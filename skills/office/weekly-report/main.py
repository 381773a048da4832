"""把条目和表格排成 Markdown 周报。"""

import re

CHINESE_HEADINGS = ("本周完成", "数据", "问题与风险", "下周计划")
ENGLISH_HEADINGS = ("Done this week", "Figures", "Problems and risks", "Next week")


class EmptyReportError(Exception):
    code = "EMPTY"


def plain(value):
    """压成一行并转义，免得内容被当成表格线、链接或 HTML。"""
    return re.sub(r"([\\|<\[*`])", r"\\\1", " ".join(str(value).split()))


def bullets(items):
    return "\n".join(f"- {plain(item)}" for item in items if item.strip())


def table(rows):
    width = max(map(len, rows))
    header, *body = ([*map(plain, row), *[""] * (width - len(row))] for row in rows)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * width, *body])


def execute(title="周报", done=(), problems=(), plans=(), tables=()):
    headings = CHINESE_HEADINGS if re.search("[一-鿿]", title) else ENGLISH_HEADINGS
    figures = "\n\n".join(table(each["rows"]) for each in tables)
    bodies = (bullets(done), figures, bullets(problems), bullets(plans))
    sections = [f"## {heading}\n\n{body}" for heading, body in zip(headings, bodies, strict=True) if body]
    if not sections:
        raise EmptyReportError("没有内容可写：done、problems、plans 和 tables 至少要给一项。")
    return {
        "title": " ".join(title.split()),
        "markdown": "\n\n".join([f"# {plain(title)}", *sections]) + "\n",
    }
