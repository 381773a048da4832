import socket

import pytest

from skillsift import Settings
from skillsift.errors import InputError
from skillsift.serving import roles
from skillsift.serving.listening import Listener
from skillsift.serving.refusal import Refusal
from skillsift.serving.roles import Client, Clients, Policy, Role

TOKEN = "0123456789abcdef"


def policy(**serve):
    return Policy.of(Settings.load(serve=serve))


def test_a_token_maps_to_its_role(monkeypatch):
    monkeypatch.setenv("BOT_TOKEN", f"{TOKEN}\n")
    clients = Clients(
        policy(roles={"docs": {"allow": "pdf-*, ocr"}}, tokens={"bot": {"role": "docs", "env": "BOT_TOKEN"}})
    )
    client = clients.identify(f"bearer {TOKEN}")
    assert (client.name, client.access.allow) == ("bot", {"pdf-*", "ocr"})


@pytest.mark.parametrize(
    "header", ["", "Bearer", "Bearer ", f"Basic {TOKEN}", f"Bearer {TOKEN}0", "Bearer é"]
)
def test_once_there_is_a_token_nobody_calls_without_it(header, monkeypatch):
    monkeypatch.setenv("SKILLSIFT_TOKEN", TOKEN)
    with pytest.raises(Refusal, match="missing or unknown"):
        Clients(policy()).identify(header)


@pytest.mark.parametrize(
    ("tokens", "message"),
    [
        ({"a": {"role": "default", "value": "short"}}, "16 or more"),
        ({"a": {"role": "default", "env": "NOT_SET_ANYWHERE"}}, "NOT_SET_ANYWHERE is empty"),
        ({"a": {"role": "defualt", "value": TOKEN}}, "Did you mean 'default'"),
        ({"a": {"role": "default"}}, "either 'value' or 'env'"),
        ({"a": {"value": TOKEN}}, "role: Field required"),
        ({name: {"role": "default", "value": TOKEN} for name in "ab"}, "the same token"),
    ],
)
def test_faulty_tokens_are_refused_without_being_shown(tokens, message):
    with pytest.raises(InputError, match=message) as raised:
        Clients(policy(tokens=tokens))
    assert TOKEN not in str(raised.value)


def test_an_empty_variable_does_not_open_the_server(monkeypatch):
    monkeypatch.setenv("SKILLSIFT_TOKEN", "")
    with pytest.raises(InputError, match="is empty"):
        Clients(policy())


def test_an_emptied_allow_list_allows_nothing():
    assert Client(None, Role.model_validate({"allow": None})).access.allow == frozenset()


def test_flags_add_permissions_to_the_default_role_alone():
    settings = Settings.load(serve={"roles": {"docs": {"allow": ["pdf-*"]}}})
    chosen = Policy.of(settings, "docs", run=True)
    assert chosen.role() == Role(allow=("pdf-*",), run=True)
    assert not chosen.role("docs").run


def test_the_rate_limit_refills_and_a_batch_is_paid_off(monkeypatch):
    now = 0
    monkeypatch.setattr(roles, "monotonic", lambda: now)
    client = Client("bot", Role(rate=60))
    client.spend()
    client.owe(68)
    with pytest.raises(Refusal) as raised:
        client.spend()
    assert raised.value.retry_after == 10
    now = 10
    client.spend()


@pytest.mark.parametrize(
    ("serve", "host"),
    [
        ({}, "0.0.0.0"),
        ({"hosts": ["skills.example"]}, "127.0.0.1"),
        ({"roles": {"default": {"run": True}}}, "localhost"),
    ],
)
def test_an_exposed_server_needs_tokens(serve, host, monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it opened the port"))
    with pytest.raises(InputError, match="needs a token"):
        Listener(policy(**serve), host, 0)


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="already in use"):
        Listener(policy(), "127.0.0.1", taken.getsockname()[1])
