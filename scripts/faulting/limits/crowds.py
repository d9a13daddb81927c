"""Many at once. While one team is past its limit, another team's call must work."""

import select
import socket
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial

from ..mock.tools import MIB, STALL
from ..stage import STATELESS, STDIO
from ..web import ANSWER_WAIT_S, NO_ANSWER, TEAM, Reply
from .case import Case, Target, params, read_reply
from .in_fields import alias_bomb

NEIGHBOUR, NEIGHBOURS_TEAM = "neighbour", "/teams/neighbours"
STDIO_PROCESSES = 4


def first_refusal(
    target: Target, requests: Iterable[Iterable[bytes]], neighbour: Target | None
) -> str:
    """Sends each on a connection of its own, and keeps them all open until one is answered."""
    answers, by_descriptor = select.poll(), dict[int, socket.socket]()
    with ExitStack() as stack:
        for pieces in requests:
            connection = stack.enter_context(target.connect())
            by_descriptor[connection.fileno()] = connection
            answers.register(connection, select.POLLIN)
            with suppress(ConnectionError):
                for piece in pieces:
                    connection.sendall(piece)
        for descriptor, _ in answers.poll(ANSWER_WAIT_S * 1000):
            if neighbour and (code := neighbour.call(NEIGHBOUR).code):
                return f"{code} for another team"
            return read_reply(by_descriptor[descriptor]).code
    raise TimeoutError


def at_once(requests: Sequence[Callable[[], Reply]]) -> str:
    with ThreadPoolExecutor(len(requests)) as pool:
        return " and ".join(sorted({*pool.map(lambda request: request().code, requests)}))


def call(target: Target, server: str, **arguments: object) -> list[bytes]:
    headers, body = target.client().prepare("tools/call", params(server, **arguments))
    return [target.head("/mcp", headers, len(body)) + body]


def cases(neighbour: Target, most_files: int) -> list[Case]:
    # More than a node takes with this limit on open files.
    call_count, connection_count = most_files // 4 + 1, most_files * 3 // 4

    def uploads(target: Target) -> str:
        headers, _ = target.client().prepare("tools/list", {})
        all_but_the_end = [target.head("/mcp", headers, 16 * MIB), b" " * (16 * MIB - 1)]
        return first_refusal(target, [all_but_the_end] * 100, neighbour)

    def replies(target: Target) -> str:
        return at_once([lambda: target.call(STATELESS, excess="endless")] * 32)

    def alias_bombs(target: Target) -> str:
        body = {"yaml": alias_bomb(), "dry_run": True}
        paths = [f"{team}/configuration" for team in (TEAM, NEIGHBOURS_TEAM)] * 2
        return at_once([partial(target.api.send, "POST", path, body) for path in paths])

    def processes(target: Target) -> str:
        names = [f"owner-{number}" for number in range(STDIO_PROCESSES + 1)]
        calls = [call(target.as_new_agent(name, [STDIO]), STDIO) for name in names]
        with target.stage.ledger.in_mode(STALL):
            return first_refusal(target, calls, None)

    def calls(target: Target) -> str:
        return first_refusal(target, [call(target, STATELESS, pause=60)] * call_count, neighbour)

    def idle_connections(target: Target) -> str:
        return first_refusal(target, [[]] * connection_count, neighbour)

    return [
        Case("more stdio processes than the cap", processes, "server_busy"),
        Case("100 requests of 16 MiB at once", uploads, "over_budget"),
        Case("32 endless replies at once", replies, "reply_too_large"),
        Case("4 files of YAML aliases at once", alias_bombs, "bad_yaml", is_long=True),
        Case(f"{connection_count:,} idle connections", idle_connections, NO_ANSWER),
        Case(f"{call_count:,} calls at once", calls, "team_overloaded"),
    ]
