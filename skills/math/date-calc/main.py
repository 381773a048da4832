"""日期的间隔与推算。"""

import re
from datetime import date, timedelta


class BadDateError(Exception):
    code = "BAD_DATE"


def parse(text):
    parts = re.fullmatch(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)[日号]?", text.replace(" ", ""))
    if not parts:
        raise ValueError(f"看不懂“{text}”")
    return date(*map(int, parts.groups()))


def workdays(first, last):
    if last < first:
        return -workdays(last - timedelta(1), first - timedelta(1))  # 倒着数也是不含起始日、含结束日
    weeks, rest = divmod((last - first).days, 7)
    return 5 * weeks + sum((first.weekday() + step) % 7 < 5 for step in range(1, rest + 1))


def execute(start=None, end=None, days=None):
    if end and days is not None:
        raise BadDateError("end 和 days 只能给一个。")
    try:
        first = parse(start) if start else date.today()
        last = parse(end) if end else first + timedelta(days or 0)
        working = workdays(first, last)
    except (ValueError, OverflowError) as error:
        raise BadDateError(f"日期无效（{error}）。请按年月日的顺序写，如 2026-03-01。") from error
    return {"date": str(last), "weekday": f"{last:%A}", "days": (last - first).days, "workdays": working}
