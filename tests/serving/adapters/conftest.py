import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from skillsift import Router, Skill

DESCRIPTIONS = {
    "get_weather": "Get the weather forecast for a city: temperature, rain and wind.",
    "send_email": "Send an email message to a recipient.",
    "convert_currency": "Convert an amount of money from one currency to another.",
    "book_flight": "Book an airline flight between two airports.",
    "translate_text": "Translate text into another language.",
    "resize_image": "Resize or crop a photo or other image.",
    "run_sql": "Run a SQL query on the database.",
    "play_music": "Play a song, an album or a playlist.",
}


@pytest.fixture(scope="session")
def descriptions():
    return DESCRIPTIONS


@pytest.fixture(scope="session")
def router():
    return Router.load([Skill(name=name, description=text) for name, text in DESCRIPTIONS.items()])


@pytest.fixture
def functions():
    """A Python function for each skill, and one that the router does not know."""

    def make(name, description):
        def function(text: str = "") -> str:
            return f"{name} ran"

        function.__name__, function.__doc__ = name, description
        return function

    return [make(*each) for each in (DESCRIPTIONS | {"ring_bell": "Ring the bell."}).items()]


@pytest.fixture
def api():
    """A local server that gives its `replies` in turn, and keeps the bodies that it `received`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            body = json.dumps(server.replies.pop(0)).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.replies, server.url = [], [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
