"""An embeddings endpoint. It sees every text, so it also shows what a build embeds."""

import json
import shutil
import signal
import subprocess
import sys

import httpx
import pytest

from skillsift import Router, Skill
from skillsift.encoding import http
from skillsift.errors import InputError, ModelError

FORECAST = "what is the weather forecast for Oslo"


@pytest.fixture
def options(endpoint, tmp_path):
    return {"endpoint": f"{endpoint.url}/v1", "model": "counts", "cache": tmp_path / "cache"}


@pytest.fixture
def router(library, endpoint, options):
    router = Router.load(library, api_key="hunter2", **options)
    endpoint.calls.clear()
    endpoint.batches.clear()
    return router


@pytest.fixture
def impatient(monkeypatch):
    with httpx.Client(timeout=0.2) as client:
        monkeypatch.setattr(http, "_client", lambda: client)
        monkeypatch.setattr(http, "ATTEMPTS", 2)
        yield


def test_it_routes_through_the_endpoint_with_the_key(router, endpoint):
    assert router.route(FORECAST).names == ["weather"]
    assert endpoint.calls == [("/v1/embeddings", "Bearer hunter2")]


def test_a_query_in_the_address_stays_at_its_end(library, endpoint, options):
    Router.load(library, **options | {"endpoint": f"{endpoint.url}/v1?api-version=1"})
    assert {path for path, _ in endpoint.calls} == {"/v1/embeddings?api-version=1"}


def test_texts_go_in_batches_and_each_gets_its_own_vector(endpoint, options):
    router = Router.load([Skill(name=f"s{n}", description=f"Water plant{n}.") for n in range(150)], **options)
    assert max(map(len, endpoint.batches)) == 64
    endpoint.batches.clear()
    selections = router.route_many([f"water plant{n} now" for n in range(100)], abstain=False)
    assert [selection.names[0] for selection in selections] == [f"s{n}" for n in range(100)]
    assert len(endpoint.batches) == 2


@pytest.mark.parametrize("status", [429, 503])
def test_a_passing_refusal_is_retried(router, endpoint, status):
    endpoint.interfere = lambda: len(endpoint.calls) < 3 and (status, {"Retry-After": 0}, "")
    assert router.route(FORECAST).names == ["weather"]
    assert len(endpoint.calls) == 3


@pytest.mark.parametrize(
    ("answer", "calls", "message"),
    [
        ((429, {"Retry-After": 0}, "slow down"), 5, "429: slow down"),
        ((429, {"Retry-After": 86400}, "quota spent"), 1, "429: quota spent"),
        ((401, {}, "no such key: hunter2"), 1, "401: no such key"),
        ((200, {}, "<html>"), 1, "JSON"),
        ((200, {}, '{"data": []}'), 1, "one vector for each text"),
        ((200, {}, '{"data": [{"index": 0, "embedding": [NaN]}]}'), 1, "one vector for each text"),
    ],
)
def test_a_lasting_fault_is_named_without_the_key_and_spoils_nothing(
    router, endpoint, answer, calls, message
):
    endpoint.interfere = lambda: answer
    with pytest.raises(ModelError, match=message) as error:
        router.route(FORECAST)
    assert "hunter2" not in str(error.value)
    assert len(endpoint.calls) == calls
    endpoint.interfere = lambda: None
    assert router.route(FORECAST).names == ["weather"]


def test_an_endpoint_that_hangs_is_given_up(router, endpoint, impatient):
    endpoint.interfere = lambda: endpoint.closing.wait() and (500, {}, "")
    with pytest.raises(ModelError, match="Timeout"):
        router.route(FORECAST)


def test_vectors_of_another_length_are_a_clear_error(router, endpoint):
    endpoint.dimensions = 100  # as when the server's owner puts another model behind the same name
    with pytest.raises(ModelError, match="100"):
        router.route(FORECAST)


def test_an_endpoint_needs_a_model(library, options):
    with pytest.raises(InputError, match="needs a model"):
        Router.load(library, **options | {"model": None})


def test_a_repeated_request_is_embedded_once(router, endpoint):
    assert router.route(FORECAST) == router.route(FORECAST)
    assert len(endpoint.texts) == 1


def test_a_built_index_embeds_nothing_again(router, library, endpoint, options):
    Router.load(library, **options)
    assert endpoint.calls == []


@pytest.mark.parametrize("restart", [False, True])
def test_editing_one_skill_embeds_only_what_changed(router, library, endpoint, options, write_skill, restart):
    write_skill("weather", "Give the tide tables for a harbour. Covers rain and wind.")
    Router.load(library, **options) if restart else router.refresh()
    assert endpoint.texts
    assert all("tide" in text for text in endpoint.texts)


def test_a_refresh_that_fails_keeps_the_old_answers_and_is_made_up_for(router, endpoint, write_skill):
    write_skill("tides", "Give the tide tables for a harbour.")
    endpoint.interfere = lambda: (400, {}, "")
    with pytest.raises(ModelError):
        router.refresh()
    endpoint.interfere = lambda: None
    assert router.route(FORECAST).names == ["weather"]
    assert router.refresh()
    assert router.route("tide tables for this harbour").names == ["tides"]


def test_another_model_gets_vectors_of_its_own(router, library, endpoint, options):
    endpoint.dimensions = 100
    other = Router.load(library, **options | {"model": "shorter"})
    assert other.embed([])[1].shape == (2, 100)
    assert other.route(FORECAST).names == ["weather"]


@pytest.mark.slow
def test_a_build_killed_halfway_resumes(endpoint, options, tmp_path):
    skills = [{"name": f"s{n}", "description": f"Water plant{n}. Prune tree{n}."} for n in range(1200)]
    (catalogue := tmp_path / "skills.json").write_text(json.dumps(skills))
    options["index"] = tmp_path / "index"

    def build():
        endpoint.batches.clear()
        router = Router.load(catalogue, **options)
        return len(endpoint.texts), router.rank("prune tree7 and water plant1100").as_dict()

    whole, answer = build()
    shutil.rmtree(options["index"])
    endpoint.batches.clear()
    code = "import json, sys, skillsift; skillsift.Router.load(sys.argv[1], **json.loads(sys.argv[2]))"
    with subprocess.Popen([sys.executable, "-c", code, catalogue, json.dumps(options, default=str)]) as child:
        endpoint.interfere = lambda: len(endpoint.texts) > 0.7 * whole and child.kill()
    assert child.returncode == -signal.SIGKILL
    endpoint.interfere = lambda: None
    rest, resumed = build()
    assert 0 < rest < 0.7 * whole
    assert resumed == answer
