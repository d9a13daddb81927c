"""Many at once. While one team is past its limit, another team's call must work."""

import select
import socket
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

from ..mock.tools import MIB, STALL
from ..stage import STATELESS, STDIO
from ..web import ANSWER_WAIT_S
from .case import CROWD_CAP_MIB, Case, Target, params, read_reply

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


def call(target: Target, server: str, **arguments: object) -> list[bytes]:
    headers, body = target.client().prepare("tools/call", params(server, **arguments))
    return [target.head("/mcp", headers, len(body)) + body]


def cases(neighbour: Target) -> list[Case]:
    def uploads(target: Target) -> str:
        headers, _ = target.client().prepare("tools/list", {})
        all_but_the_end = [target.head("/mcp", headers, 16 * MIB), b" " * (16 * MIB - 1)]
        return first_refusal(target, [all_but_the_end] * 100, neighbour)

    def replies(target: Target) -> str:
        def call_once(_: int) -> str:
            return target.call(STATELESS, excess="endless").code

        with ThreadPoolExecutor(32) as pool:
            return " and ".join(sorted(set(pool.map(call_once, range(32)))))

    def processes(target: Target) -> str:
        names = [f"owner-{number}" for number in range(STDIO_PROCESSES + 1)]
        calls = [call(target.as_new_agent(name, [STDIO]), STDIO) for name in names]
        with target.stage.ledger.in_mode(STALL):
            return first_refusal(target, calls, None)

    def calls(target: Target) -> str:
        return first_refusal(target, [call(target, STATELESS, pause=60)] * 4097, neighbour)

    return [
        Case("more stdio processes than the cap", processes, "server_busy"),
        Case("100 requests of 16 MiB at once", uploads, "over_budget", cap_mib=CROWD_CAP_MIB),
        Case("32 endless replies at once", replies, "reply_too_large", cap_mib=CROWD_CAP_MIB),
        Case("4,097 calls at once", calls, "server_busy", cap_mib=CROWD_CAP_MIB, is_long=True),
    ]
