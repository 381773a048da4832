import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from skillsift.encoding.chat import Chat
from skillsift.errors import ModelError
from skillsift.execution import solve

REQUEST = "use get_weather for Oslo"


@pytest.fixture
def runner_for(runner_of, function):
    return lambda: runner_of(
        function("get_weather", lambda **given: {"rain": True}),
        function("read_archive", lambda: "x" * 15_000),
        function("send_mail", dict, confirm=True),
        function("erase_disk", dict, tier="manual"),
    )


def call(skill, **params):
    return json.dumps({"skill": skill, "params": params})


def scripted(*replies):
    """A model that gives these replies in turn, and keeps what it was shown."""

    def model(messages, tools):
        model.seen.append((messages, [tool["function"]["name"] for tool in tools]))
        reply = replies[len(model.seen) - 1]
        return reply(messages) if callable(reply) else reply

    model.seen = []
    return model


@pytest.fixture
def endpoint():
    """A local server that gives each (status, body) in `answers` in turn."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.requests.append(
                (
                    self.path,
                    self.headers["Authorization"],
                    json.loads(self.rfile.read(int(self.headers["Content-Length"]))),
                )
            )
            status, body = server.answers.pop(0)
            self.send_response(status)
            self.send_header("Retry-After", server.retry_after)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.retry_after = [], "0"
        server.chat = Chat(f"http://127.0.0.1:{server.server_port}/v1/", "small", "key-1234")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def said(**message):
    return 200, {"choices": [{"message": message}]}


def test_an_endpoint_is_offered_tools_and_gets_their_results(runner_for, endpoint):
    tool_call = {"id": "c1", "type": "function", "function": {"name": "get_weather", "arguments": "{}"}}
    endpoint.answers = [
        (429, {}),
        said(content=None, tool_calls=[tool_call]),
        (503, {}),
        said(content="Rain."),
    ]
    answer = solve(REQUEST, runner_for(), endpoint.chat)
    assert (answer.text, answer.stopped) == ("Rain.", "answered")
    path, authorization, last = endpoint.requests[-1]
    assert (path, authorization) == ("/v1/chat/completions", "Bearer key-1234")
    assert last["tools"][0]["function"]["name"] == "get_weather"
    assert last["messages"][-2]["tool_calls"] == [tool_call]
    assert json.loads(last["messages"][-1]["content"])["result"] == {"rain": True}


@pytest.mark.parametrize(
    "answers, retry_after",
    [
        ([(401, "key-1234 is wrong")], "0"),
        ([(500, "")] * 5, "0"),
        ([(429, "")], "3600"),
        ([(200, [])], "0"),
        ([(200, {})], "0"),
    ],
)
def test_an_endpoint_that_fails_is_given_up_on_without_showing_the_key(endpoint, answers, retry_after):
    endpoint.answers, endpoint.retry_after = list(answers), retry_after
    with pytest.raises(ModelError) as caught:
        endpoint.chat.ask("Hello")
    assert len(endpoint.requests) == len(answers)
    assert "key-1234" not in f"{caught.value} {endpoint.chat}"


def test_the_prompt_at_turn_40_is_no_larger_than_at_turn_5(runner_for, configure):
    configure(calls_per_task=40)
    model = scripted(*(call("get_weather", day=f"{day:02}") for day in range(40)))
    answer = solve(REQUEST, runner_for(), model, max_steps=40)
    assert (answer.stopped, [result.ok for result in answer.results]) == ("step_limit", [True] * 40)
    assert len(json.dumps(model.seen[39])) <= len(json.dumps(model.seen[4]))
    assert model.seen[39][0][1] == {"role": "user", "content": REQUEST}


def test_a_garbled_call_and_one_too_many_are_fed_back(runner_for):
    model = scripted('{"skill": "get_weather", ', *[call("get_weather")] * 4, "Done.")
    answer = solve(REQUEST, runner_for(), model)
    assert [result.error_type for result in answer.results] == [
        "malformed_call",
        None,
        None,
        None,
        "call_limit",
    ]
    assert "Send one JSON object" in model.seen[1][0][-1]["content"]


def test_the_skills_follow_the_models_plan_but_it_cannot_unlock_a_manual_one(runner_for):
    model = scripted(
        f"/erase_disk and send_mail come next. {call('get_weather')}", call("erase_disk") + call("send_mail")
    )
    answer = solve(REQUEST, runner_for(), model)
    assert "send_mail" not in model.seen[0][1]
    assert {"get_weather", "send_mail"} <= set(model.seen[1][1])
    assert [result.error_type for result in answer.results] == [
        None,
        "unknown_skill",
        "confirmation_required",
    ]
    assert answer.stopped == "confirmation_required"


def test_the_model_can_read_the_rest_of_a_large_result(runner_for):
    def read_on(messages):
        result_id = json.loads(messages[-1]["content"].removeprefix("Result: "))["result_id"]
        return call("read_result", result_id=result_id, offset=10_000)

    model = scripted(call("read_archive"), read_on, "Done.")
    answer = solve("read_archive", runner_for(), model)
    assert len(model.seen[1][0][-1]["content"]) < 3000
    assert "read_result" in model.seen[1][1]
    assert answer.results[1].result["text"] == "x" * 5001 + '"'
