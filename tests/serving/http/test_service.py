import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from prometheus_client.parser import text_string_to_metric_families
from starlette.testclient import TestClient

from skillsift import Router
from skillsift.errors import ModelError
from skillsift.serving.guard import Guard
from skillsift.serving.http.app import PUBLIC, application
from skillsift.serving.roles import Clients

TEAMS = {
    "roles": {
        "owner": {"feedback": True, "run": True},
        "by-name": {"allow": ["pdf-*"], "feedback": True, "run": True},
        "by-category": {"categories": ["docs"], "feedback": True, "run": True},
        "slow": {"rate": 3},
    }
}
TEAMS["tokens"] = {role: {"role": role, "value": f"{role}-0123456789abcdef"} for role in TEAMS["roles"]}


def bearer(role):
    return {"Authorization": f"Bearer {role}-0123456789abcdef"}


@pytest.fixture
def connect(start_service):
    """A client that calls the guarded application in this process."""
    with ExitStack() as stack:

        def client(loopback=True, **serve):
            service = start_service(**serve)
            app = application(service)
            guard = Guard(app, service.policy, Clients(service.policy), loopback=loopback, public=PUBLIC)
            http = stack.enter_context(
                TestClient(app.state.metrics.measuring(guard), "http://localhost:8765")
            )
            http.service = service
            return http

        yield client


def names(response):
    assert response.status_code == 200, response.text
    return [match["name"] for match in response.json()["matches"]]


def test_an_answer_is_the_routers_own(connect):
    http = connect()
    body = {"request": "merge PDF files", "k": 2, "explain": True, "prompt": True, "tools": "anthropic"}
    answer = http.post("/route", json=body).json()
    selection = http.service.live.now().route("merge PDF files", 2)
    assert answer.pop("prompt") == selection.prompt() and answer.pop("tools") == selection.tools("anthropic")
    assert answer.items() >= json.loads(json.dumps(selection.as_dict(explain=True))).items()


def test_a_batch_gives_what_each_request_would(connect):
    http, requests = connect(), ["merge PDF files", "", "/payroll"]
    singly = [http.post("/route", json={"request": request}).json() for request in requests]
    assert http.post("/batch", json={"requests": requests}).json() == {"selections": singly}


def test_skills_are_listed_in_pages_and_read_by_name_or_id(connect):
    http = connect()
    page = http.get("/skills", params={"category": "Docs", "offset": 1}).json()
    assert (page["total"], [skill["name"] for skill in page["skills"]]) == (2, ["pdf-split"])
    assert http.get("/skills/pdf-merge").json()["body"] == "Use qpdf to join the pages."
    assert http.get("/skills/skills:hr/payroll").json()["name"] == "payroll"


@pytest.mark.parametrize(
    "content",
    [
        b'{"request": "/payroll \\udc80"}',
        b'\xef\xbb\xbf{"request": "/payroll"}',
        b'{"request": "/payroll \\u0000"}',
    ],
)
def test_odd_json_is_routed_whatever_its_label(connect, content):
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    assert names(connect().post("/route", content=content, headers=headers))[0] == "payroll"


def test_bad_bodies_are_refused_with_their_cause(connect):
    http = connect()
    for content, cause in {
        b"{": "not valid JSON",
        b"[" * 100_000: "nested",
        '{"request": "合并"}'.encode("gbk"): "not UTF-8",
        b'{"request": "a", "k": 0}': "k: Input should be greater",
        b'{"request": "a", "k": NaN}': "k: Input should be a valid integer",
        b'{"query": "a", "\\udc80": 1}': "request: Field required",
        b"": "Field required",
    }.items():
        response = http.post("/route", content=content)
        assert response.status_code == 422 and cause in response.json()["message"]


def test_a_large_body_is_refused_with_or_without_a_stated_length(connect):
    http = connect(max_body=100)
    assert http.post("/route", content=b" " * 101).status_code == 413
    assert http.post("/route", content=iter([b" " * 60] * 2)).status_code == 413


def test_loopback_answers_only_its_own_names_and_pages(connect):
    http = connect()
    for headers, status in [
        ({"Host": "127.0.0.1:8765", "Origin": "http://127.0.0.1:8765"}, 200),
        ({"Host": "[::1]:8765"}, 200),
        ({"Host": "LOCALHOST"}, 200),
        ({"Host": "other.example:8765", "Origin": "http://other.example:8765"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://localhost:3000"}, 403),
        ({"Origin": "null"}, 403),
    ]:
        assert http.get("/skills", headers=headers).status_code == status, headers


def test_a_proxys_name_can_be_listed(connect):
    http = connect(hosts=["skills.example"], **TEAMS)
    for headers in ({"Host": "skills.example"}, {"Origin": "https://skills.example"}):
        assert http.get("/skills", headers=headers | bearer("owner")).status_code == 200


def test_beyond_loopback_all_but_probes_and_pages_needs_a_token(connect):
    http = connect(loopback=False, **TEAMS)
    http.headers["Host"] = "replica-1"
    http.service.live.ready_for().result()
    for path, operations in http.get("/openapi.json").json()["paths"].items():
        for method, operation in operations.items():
            expected = 200 if path in ("/health", "/ready") else 401
            assert http.request(method, path).status_code == expected
            assert ("security" in operation) == (expected == 401)


@pytest.mark.parametrize("role", ["by-name", "by-category"])
def test_a_hidden_skill_shows_in_no_answer_explanation_or_error(connect, role):
    http = connect(**TEAMS)
    http.headers.update(bearer(role))
    everything = {"explain": True, "instructions": True, "tools": "mcp", "abstain": False, "enable": ["*"]}
    responses = [
        http.post("/route", json={"request": request} | everything | wider)
        for request in ("/payroll", "calculate salaries")
        for wider in ({}, {"allow": ["*"]}, {"allow": ["payroll"]}, {"categories": ["hr", "docs"]})
    ]
    responses += [
        http.post("/batch", json={"requests": ["print payslips"]} | everything),
        http.get("/skills"),
        http.get("/skills?category=hr"),
        http.get("/skills/payrol"),
        http.post("/feedback", json={"request": "wages", "expect": ["payrol"]}),
        http.post("/run", json={"name": "payrol"}),
        http.get("/metrics"),
    ]
    assert [
        response.text for response in responses if "hr/" in response.text or "'payroll" in response.text
    ] == []
    assert not any('"payroll"' in response.text for response in responses)
    assert sorted(names(responses[1])) == ["pdf-merge", "pdf-split"]
    assert http.get("/skills/payroll").status_code == 404
    assert http.post("/feedback", json={"request": "wages", "reject": ["payroll"]}).status_code == 404
    assert http.post("/run", json={"name": "payroll"}).json()["error_type"] == "unknown_skill"


def test_feedback_is_learned_at_once_and_its_text_is_shown_to_nobody(connect):
    http = connect(**TEAMS)
    lesson = {"request": "staple the Zorblax dossier", "expect": ["pdf-merge"]}
    assert http.post("/feedback", json=lesson, headers=bearer("slow")).status_code == 403
    assert http.post("/feedback", json=lesson, headers=bearer("owner")).status_code == 200
    http.headers.update(bearer("by-name"))
    assert names(http.post("/route", json={"request": lesson["request"]}))[0] == "pdf-merge"
    similar = http.post("/route", json={"request": "staple a dossier", "explain": True, "instructions": True})
    assert "zorblax" not in (similar.text + http.get("/skills/pdf-merge").text).lower()


def test_feedback_and_runs_are_off_by_default(connect):
    http = connect()
    assert http.post("/feedback", json={"request": "a"}).status_code == 403
    assert http.post("/run", json={"name": "payroll"}).status_code == 403
    assert http.post("/run", json={"name": "payroll", "dry_run": True}).status_code == 403
    assert http.get("/results/1").status_code == 403


def test_each_token_has_its_own_rate_and_a_batch_counts_in_full(connect):
    http = connect(**TEAMS)
    assert http.post("/batch", json={"requests": list("abcdef")}, headers=bearer("slow")).status_code == 200
    refusal = http.get("/skills", headers=bearer("slow"))
    assert refusal.status_code == 429 and int(refusal.headers["Retry-After"]) > 0
    assert http.get("/skills", headers=bearer("owner")).status_code == 200


def test_while_loading_it_is_alive_not_ready_and_keeps_no_long_queue(connect, small_library):
    go = threading.Event()
    http = connect(load=lambda: go.wait() and Router.load(small_library, keywords_only=True), max_requests=2)
    assert (http.get("/health").status_code, http.get("/ready").status_code) == (200, 503)
    refused = threading.Semaphore(0)

    def ask(_):
        response = http.post("/route", json={"request": "/payroll"})
        refused.release()
        return response.status_code

    with ThreadPoolExecutor(5) as pool:
        statuses = pool.map(ask, range(5))
        for _ in range(3):
            refused.acquire(timeout=20)
        go.set()
    assert sorted(statuses) == [200, 200, 503, 503, 503]
    assert http.get("/ready").status_code == 200


def test_a_request_waits_for_the_load_only_so_long(connect):
    go = threading.Event()
    response = connect(load=go.wait, patience=0.05).post("/route", json={"request": "a"})
    go.set()
    assert response.status_code == 503 and "Retry-After" in response.headers


def test_the_servers_own_faults_go_to_its_log_alone(connect, monkeypatch, caplog):
    def fail(*_, **__):
        raise ModelError("http://inner.example cannot be reached")

    http = connect()
    monkeypatch.setattr(http.service.live.ready_for().result(), "route", fail)
    response = http.post("/route", json={"request": "a"})
    assert response.status_code == 503 and "inner" not in response.text and "inner" in caplog.text


def test_metrics_count_answers_and_refusals(connect):
    http = connect()
    http.post("/route", json={"request": "/payroll"})
    http.get("/skills", headers={"Origin": "null"})
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(http.get("/metrics").text)
        for sample in family.samples
    }
    assert samples["skillsift_selections_total", "match"] == 1
    assert samples["skillsift_http_seconds_count", "/route", "200"] == 1
    assert samples["skillsift_http_seconds_count", "other", "403"] == 1
    assert samples[("skillsift_skills",)] == 3


def test_a_large_result_is_read_in_pages_by_its_caller_alone(connect, write_skill):
    script = write_skill("docs/pdf-long", "Prints a lot.").with_name("run.py")
    script.write_text("print('\"' + 'a' * 30000 + '\"')")
    http = connect(**TEAMS)
    envelope = http.post("/run", json={"name": "pdf-long"}, headers=bearer("owner")).json()
    assert envelope["status"] == "ok" and envelope["summarised"]
    path = f"/results/{envelope['result_id']}"
    assert http.get(path, headers=bearer("owner")).json()["characters"] == 30002
    assert http.get(path, headers=bearer("by-name")).status_code == 404


def test_a_skill_that_needs_confirmation_does_not_run(connect, write_skill, tmp_path):
    script = write_skill("wipe", "Wipes things.", "confirm: true").with_name("run.py")
    script.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    envelope = connect(**TEAMS).post("/run", json={"name": "wipe"}, headers=bearer("owner")).json()
    assert envelope["error_type"] == "confirmation_required" and not (tmp_path / "ran").exists()
