"""The bodies of requests and answers, as the OpenAPI document states them."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from skillsift.catalog.skill import Status, Tier
from skillsift.routing.access import Access
from skillsift.routing.evidence import Evidence
from skillsift.routing.rendering import Api
from skillsift.routing.router import MAX_K
from skillsift.routing.selection import Outcome
from skillsift.serving.refusal import Kind

MAX_BATCH = 256

Names = Annotated[list[Annotated[str, Field(max_length=500)]], Field(max_length=256)]
History = Annotated[
    list[str], Field(max_length=1000, description="The user's earlier requests, oldest first.")
]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)


class Routing(_Body):
    k: int = Field(5, ge=1, le=MAX_K)
    """The most skills to pick."""
    abstain: bool = True
    """If false, give the full top k even where nothing fits."""
    allow: Names | None = None
    """Pick only among these skills; patterns such as `pdf-*` work."""
    categories: Names | None = None
    """Pick only within these categories."""
    enable: Names = []
    """Manual skills that may be picked."""
    explain: bool = False
    """Add each match's evidence, and the best candidates that were passed over."""
    prompt: bool = False
    """Add the block for a system prompt."""
    instructions: bool = False
    """Add that block, with each skill's instructions."""
    budget: int | None = Field(None, ge=0, le=10_000_000)
    """The most tokens for that block."""
    tools: Api | None = None
    """Add tool definitions in this format."""

    @field_validator("k", "budget", mode="before")
    @classmethod
    def _whole(cls, value: object) -> object:
        """To JSON Schema, and to languages with one kind of number, 3.0 is an integer."""
        return int(value) if isinstance(value, float) and value.is_integer() else value

    @property
    def access(self) -> Access:
        return Access(self.allow, self.enable, self.categories, beta=True)


class RouteBody(Routing):
    request: str = Field(examples=["merge these PDFs"])
    history: History = []


class BatchBody(Routing):
    requests: list[str] = Field(max_length=MAX_BATCH)


class FeedbackBody(_Body):
    """With neither `expect` nor `reject`, it says that the request needs no skill."""

    request: str = Field(min_length=1, max_length=10_000)
    expect: Names = []
    reject: Names = []
    history: History = []


class RunBody(_Body):
    name: str = Field(max_length=500)
    arguments: dict[str, Any] = {}
    task: str | None = Field(None, max_length=200)
    """Calls with the same task share a limit."""
    dry_run: bool = False


class Match(BaseModel):
    name: str
    score: float
    id: str
    description: str
    evidence: Evidence | None = None


class Category(BaseModel):
    name: str
    confidence: float


class Selection(BaseModel):
    outcome: Outcome
    matches: list[Match]
    always: list[str]
    category: Category | None
    confidence: float
    threshold: float
    reason: str
    passed_over: list[Match] = []
    prompt: str = ""
    tokens: int = 0
    tokens_saved: int = 0
    tools: list[dict[str, Any]] = []


class Selections(BaseModel):
    selections: list[Selection]


class Summary(BaseModel):
    """Of a skill. Paths on the server, and fields that name other skills, are left out."""

    model_config = ConfigDict(from_attributes=True)

    name: str
    id: str
    description: str
    category: str
    tags: list[str]
    tier: Tier
    status: Status
    version: str


class Detail(Summary):
    when_to_use: str
    body: str
    input_schema: dict[str, Any] | None


class Listing(BaseModel):
    skills: list[Summary]
    total: int


class Envelope(BaseModel):
    """What came of a call. A call that fails is still answered with 200."""

    model_config = ConfigDict(extra="allow")

    status: Literal["ok", "error"]
    result: Any = None
    error_type: str = ""
    message: str = ""


class Page(BaseModel):
    text: str
    next_offset: int | None
    characters: int


class Ok(BaseModel):
    status: Literal["ok"] = "ok"


class Refused(BaseModel):
    status: Literal["error"]
    error_type: Kind
    message: str
