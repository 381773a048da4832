"""Loading, converting and keeping models."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from skillsift import Router, Skill
from skillsift.errors import SkillsiftError

FORECAST = "weather forecast for oslo"
ROUTE = [sys.executable, "-m", "skillsift", "route", FORECAST, "--rank", "--json", "--skills"]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    subprocess.run([sys.executable, Path(__file__).with_name("tiny_models.py"), folder, FORECAST], check=True)
    return folder


@pytest.fixture(scope="module")
def converted(tiny):
    """The options that load the model with prompts, which is by now converted."""
    options = {"model": str(tiny / "prompted"), "cache": tiny / "cache"}
    Router.load(Skill(name="any", description="Anything."), **options)
    return options


@pytest.fixture
def new_children():
    """The processes that this test has started and that still run. They end with it."""
    before = set(psutil.Process().children())

    def started():
        return set(psutil.Process().children()) - before

    yield started
    for child in started():
        child.kill()


def cosine(router, tiny, name):
    return router.embed([FORECAST])[0][0] @ json.loads((tiny / "vectors.json").read_text())[name]


@pytest.mark.parametrize("text", ["pull the table out of this PDF", "把这个 PDF 里的表格提取出来"])
def test_a_warm_start_needs_neither_pytorch_nor_the_network(
    starter, starter_folder, endpoint, tmp_path, text
):
    best = starter.route(text).names[0]
    for package in "torch", "sentence_transformers", "transformers":  # in child processes too
        (tmp_path / f"{package}.py").write_text(f"open({str(tmp_path / 'imported')!r}, 'w').close()")
    recorded = dict.fromkeys(("HF_ENDPOINT", "http_proxy", "https_proxy"), endpoint.url)
    env = os.environ | recorded | {"no_proxy": "", "PYTHONPATH": str(tmp_path)}
    command = [sys.executable, "-m", "skillsift", "route", text, "--json", "--skills", starter_folder]
    assert json.loads(subprocess.check_output(command, env=env))["matches"][0]["name"] == best
    assert not (tmp_path / "imported").exists()
    assert endpoint.calls == []


def test_english_alone_gets_the_english_model_and_the_other_is_prepared_when_needed(library):
    router = Router.load(library)
    assert "all-MiniLM" in repr(router)
    assert (router.is_ready(FORECAST), router.is_ready("天气预报")) == (True, False)
    assert Router.load(library, languages=["zh"]).is_ready("天气预报")


def test_a_text_has_the_same_vector_alone_and_among_others(library):
    router, texts = Router.load(library, threads=2), [FORECAST, "book a table for four on Friday"]
    together, _ = router.embed(texts)
    router.forget()
    assert [router.embed([text])[0][0].tolist() for text in texts] == together.tolist()


def test_keywords_alone_need_no_model(library, tmp_path):
    router = Router.load(library, keywords_only=True, model="no/such-model", cache=tmp_path / "cache")
    assert router.route(FORECAST).names == ["weather"]
    assert not (tmp_path / "cache/models").exists()


@pytest.mark.slow
def test_a_folder_is_converted_with_its_own_pooling_and_prompts(tiny, converted, library, new_children):
    router = Router.load(library, **converted)
    assert cosine(router, tiny, "prompted") > max(0.999, cosine(router, tiny, "unprompted"))
    assert list(converted["cache"].rglob("*.onnx"))
    assert not new_children()


@pytest.mark.slow
def test_a_model_that_does_not_convert_runs_as_it_is(tiny, library, tmp_path, new_children):
    router = Router.load(library, model=str(tiny / "counting"), cache=tmp_path / "cache")
    assert cosine(router, tiny, "counting") == pytest.approx(1)
    assert router.route(FORECAST).names == ["weather"]
    assert not list(tmp_path.rglob("*.onnx"))
    assert "torch" not in sys.modules


@pytest.mark.slow
def test_a_device_gives_the_vectors_of_the_fast_path(converted, library, tmp_path, new_children):
    fast = Router.load(library, **converted).embed([])[1]
    on_device = Router.load(library, device="cpu", index=tmp_path / "index", **converted).embed([])[1]
    assert new_children()
    assert on_device == pytest.approx(fast, abs=0.01)


@pytest.mark.slow
def test_a_damaged_model_is_converted_again_even_if_that_is_killed(converted, library, tmp_path):
    cache = shutil.copytree(converted["cache"], tmp_path / "cache")
    command = [*ROUTE, library, "--model", converted["model"]]
    env = os.environ | {"SKILLSIFT_CACHE": str(cache)}
    answer = subprocess.check_output(command, env=env)
    kept = set(cache.glob("models/*/*"))
    os.truncate(max(kept, key=os.path.getsize), 100)

    with subprocess.Popen(command, env=env) as victim:
        while not any(files and Path(at, files[0]) not in kept for at, _, files in _below_models(cache)):
            assert victim.poll() is None, "it ended before it could be killed"
            time.sleep(0.005)
        for process in [psutil.Process(victim.pid), *psutil.Process(victim.pid).children()]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
    assert subprocess.check_output(command, env=env) == answer
    assert set(cache.glob("models/*/*")) == kept


def _below_models(cache):
    return list(os.walk(cache / "models"))[1:]


@pytest.mark.slow
def test_a_changed_folder_is_converted_again(tiny, library, tmp_path):
    model = shutil.copytree(tiny / "prompted", tmp_path / "model")
    options = {"model": str(model), "cache": tmp_path / "cache"}
    Router.load(library, **options)
    config = model / "config_sentence_transformers.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"prompts": {}}))
    assert cosine(Router.load(library, **options), tiny, "unprompted") > 0.999


@pytest.mark.slow
def test_a_disk_that_fills_during_a_conversion_is_named_as_the_cause(tiny, library, tmp_path):
    command = ["bash", "-c", 'ulimit -f 16; exec "$@"', "-", *ROUTE, library, "--model", tiny / "prompted"]
    env = os.environ | {"SKILLSIFT_CACHE": str(tmp_path / "cache")}
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.returncode == 2
    assert "disk space" in done.stderr.splitlines()[-1]
    assert not list(tmp_path.glob("cache/models/*/*"))


@pytest.mark.slow
def test_with_no_model_and_no_network_it_says_so_and_names_the_way_out(library, tmp_path, monkeypatch):
    with socket.socket() as refusing:  # bound but not listening
        refusing.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{refusing.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for name in "HF_HOME", "HF_HUB_CACHE":
            monkeypatch.setenv(name, str(tmp_path / "downloads"))
        with pytest.raises(SkillsiftError, match=r"all-MiniLM.*network.*--keywords-only"):
            Router.load(library, cache=tmp_path / "cache")
