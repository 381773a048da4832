"""Loading labelled requests from files, from skills' own folders and from BEIR folders."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from skillsift.catalog.case import Case
from skillsift.catalog.case_files import SUFFIXES, Records, beir_records, is_beir, read_records
from skillsift.catalog.case_records import as_case, field_name, request_in
from skillsift.catalog.case_text import cases_schema, cases_to_jsonl, cases_to_yaml
from skillsift.catalog.discovery import MANIFESTS, Entry, scan
from skillsift.catalog.folders import files_by_name
from skillsift.catalog.reading import read
from skillsift.catalog.skill import Skill
from skillsift.errors import InputError, Problem
from skillsift.files import read_text

__all__ = [
    "CasesError",
    "cases_schema",
    "cases_to_jsonl",
    "cases_to_yaml",
    "load_cases",
    "load_requests",
    "own_cases",
    "salvage_cases",
]

_SHOWN = 20

Check = Callable[[Case], None]  # raises an InputError, which the loader places in its file


class CasesError(InputError):
    """Everything that is wrong with some files of cases, so that one round of edits mends them."""

    def __init__(self, problems: list[Problem]) -> None:
        first, *others = problems
        lines = [first.remedy, *map(str, others[: _SHOWN - 1])]
        if len(problems) > _SHOWN:
            lines.append(f"... and {len(problems) - _SHOWN} more.")
        super().__init__(first.cause, "\n".join(lines), first.file)
        self.problems, self.args = problems, (problems,)


def load_cases(
    path_or_paths: str | Path | Iterable[str | Path],
    skills: Iterable[Skill] | None = None,
    *,
    check: Check | None = None,
) -> list[Case]:
    """The cases in files and folders. Given `skills`, a skill that shares its name is named by its id."""
    paths = [path_or_paths] if isinstance(path_or_paths, str | Path) else path_or_paths
    loader = _Loader(skills or (), check)
    for path in paths:
        loader.add(Path(path).expanduser())
    return loader.finish()


def load_requests(path: Path) -> list[str]:
    """The requests of a cases file, labelled or not; in any other file, each line is one."""
    if path.suffix.lower() not in SUFFIXES:
        return [line.strip() for line in read_text(path).split("\n") if line.strip()]
    records, problems = read_records(path)
    requests = []
    for where, record in records.items():
        try:
            requests.append(request_in(record))
        except InputError as error:
            problems.append(_placed(error, path, where))
    if problems:
        raise CasesError(problems)
    return requests


def own_cases(skills: Iterable[Skill], *, check: Check | None = None) -> list[Case]:
    """The cases that these skills keep in their folders."""
    loader = _Loader(skills, check)
    for folder in loader.by_folder:
        loader.add_skill(folder)
    return loader.finish()


def salvage_cases(path: Path) -> tuple[list[Case], list[Problem]]:
    """Every sound case of a file that is appended to. A line torn by a crash costs that line alone."""
    loader = _Loader(())
    if path.exists():
        loader.add_file(path, "")
    return loader.cases, loader.problems


class _Loader:
    def __init__(self, skills: Iterable[Skill], check: Check | None = None) -> None:
        self.check = check
        self.cases: list[Case] = []
        self.problems: list[Problem] = []
        self.done: set[Path] = set()
        self.by_name: dict[str, list[Skill]] = defaultdict(list)
        self.by_folder: dict[Path, Skill] = {}
        self.learn(skills)

    def learn(self, skills: Iterable[Skill]) -> None:
        for skill in skills:
            self.by_name[skill.name].append(skill)
            if skill.folder:
                self.by_folder[skill.folder.resolve()] = skill

    def finish(self) -> list[Case]:
        if self.problems:
            raise CasesError(self.problems)
        return self.cases

    def add(self, path: Path) -> None:
        try:
            if not path.is_dir():
                self.add_file(path, self.owner_of(path))
            elif is_beir(path):
                self.add_records(beir_records(path), path, "")
            else:
                self.add_folder(path)
        except InputError as error:
            self.problems.append(error.problem)

    def add_folder(self, folder: Path) -> None:
        entries, _ = scan([str(folder)], folder / ".skillsift")  # a folder needs no cache
        manifests = [entry for entry in entries if Path(entry.path).name.lower() in MANIFESTS]
        folders = [Path(entry.path).parent for entry in manifests]
        if not self.by_name and any(map(_case_files, folders)):
            self.learn(_distinct(skill for entry in manifests for skill in read(entry)[0]))
        for own in folders:
            self.add_skill(own)
        catalogues = {Path(entry.path) for entry in set(entries) - set(manifests) if read(entry)[0]}
        files = _case_files(folder) or ([] if manifests else _data_files(folder))
        if not files and not manifests:
            raise InputError("holds no cases", "Add a cases.yaml, or name a file of cases.", folder)
        for path in files:
            if path.resolve() not in catalogues:
                self.add_file(path, self.owner_of(path))

    def add_skill(self, folder: Path) -> None:
        for path in _case_files(folder):
            self.add_file(path, self.name_of(folder), only_if_cases=path.stem.lower() != "cases")

    def add_file(self, path: Path, owner: str, only_if_cases: bool = False) -> None:
        """An evals/ folder also holds fixtures and other tools' files, which `only_if_cases` passes over."""
        if path.resolve() in self.done:
            return
        self.done.add(path.resolve())
        records, problems = read_records(path)
        if only_if_cases and not any(map(_has_request, records.values())):
            problems, records = [problem for problem in problems if problem.cause.startswith("line ")], {}
        self.problems += problems
        if not owner and any(map(_has_trigger, records.values())):
            owner = self.namesake(path)
        self.add_records(records, path, owner)

    def add_records(self, records: Records, path: Path, owner: str) -> None:
        for where, record in records.items():
            try:
                case = as_case(record, owner)
                if self.check:
                    self.check(case)
                self.cases.append(case)
            except InputError as error:
                self.problems.append(_placed(error, path, where))

    def owner_of(self, path: Path) -> str:
        folder = path.parent.resolve()
        folder = folder.parent if folder.name.lower() == "evals" else folder
        return self.name_of(folder)

    def name_of(self, folder: Path) -> str:
        """How a case names the skill of this folder; "" if the folder is no skill's."""
        if skill := self.by_folder.get(folder):
            return skill.id if len(self.by_name[skill.name]) > 1 else skill.name
        files = files_by_name(folder)
        for manifest in (files[name] for name in MANIFESTS if name in files):
            skills, _ = read(Entry("", folder.name, str(manifest), ""))
            return skills[0].name if skills else folder.name
        return ""

    def namesake(self, path: Path) -> str:
        """The skill that a skill-creator file is about: the one it is named after, or the only one."""
        names = [path.stem, path.resolve().parent.name.removesuffix("-workspace")]
        only = list(self.by_name) if len(self.by_name) == 1 else []
        return next((name for name in [*names, *only] if name in self.by_name), "")


def _placed(error: InputError, path: Path, where: str) -> Problem:
    return Problem(str(path), f"{where} {error.problem.cause}", error.problem.remedy)


def _distinct(skills: Iterable[Skill]) -> Iterable[Skill]:
    """Without copies and other versions, for which a router has one skill and so needs no id."""
    kept: dict[str, list[Skill]] = defaultdict(list)
    for skill in skills:
        text = skill.description, skill.body
        if all(
            twin.version == skill.version and (twin.description, twin.body) != text
            for twin in kept[skill.name]
        ):
            kept[skill.name].append(skill)
            yield skill


def _case_files(folder: Path) -> list[Path]:
    files = files_by_name(folder)
    own = [files[f"cases{suffix}"] for suffix in SUFFIXES if f"cases{suffix}" in files]
    return own + (_data_files(files["evals"]) if "evals" in files else [])


def _data_files(folder: Path) -> list[Path]:
    files = sorted(files_by_name(folder).items())
    return [path for name, path in files if name.endswith(SUFFIXES) and name[0] != "." and path.is_file()]


def _has_request(record: object) -> bool:
    return isinstance(record, dict) and "request" in map(field_name, record)


def _has_trigger(record: object) -> bool:
    return isinstance(record, dict) and "should_trigger" in map(field_name, record)
