"""A JSON service on a free loopback port, for stand-ins to build on."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class WebService:
    """Subclasses define `answer(method, path, body, headers)`, giving a status and a body."""

    def __init__(self):
        # Every call but a GET, as (method, path, status).
        self.writes = []
        self.reads = 0
        # While this is set, connections are closed without an answer.
        self.is_down = False
        self._next = {}
        self._lock = threading.Lock()

    def __enter__(self):
        service = self

        class Handler(BaseHTTPRequestHandler):
            def serve(self):
                text = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                if outcome := service._serve(self.command, self.path, text, self.headers):
                    content = b"" if outcome[1] is None else json.dumps(outcome[1]).encode()
                    self.send_response(outcome[0])
                    self.send_header("Content-Type", "application/json")
                    self.send_header("Content-Length", str(len(content)))
                    self.end_headers()
                    self.wfile.write(content)

            do_GET = do_POST = do_PUT = do_DELETE = serve  # noqa: N815

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def before_next(self, text, action):
        """Run `action` once, before serving the next call whose "METHOD path" has this text."""
        self._next[text] = action

    def _serve(self, method, path, text, headers):
        with self._lock:
            for part in [each for each in self._next if each in f"{method} {path}"]:
                self._next.pop(part)()
            self.reads += method == "GET"
            if self.is_down:
                return None
            status, body = self.answer(method, path, json.loads(text or "{}"), headers)
            if method != "GET":
                self.writes.append((method, path, status))
            return status, body
