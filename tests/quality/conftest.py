import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from evalshape.home import Home


class Webhook(HTTPServer):
    """A loopback destination that keeps what it accepts. Set `status` to take it down."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.status, self.received = 200, []
        self.url = f"json://127.0.0.1:{self.server_port}/hook"

    @property
    def texts(self):
        return [f"{payload['title']}\n{payload['message']}" for payload in self.received]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        payload = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.status == 200:
            self.server.received.append(payload)
        self.send_response(self.server.status)
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"ok")

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def start_webhook():
    servers = []

    def start():
        servers.append(Webhook())
        threading.Thread(target=servers[-1].serve_forever, args=(0.05,), daemon=True).start()
        return servers[-1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def webhook(start_webhook):
    return start_webhook()


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture
def found(home):
    """Stand in for a run that made these findings. Returns the rows of `alerts`."""
    from evalshape.quality.alerts import alert_rows, outside_state, reconcile
    from evalshape.quality.journal import open_journal

    def run(*findings):
        with open_journal(home, verify=True) as journal:
            outside = outside_state(home, [])
            reconcile(journal, findings, lambda kind, benchmark: "", outside)
            return alert_rows(journal)

    return run


@pytest.fixture
def days_later(monkeypatch):
    from datetime import datetime, timedelta

    def move(days):
        class Later(datetime):
            @classmethod
            def now(cls, zone=None):
                return datetime.now(zone) + timedelta(days)

        monkeypatch.setattr("evalshape.quality.journal.datetime", Later)

    return move
