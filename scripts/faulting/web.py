"""HTTP to this machine, and the REST API. No request is ever repeated."""

import http.client
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from .mock.tools import Json
from .waiting import Broken

NO_ANSWER = "no_answer"
ANSWER_WAIT_S = 90
TEAM = "/teams/default"


@dataclass(frozen=True)
class Reply:
    """The status is 0 if nothing came."""

    status: int = 0
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)

    @staticmethod
    def of(response: http.client.HTTPResponse) -> "Reply":
        headers = {name.lower(): value for name, value in response.getheaders()}
        return Reply(response.status, response.read(), headers)

    @cached_property
    def message(self) -> Json:
        """The JSON object in the body, or in the last event of a stream."""
        events = re.findall(rb"^data: ?(.+)", self.body, re.MULTILINE)
        try:
            parsed = json.loads(events[-1] if events else self.body)
        except ValueError:
            return {}
        return parsed if isinstance(parsed, dict) else {}

    @property
    def text(self) -> str:
        return "".join(block["text"] for block in self.message.get("result", {}).get("content", []))

    @property
    def code(self) -> str:
        """Toolgate's stable code, or else the status of a failure. Empty for a success."""
        if error := self.message.get("error"):
            return error if isinstance(error, str) else str(error.get("data", error).get("code"))
        if self.message.get("result", {}).get("isError"):
            return self.text.rpartition("(code: ")[2].rstrip(")")
        if self.status >= 300:
            return f"http_{self.status}"
        is_empty = self.status in (202, 204)
        return "" if is_empty or self.message else NO_ANSWER


class Connection:
    """Kept alive, and opened again after a failure."""

    def __init__(self, port: int, wait_s: float = ANSWER_WAIT_S) -> None:
        self.http = http.client.HTTPConnection("127.0.0.1", port, timeout=wait_s)

    def send(self, method: str, path: str, headers: Mapping[str, str], body: bytes = b"") -> Reply:
        try:
            self.http.request(method, path, body, headers)
            return Reply.of(self.http.getresponse())
        except (OSError, http.client.HTTPException):
            self.http.close()
            return Reply()


def json_headers(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}


@dataclass(frozen=True)
class Api:
    port: int
    token: str

    def send(self, method: str, path: str, body: Json | None = None) -> Reply:
        data = b"" if body is None else json.dumps(body).encode()
        return Connection(self.port).send(method, f"/api/v1{path}", json_headers(self.token), data)

    def must(self, method: str, path: str, body: Json | None = None) -> Json:
        reply = self.send(method, path, body)
        if reply.code:
            raise Broken(f"{method} {path} got {reply.status}: {reply.body[:300]!r}")
        return reply.message

    def items(self, path: str) -> Iterator[Json]:
        first = f"{path}{'&' if '?' in path else '?'}limit=1000"
        page = self.must("GET", first)
        yield from page["items"]
        while page["next_cursor"]:
            page = self.must("GET", f"{first}&cursor={page['next_cursor']}")
            yield from page["items"]
