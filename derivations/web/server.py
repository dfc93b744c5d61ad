"""Serves the browser page to this machine alone. It knows the site's files by name, and reads no others."""

from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath

from derivations.web.site import Site

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8642  # a browser keeps drafts by address, so it should be the same next time
_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".json": "application/json",
    ".wasm": "application/wasm",
}


def server(files: Site, port: int | None = None) -> ThreadingHTTPServer:
    """Listen on this port; or on the usual one, and on any other if that is taken."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            name = self.path.partition("?")[0].removeprefix("/") or "index.html"
            if name not in files:
                self.send_error(HTTPStatus.NOT_FOUND)
                return
            content = files[name]()
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", _TYPES.get(PurePosixPath(name).suffix, "application/octet-stream"))
            self.send_header("Content-Length", str(len(content)))
            self.send_header("Cache-Control", "no-cache")
            with suppress(ConnectionError):  # the tab was closed
                self.end_headers()
                self.wfile.write(content)

        def log_message(self, *_: object) -> None:
            pass

    if port is None:
        with suppress(OSError):
            return ThreadingHTTPServer((LOOPBACK, USUAL_PORT), Handler)
    return ThreadingHTTPServer((LOOPBACK, port or 0), Handler)
