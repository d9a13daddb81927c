"""`/stateful` is a legacy server with sessions. Any other path speaks both eras, and has none."""

import json
import secrets
import sys
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from . import excesses, tools
from .excesses import EVENTS, event, head, whole


class Server(ThreadingHTTPServer):
    request_queue_size = 4096

    def __init__(self, port: int, ledger: tools.Ledger) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.ledger = ledger
        self.sessions: set[str] = set()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        self.wfile.write(whole(b"", 405))

    def do_DELETE(self) -> None:
        self.server.sessions.discard(self.headers.get("Mcp-Session-Id", ""))
        self.wfile.write(whole(b""))

    def do_POST(self) -> None:
        length = int(self.headers["Content-Length"])
        body = self.rfile.read(length)
        if len(body) < length:
            raise ConnectionResetError
        request = json.loads(body)
        if "id" not in request:
            self.wfile.write(whole(b"", 202))
        elif excess := tools.arguments_of(request).get("excess"):
            self.close_connection = True
            self.wfile.writelines(excesses.over_http(excess, request, self.path))
        elif self.path == "/stateful":
            self.answer_in_session(request)
        else:
            reply = excesses.listing(self.path, request)
            reply = reply or tools.answer(request, self.server.ledger, is_modern=True)
            is_cut = tools.is_cut(request, self.server.ledger)
            self.send_last(whole(reply)[:-20]) if is_cut else self.wfile.write(whole(reply))

    def answer_in_session(self, request: tools.Json) -> None:
        session = self.headers.get("Mcp-Session-Id", "")
        if request["method"] == "initialize":
            session = secrets.token_hex(8)
            self.server.sessions.add(session)
        if session not in self.server.sessions:
            refusal = tools.failure({}, -32000, "No such session")
            self.wfile.write(whole(refusal, 404 if session else 400))
            return
        reply = event(tools.answer(request, self.server.ledger, session))
        if tools.is_cut(request, self.server.ledger):
            self.send_last(head(200, EVENTS, "Connection: close") + reply[:-20])
        else:
            self.wfile.write(whole(reply, 200, EVENTS, f"Mcp-Session-Id: {session}"))

    def send_last(self, data: bytes) -> None:
        self.close_connection = True
        self.wfile.write(data)


if __name__ == "__main__":
    server = Server(int(sys.argv[1]), tools.Ledger(Path(sys.argv[2])))
    print("listening", flush=True)
    server.serve_forever()
