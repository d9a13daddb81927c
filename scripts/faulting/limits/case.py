"""One way past a limit, and the means to send what no well-behaved client would."""

import http.client
import select
import socket
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import repeat

from ..client import Client, call_params
from ..mock.tools import MIB, MODERN, READ, Json
from ..stage import Stage, new_agent
from ..web import ANSWER_WAIT_S, TEAM, Api, Connection, Reply


@dataclass(frozen=True)
class Target:
    """The only node, reached directly: nginx would refuse much of this itself."""

    stage: Stage
    key: str

    @property
    def port(self) -> int:
        return self.stage.nodes[0].port

    @property
    def api(self) -> Api:
        return Api(self.port, self.stage.api.token)

    def client(self, era: str = MODERN) -> Client:
        return Client(Connection(self.port), era, self.key)

    def call(self, server: str, tool: str = READ, **arguments: object) -> Reply:
        return self.client().request("tools/call", params(server, tool, **arguments))

    def as_new_agent(self, name: str, servers: list[str], team: str = TEAM) -> "Target":
        agent = self.api.must("POST", f"{team}/agents", new_agent(name, servers))
        return Target(self.stage, agent["key"])

    def head(self, path: str, headers: Mapping[str, str], length: int | None) -> bytes:
        """Without a length, the body is chunked."""
        framing = "Transfer-Encoding: chunked" if length is None else f"Content-Length: {length}"
        lines = [f"POST {path} HTTP/1.1", f"Host: 127.0.0.1:{self.port}", framing]
        lines += [f"{name}: {value}" for name, value in headers.items()]
        return "\r\n".join([*lines, "", ""]).encode()

    def connect(self) -> socket.socket:
        return socket.create_connection(("127.0.0.1", self.port), ANSWER_WAIT_S)

    def exchange(self, pieces: Iterable[bytes], pause_s: float = 0) -> Reply:
        """Sends until there is an answer."""
        with self.connect() as connection:
            answer, deadline = select.poll(), time.monotonic() + ANSWER_WAIT_S
            answer.register(connection, select.POLLIN)
            with suppress(ConnectionError):
                for piece in pieces:
                    connection.sendall(piece)
                    if answer.poll(pause_s * 1000):
                        break
                    if time.monotonic() > deadline:
                        raise TimeoutError
            return read_reply(connection)


# Gives the code of the refusal.
Send = Callable[[Target], str]


@dataclass(frozen=True)
class Case:
    name: str
    send: Send
    codes: str
    """Those that are right, with spaces between them."""
    wait_s: float = 0
    """If the limit is a time."""
    is_long: bool = False


def params(server: str, tool: str = READ, /, **arguments: object) -> Json:
    return call_params(server, tool, {"id": "0"} | arguments)


def read_reply(connection: socket.socket) -> Reply:
    with http.client.HTTPResponse(connection) as response:
        try:
            response.begin()
            return Reply.of(response)
        except (ConnectionError, http.client.HTTPException):
            return Reply()


def endless_chunks(size: int = MIB // 16) -> Iterator[bytes]:
    return repeat(b"%x\r\n%b\r\n" % (size, b" " * size))
