"""What the operator allows: the `run` section of their settings, and who is calling."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated

from platformdirs import user_data_path
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr

from skillsift.catalog.skill import Skill
from skillsift.execution.approvals import Approval
from skillsift.execution.environments import requirements
from skillsift.execution.result import CallError, to_json
from skillsift.routing.access import Access
from skillsift.settings import user_file


def _full_path(path: Path) -> Path:
    if not path.expanduser().is_absolute():
        raise ValueError(f"write the full path of a folder, not '{path}', which any project could claim")
    return path.expanduser().resolve()


_Folder = Annotated[Path, AfterValidator(_full_path)]


class Policy(BaseModel):
    """docs/running.md describes each field."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    grants: dict[_Folder, tuple[str, ...]] = {}
    timeout: float = Field(60, gt=0)
    calls_per_task: int = Field(3, ge=1)
    max_output: int = Field(10_000_000, ge=1)
    max_result: int = Field(10_000, ge=2000)
    data: _Folder = Field(default_factory=lambda: user_data_path("skillsift"))
    database: SecretStr | None = None


@dataclass(frozen=True)
class Caller:
    """On whose behalf a skill is called. The application fills this in, never the model."""

    name: str | None = None  # None is anonymous
    access: Access | None = None
    task: str | None = None  # calls with the same task share a limit
    ask: Callable[[Approval], bool] | None = None  # puts a `confirm` call to the user
    folder: Path | None = None  # the working folder, by default this process's


def needs(skill: Skill) -> list[str]:
    """What must be granted before the skill runs. Instructions alone need nothing."""
    if not (skill.entry or skill.function):
        return []
    install = ["install"] if requirements(skill) else []
    return [*skill.permissions, *(f"env:{name}" for name in skill.env), *install]


def check_permitted(
    skill: Skill, caller: Caller, policy: Policy, by_name: Mapping[str, Iterable[str]]
) -> None:
    if skill.requires_auth and not caller.name:
        raise CallError("auth_required", f"{skill.name!r} needs a known caller", "Ask the user to sign in.")
    if not (needed := needs(skill)):
        return
    folder = skill.folder.resolve() if skill.folder else None
    granted = [grant for key in ("*", skill.name, skill.id) for grant in by_name.get(key, ())]
    for above, grants in policy.grants.items():
        granted += grants if folder and folder.is_relative_to(above) else ()
    missing = [
        need for need in needed if not any(need == grant or fnmatchcase(need, grant) for grant in granted)
    ]
    if missing:
        line = f"{to_json(str(folder))}: {to_json(needed)}"
        how = (
            f"with --grant, or under run.grants in {user_file()}: {line}" if folder else "in Runner(grants=)."
        )
        cause = f"{skill.name!r} needs {', '.join(missing)}, which the operator has not granted"
        raise CallError("permission_denied", cause, f"Tell the user, who can grant it {how}")
