"""What a server can send."""

import time

from ..mock.tools import LEGACY
from ..stage import STATEFUL, STATELESS, STDIO
from ..web import TEAM
from .case import Case, Send, Target, params, read_reply

# Servers with a short time-out.
HASTY, HASTY_STDIO, TIMEOUT_S = "hasty", "hasty_stdio", 1
MODERN_ONLY = "modern"


def reply(excess: str, server: str = STATELESS) -> Send:
    return lambda target: target.call(server, excess=excess).code


def flood(excess: str, server: str) -> Send:
    def send(target: Target) -> str:
        code = reply(excess, server)(target)
        # The process would go on writing, and slow the other cases.
        for action in ("disable", "enable"):
            target.api.must("POST", f"{TEAM}/servers/{server}/{action}", {})
        return code

    return send


def endless_rounds(target: Target) -> str:
    return target.client(LEGACY).request("tools/call", params(MODERN_ONLY, excess="rounds")).code


def unread_notices(target: Target) -> str:
    """The server talks without end, to a client that does not listen."""
    client = target.client(LEGACY)
    client.open_session()
    client.request("logging/setLevel", {"level": "debug"})
    headers, body = client.prepare("tools/call", params(HASTY, excess="endless-notices"))
    with target.connect() as connection:
        connection.sendall(target.head("/mcp", headers, len(body)) + body)
        time.sleep(2 * TIMEOUT_S)
        return read_reply(connection).code


def listing(path: str) -> Send:
    def send(target: Target) -> str:
        server = {"slug": "listing", "url": target.stage.upstream_url(path)}
        return target.api.send("POST", f"{TEAM}/servers", server).code

    return send


def cases() -> list[Case]:
    too_large = "reply_too_large"
    return [
        Case("reply over 64 MiB", reply("declared"), too_large),
        Case("endless reply", reply("endless"), too_large),
        Case("endless event", reply("endless-event", STATEFUL), too_large),
        Case("endless line on stdio", flood("endless", STDIO), too_large),
        Case("endless head of a reply", reply("endless-head"), "bad_reply"),
        Case("endless body of an error", reply("endless-error"), "outcome_unknown"),
        Case("reply 100,000 levels deep", reply("deep"), "bad_reply"),
        Case("endless redirects", reply("redirects"), "server_rejected"),
        Case("trickled reply", reply("trickled", HASTY), "timeout", TIMEOUT_S),
        Case("endless notifications", reply("endless-notices", HASTY), "timeout", TIMEOUT_S),
        Case("notifications that nobody reads", unread_notices, "timeout", 2, is_long=True),
        Case("endless standard error", flood("endless-error", HASTY_STDIO), "timeout", TIMEOUT_S),
        Case("endless rounds of input", endless_rounds, "too_many_rounds", 4, is_long=True),
        Case("10,001 tools", listing("many-tools"), "too_large"),
        Case("endless pages of tools", listing("endless-pages"), "too_large", 10, is_long=True),
        Case("pages of tools over 64 MiB", listing("heavy-pages"), "too_large", is_long=True),
    ]
