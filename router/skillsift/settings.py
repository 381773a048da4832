"""Settings: from arguments, SKILLSIFT_* variables, the project's file and the user's, in that order."""

import os
import re
from pathlib import Path
from typing import Any, Self

from platformdirs import user_cache_path, user_config_path
from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, field_validator

from skillsift.errors import InputError, describe, did_you_mean
from skillsift.files import read_data

FILE_NAME = "skillsift.yaml"

_SPELLINGS = (FILE_NAME, "skillsift.yml")  # in any letter case
_PATHS = ("cache", "index", "feedback", "overlay", "calibration", "log")
# A project may be a stranger's clone, so its file cannot send text anywhere or let code run.
_TRUSTED_ONLY = ("cache", "endpoint", "api_key", "llm_endpoint", "llm_api_key", "llm_model", "serve", "run")


class Settings(BaseModel):
    """Everything that can be configured. docs/settings.md describes each field."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    project: Path = Field(default_factory=Path.cwd)
    skills: tuple[str, ...] = ()
    pins: dict[str, str] = {}

    model: str | None = None
    languages: tuple[str, ...] = ()
    keywords_only: bool = False
    endpoint: str | None = None
    api_key: SecretStr | None = None
    threads: int | None = Field(None, ge=1)
    device: str | None = None

    cache: Path = Field(default_factory=lambda: user_cache_path("skillsift"))
    index: Path | None = None
    feedback: Path = Path("feedback.jsonl")
    overlay: Path = Path("skillsift.overlay.yaml")
    calibration: Path = Path("skillsift.calibration.json")
    log: Path | None = None

    llm_endpoint: str | None = None
    llm_api_key: SecretStr | None = None
    llm_model: str | None = None

    serve: dict[str, Any] = {}
    run: dict[str, Any] = {}

    _project_chose_skills: bool = False

    @field_validator("skills", mode="before")
    @classmethod
    def _one_or_many_roots(cls, value: object) -> object:
        return _listed(value)

    @field_validator("languages", mode="before")
    @classmethod
    def _one_or_many_languages(cls, value: object) -> object:
        listed = _listed(value)
        return re.findall(r"[\w-]+", " ".join(listed)) if isinstance(listed, list) else listed

    @classmethod
    def load(cls, folder: str | Path | None = None, **options: Any) -> Self:
        """The settings in force in `folder` (by default the working one). Options of None are not set."""
        start = Path(folder or Path.cwd()).resolve()
        local = next(filter(None, map(settings_file, (start, *start.parents))), start / FILE_NAME)
        own, project = user_file(), local.parent
        variables = {
            name: value for name in cls.model_fields if (value := os.environ.get(f"SKILLSIFT_{name.upper()}"))
        }
        personal, shared = cls.layer(_read(own), own.parent, own), {}
        if local.resolve() != own.resolve():
            beside = {name: cls.model_fields[name].default for name in ("feedback", "overlay", "calibration")}
            defaults = {name: path for name, path in beside.items() if name not in personal}
            shared = _confined(cls.layer(defaults | _read(local), project, local), local)
        flags = cls.layer(variables, start, "SKILLSIFT_* variables") | cls.layer(options, start, "")
        settings = cls(**personal | shared | flags | {"project": project})
        settings._project_chose_skills = "skills" in shared and "skills" not in flags
        return settings

    @property
    def skills_are_trusted(self) -> bool:
        """Whether the user named the roots, rather than the project or the defaults."""
        return bool(self.skills) and not self._project_chose_skills

    def changed(self, **options: Any) -> Self:
        return self.model_copy(update=self.layer(options, Path.cwd(), ""))

    def section[T: BaseModel](self, name: str, shape: type[T]) -> T:
        """The `serve` or `run` section, checked against the model of the layer that owns it."""
        try:
            return shape.model_validate(getattr(self, name))
        except ValidationError as error:
            remedy = f"Correct the '{name}' section; docs/settings.md lists its fields."
            raise InputError(describe(error), remedy, user_file()) from None

    @classmethod
    def layer(cls, given: dict[str, Any], base: Path, origin: object) -> dict[str, Any]:
        """One layer of settings, validated, with its paths made absolute."""
        given = {name: value for name, value in given.items() if value is not None}
        for name in given.keys() - cls.model_fields.keys():
            remedy = did_you_mean(name, cls.model_fields) or "See docs/settings.md."
            raise InputError(f"'{name}' is not a setting", remedy, origin)
        try:
            layer = cls.model_validate(given)
        except ValidationError as error:
            raise InputError(describe(error), "See docs/settings.md.", origin) from None
        values = {name: getattr(layer, name) for name in given}
        for name in values.keys() & _PATHS:
            values[name] = base / values[name].expanduser()
        if "model" in values and (folder := base / Path(values["model"]).expanduser()).is_dir():
            values["model"] = str(folder)
        if "skills" in values:
            values["skills"] = tuple(
                root if is_remote(root) else str(base / Path(root).expanduser()) for root in values["skills"]
            )
        return values


def user_file() -> Path:
    """The user's own settings file, which is trusted."""
    if named := os.environ.get("SKILLSIFT_CONFIG"):
        return Path(named).expanduser().absolute()
    folder = user_config_path("skillsift")
    return settings_file(folder) or folder / FILE_NAME


def settings_file(folder: Path) -> Path | None:
    """The folder's settings file, however its name is spelled."""
    try:
        names = os.listdir(folder)  # noqa: PTH208 (a Path for each item is slow in a large folder)
    except OSError:  # a folder that cannot be listed may still be entered
        names = list(_SPELLINGS)
    files = [folder / name for name in sorted(names) if name.lower() in _SPELLINGS]
    found = list(filter(os.path.isfile, files))
    if len(found) > 1:
        raise InputError(f"has both {found[0].name} and {found[1].name}", "Keep one of them.", folder)
    return found[0] if found else None


def is_remote(root: str) -> bool:
    return "://" in root or root.startswith("git@")


def _listed(value: object) -> object:
    if isinstance(value, str | Path):
        text = str(value)
        return [text] if is_remote(text) else [part for part in text.split(os.pathsep) if part]
    return [str(item) for item in value] if isinstance(value, list | tuple) else value


def _read(path: Path) -> dict[str, Any]:
    data = (read_data(path) if path.is_file() else None) or {}
    if not isinstance(data, dict):
        raise InputError("is not a mapping of settings", "Write one 'name: value' on each line.", path)
    return {str(name).lower().replace("-", "_"): value for name, value in data.items()}


def _confined(values: dict[str, Any], file: Path) -> dict[str, Any]:
    """A project's settings, refused where they reach beyond the project."""
    remedy = f"Set it with a flag, a SKILLSIFT_* variable or in {user_file()}."
    for name in sorted(values.keys() & _TRUSTED_ONLY):
        raise InputError(f"a project's file may not set '{name}'", remedy, file)
    places = [(name, str(values[name])) for name in values.keys() & {*_PATHS, "model"}]
    for name, place in places + [("skills", root) for root in values.get("skills", ())]:
        if is_remote(place) or not (file.parent / place).resolve().is_relative_to(file.parent):
            raise InputError(f"'{name}' points outside the project, to {place}", remedy, file)
    return values
