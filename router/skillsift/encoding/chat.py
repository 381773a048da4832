"""The user's chat model, behind an OpenAI-compatible endpoint."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from skillsift.encoding.http import below, post_json
from skillsift.errors import InputError, ModelError
from skillsift.settings import Settings, user_file

Message = dict[str, Any]


@dataclass(frozen=True)
class Chat:
    """`endpoint` is the base address, such as http://localhost:11434/v1."""

    endpoint: str
    model: str
    api_key: str | None = field(default=None, repr=False)

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        if not (settings.llm_endpoint and settings.llm_model):
            remedy = f"Set SKILLSIFT_LLM_ENDPOINT and SKILLSIFT_LLM_MODEL, or the same in {user_file()}."
            raise InputError("no chat model is set up", remedy)
        key = settings.llm_api_key
        return cls(settings.llm_endpoint, settings.llm_model, key.get_secret_value() if key else None)

    def __call__(self, messages: Sequence[Message], tools: Sequence[dict[str, Any]] = ()) -> Message:
        """The assistant's message: its `content`, and any `tool_calls`."""
        payload = {"model": self.model, "messages": list(messages)} | (
            {"tools": list(tools)} if tools else {}
        )
        match post_json(below(self.endpoint, "/chat/completions"), payload, self.api_key):
            case {"choices": [{"message": dict(message)}, *_]}:
                return message
        raise ModelError("the chat endpoint's answer holds no message", "Check that it is OpenAI-compatible.")

    def ask(self, prompt: str) -> str:
        """The text of the answer to one user message."""
        return str(self([{"role": "user", "content": prompt}]).get("content") or "")
