"""Each case as a pytest test. Every pytest run loads this file, so it imports skillsift only when asked."""

from collections import Counter
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from skillsift.catalog.case import Case
    from skillsift.routing.router import Router


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("skillsift")
    cases, skills = (
        "files or folders of cases to test",
        "the skills to route among, in place of the settings'",
    )
    group.addoption("--skillsift", action="store_true", help="test the cases in the skills' own folders")
    group.addoption("--skillsift-cases", action="append", type=Path, default=[], metavar="PATH", help=cases)
    group.addoption("--skillsift-skills", action="append", default=[], metavar="PATH", help=skills)
    manual = "a manual skill that may be picked; patterns such as '*' work"
    group.addoption("--skillsift-enable", action="append", default=[], metavar="NAME", help=manual)
    group.addoption("--skillsift-beta", action="store_true", help="include skills in beta")
    parser.addini("skillsift_cases", f"{cases}, whenever no tests are named", type="paths")


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    report = yield
    if isinstance(collector, pytest.Session) and report.passed:
        config = collector.config
        standing = [] if config.args_source == config.ArgsSource.ARGS else config.getini("skillsift_cases")
        paths, own = config.getoption("skillsift_cases") or standing, config.getoption("skillsift")
        if paths or own:
            sources = [*([paths] if paths else []), *([None] if own else [])]
            report.result.append(
                Cases.from_parent(collector, name="skillsift", nodeid="skillsift", sources=sources)
            )
    return report


class Cases(pytest.Collector):
    def __init__(self, *, sources: list[list[Path] | None], **node: Any) -> None:
        super().__init__(**node)
        self.sources = sources

    def collect(self) -> Iterator[pytest.Item]:
        from skillsift import Router, SkillsiftError
        from skillsift.evaluation.harness import gather_cases
        from skillsift.evaluation.labels import Labels
        from skillsift.evaluation.tables import one_line

        try:
            router = Router.load(self.config.getoption("skillsift_skills") or None, progress=False)
            cases = Labels(router.skills).cases(
                [case for paths in self.sources for case in gather_cases(paths, router)]
            )
        except SkillsiftError as error:
            raise self.CollectError(str(error)) from None
        seen: Counter[str] = Counter()
        for case in cases:
            name = one_line(case.id or case.request, 80).replace("::", ":") or "(blank)"
            seen[name] += 1
            numbered = f"{name} ({seen[name]})" if seen[name] > 1 else name
            yield CaseTest.from_parent(self, name=numbered, case=case, router=router)


class CaseTest(pytest.Item):
    def __init__(self, *, case: Case, router: Router, **node: Any) -> None:
        super().__init__(**node)
        self.case, self.router = case, router
        self.extra_keyword_matches.update([case.kind, *case.expect, *case.reject])

    def runtest(self) -> None:
        from skillsift import Access
        from skillsift.evaluation import evaluate, summaries

        option = self.config.getoption
        access = Access(enable=option("skillsift_enable"), beta=option("skillsift_beta"))
        report = evaluate(self.router, [self.case], access=access)
        for decision in report.failures:
            pytest.fail(summaries.explained(report, decision), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
