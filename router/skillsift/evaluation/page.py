"""A report as one HTML page that needs no other file, no script and no network."""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import TYPE_CHECKING

from jinja2 import Environment, StrictUndefined

from skillsift.evaluation import summaries
from skillsift.evaluation.measures import MEASURES
from skillsift.evaluation.tables import one_line

if TYPE_CHECKING:
    from skillsift.evaluation.diff import Diff
    from skillsift.evaluation.report import Report


def page(report: Report, diff: Diff | None, breaches: Sequence[str], others: Mapping[str, Report]) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["one_line"] = one_line
    template = environment.from_string(files(__package__).joinpath("page.html").read_text(encoding="utf-8"))
    plots = report.plots
    drawn = [plots.measures(others), plots.confusion(), plots.reliability(), plots.tradeoff()]
    return template.render(
        report=report,
        diff=diff,
        breaches=breaches,
        others=others,
        plots=[plot for plot in drawn if plot.table.rows],
        measures=MEASURES,
        say=summaries,
    )
