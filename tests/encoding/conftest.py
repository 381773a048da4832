import json
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from skillsift.encoding.terms import terms


class Endpoint(ThreadingHTTPServer):
    """An OpenAI-compatible server whose vectors count words. It records all that it is sent."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.dimensions = 256
        self.calls, self.batches = [], []
        self.closing = threading.Event()
        self.interfere = lambda: None  # may give a status, headers and a body to answer with instead

    @property
    def texts(self):
        return [text for batch in self.batches for text in batch]

    def vector(self, text):
        counts = [0] * self.dimensions
        for term in terms(text):
            counts[zlib.crc32(term.encode()) % self.dimensions] += 1
        return counts

    def handle_error(self, request, client_address):
        """Clients that give up or are killed are expected."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        server.calls.append((self.path, self.headers["Authorization"]))
        if answer := server.interfere():
            return self.answer(*answer)
        server.batches.append(texts)
        data = [{"index": place, "embedding": server.vector(text)} for place, text in enumerate(texts)]
        return self.answer(200, {}, json.dumps({"data": data[::-1]}))  # the order is not promised

    def do_GET(self):
        self.server.calls.append((self.path, None))
        self.answer(404, {}, "")

    do_HEAD = do_CONNECT = do_GET

    def answer(self, status, headers, body):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def library(write_skill, tmp_path):
    write_skill("weather", "Give the weather forecast for a city. Covers rain and wind.")
    write_skill("invoices", "Create and send invoices to customers. Tracks which are paid.")
    return tmp_path / "skills"
