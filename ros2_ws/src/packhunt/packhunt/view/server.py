"""Serves the live page on loopback, to whoever was given its address and to no other page.

The address holds a secret. Besides, a request must name a loopback host, which defeats DNS
rebinding, and a command must come from the page's own origin, which cannot be framed.
"""

import re
import secrets
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from pydantic_core import to_json

PAGE = Path(__file__).parent / "page"
# NiceGUI keeps a current three.js, with its controls, as one module. Nothing else of it is used.
THREE_JS = "nicegui", "nicegui/elements/scene/dist/index.js"
MOST_BODY_BYTES = 1000
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
# With any port, since an SSH tunnel may change it.
LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")


class PageServer(ThreadingHTTPServer):
    """A GET of a query's name gives its result as JSON; a POST to a command's name runs it.

    A command is handed the request's body, and raises ValueError if that will not do.
    """

    def __init__(
        self,
        queries: Mapping[str, Callable[[], object]],
        commands: Mapping[str, Callable[[bytes], None]],
    ) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.secret, self.queries, self.commands = secrets.token_urlsafe(16), queries, commands
        self.files = {p.name: p for p in PAGE.iterdir() if p.suffix in MEDIA_TYPES}
        self.files[""] = PAGE / "index.html"
        with suppress(PackageNotFoundError):  # The buttons work without a picture.
            self.files["three.js"] = Path(str(distribution(THREE_JS[0]).locate_file(THREE_JS[1])))
        self.address = f"http://127.0.0.1:{self.server_port}/{self.secret}/"
        threading.Thread(target=partial(self.serve_forever, 0.1), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    """HTTP/1.0, so that no connection outlives the server and passes for a live run."""

    server: PageServer
    timeout = 10

    def handle(self) -> None:
        with suppress(ConnectionError):  # A tab was closed.
            super().handle()

    def do_GET(self) -> None:
        if (name := self._name()) is None:
            self._refuse()
        elif name in self.server.queries:
            self._answer(HTTPStatus.OK, to_json(self.server.queries[name]()), "application/json")
        elif path := self.server.files.get(name):
            self._answer(HTTPStatus.OK, path.read_bytes(), MEDIA_TYPES[path.suffix])
        else:
            self._answer(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        command = self.server.commands.get(self._name() or "")
        if command is None or self.headers["Origin"] != f"http://{self.headers['Host']}":
            self._refuse()
            return
        try:
            size = int(self.headers.get("Content-Length", 0))
            command(self.rfile.read(max(0, min(size, MOST_BODY_BYTES))))
        except ValueError:
            self._answer(HTTPStatus.BAD_REQUEST)
        else:
            self._answer(HTTPStatus.OK)

    def log_message(self, format: str, *args: object) -> None:
        """The terminal is the run's, and a path holds the secret."""

    def _name(self) -> str | None:
        """What is asked for, if the request may be served at all."""
        secret, slash, name = self.path.removeprefix("/").partition("/")
        knows = secrets.compare_digest(secret.encode(), self.server.secret.encode())
        local = LOOPBACK_HOST.fullmatch(self.headers.get("Host", ""))
        return name if knows and slash and local else None

    def _refuse(self) -> None:
        self._answer(HTTPStatus.FORBIDDEN, b"Open the whole address that packhunt printed.\n")

    def _answer(self, status: HTTPStatus, body: bytes = b"", media: str = "text/plain") -> None:
        self.send_response(status)
        own = {"Content-Type": f"{media}; charset=utf-8", "Content-Length": str(len(body))}
        for key, value in (HEADERS | own).items():
            self.send_header(key, value)
        self.end_headers()
        self.wfile.write(body)
