"""POST to an endpoint that the user set up, retrying what may pass."""

from email.utils import parsedate_to_datetime
from functools import cache
from time import time
from typing import Any

import httpx
from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception,
    stop_after_attempt,
    stop_before_delay,
    wait_random_exponential,
)

from skillsift.errors import ModelError

ATTEMPTS = 5
PATIENCE = 90  # seconds after which no further attempt starts

_back_off = wait_random_exponential(multiplier=1, min=0.25, max=15)


def below(base: str, path: str) -> str:
    """The address of an operation. The base may have a query, or end in that path already."""
    address, mark, query = base.partition("?")
    return address.rstrip("/").removesuffix(path) + path + mark + query


def post_json(url: str, payload: dict[str, Any], api_key: str | None = None) -> dict[str, Any]:
    """The JSON object that the endpoint answers with. Raises ModelError, which never shows the key."""
    key = (api_key or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ModelError("the API key holds characters that no key has", "Copy it again, on one line.")
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    retrying = Retrying(
        retry=retry_if_exception(_may_pass),
        wait=_pause,
        stop=stop_after_attempt(ATTEMPTS) | stop_before_delay(PATIENCE),
        reraise=True,
    )
    try:
        answer = retrying(
            lambda: _client().post(url, json=payload, headers=headers).raise_for_status()
        ).json()
    except httpx.HTTPStatusError as error:
        said = error.response.text.replace(key, "***") if key else error.response.text
        cause = f"answered {error.response.status_code}: {' '.join(said.split())[:300]}"
        raise ModelError(cause, "Check the address, the model's name and the key.", _shown(url)) from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = f"could not be reached ({type(error).__name__}: {error})"
        raise ModelError(cause, "Check the address, and that the server is running.", _shown(url)) from None
    except ValueError:
        answer = None
    if not isinstance(answer, dict):
        raise ModelError("did not answer with a JSON object", "Check the address.", _shown(url))
    return answer


@cache
def _client() -> httpx.Client:
    return httpx.Client(timeout=httpx.Timeout(120, connect=10))


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.status_code in (408, 429) or error.response.is_server_error
    # A refused connection is a wrong address or a stopped server: say so at once.
    return isinstance(error, httpx.TimeoutException | httpx.ReadError | httpx.RemoteProtocolError)


def _pause(state: RetryCallState) -> float:
    """As long as Retry-After asks, in seconds or as a date; else a growing pause."""
    error = state.outcome.exception() if state.outcome else None
    asked = error.response.headers.get("Retry-After", "") if isinstance(error, httpx.HTTPStatusError) else ""
    try:
        return (
            float(asked) if asked.isdecimal() else max(0, parsedate_to_datetime(asked).timestamp() - time())
        )
    except ValueError:
        return _back_off(state)


def _shown(url: str) -> str:
    """The address without its password or query, where keys also travel."""
    scheme, mark, rest = url.partition("?")[0].rpartition("://")
    return scheme + mark + rest.rpartition("@")[2]
