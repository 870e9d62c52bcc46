"""A scripted HTTP server on loopback, and a short way to fetch a home's sources."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from evalshape.settings import load_settings
from evalshape.sources.fetch import fetch_sources


@dataclass
class Reply:
    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut_at: int | None = None
    framing: str = "length"  # or "chunked", or "none": the body ends when the connection does
    stall: bool = False


@dataclass
class Seen:
    method: str
    path: str
    headers: dict
    body: bytes
    status: int


class Server:
    """`server.reply(path, a, b)` answers with a, then with b from then on."""

    def __init__(self):
        self.replies, self.seen, self.closing = {}, [], threading.Event()
        self.http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.http.script = self
        self.port = self.http.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self.http.serve_forever, args=(0.01,), daemon=True).start()

    def reply(self, path, *replies):
        self.replies[path] = [Reply(one) if isinstance(one, bytes) else one for one in replies]
        return self.url + path

    def close(self):
        self.closing.set()
        self.http.shutdown()
        self.http.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        script = self.server.script
        queue = script.replies.get(self.path.partition("?")[0], [Reply(status=404)])
        reply = queue.pop(0) if len(queue) > 1 else queue[0]
        validators = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
        if any(self.headers.get(b, 0) == reply.headers.get(a) for a, b in validators.items()):
            reply = Reply(status=304)
        posted = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        script.seen.append(Seen(self.command, self.path, dict(self.headers), posted, reply.status))
        if reply.stall and reply.cut_at is None:
            script.closing.wait()
            return

        framing = {
            "length": {"Content-Length": len(reply.body)},
            "chunked": {"Transfer-Encoding": "chunked"},
            "none": {},
        }[reply.framing]
        self.send_response_only(reply.status)
        for name, value in {**reply.headers, **framing, "Connection": "close"}.items():
            self.send_header(name, str(value))
        self.end_headers()
        body = reply.body[: reply.cut_at]
        if reply.framing == "chunked":
            body = b"%x\r\n%s\r\n%s" % (len(body), body, b"" if reply.cut_at else b"0\r\n\r\n")
        if self.command != "HEAD":
            self.wfile.write(body)
        if reply.stall:
            script.closing.wait()

    do_POST = do_HEAD = do_GET

    def log_message(self, *_):
        pass


def write_sources(home, *sources, before=""):
    def toml(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + "}"
        return json.dumps(value)

    tables = [
        "[[sources]]\n" + "".join(f"{key} = {toml(value)}\n" for key, value in source.items())
        for source in sources
    ]
    home.root.mkdir(parents=True, exist_ok=True)
    home.settings.write_text("\n".join([before, *tables]))


def fetch_all(home):
    settings = load_settings(home)
    return fetch_sources(home, settings, [source.name for source in settings.sources])


def contents(fetched):
    """Every file of a fetched source: its path from the top of the source, and its bytes."""
    return {
        path.relative_to(top.parent).as_posix(): path.read_bytes()
        for top in fetched.paths
        for path in (top, *top.rglob("*"))
        if path.is_file()
    }
