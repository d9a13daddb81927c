"""Heads, bodies and messages that a client can send."""

import json
from collections.abc import Iterable
from itertools import chain, repeat

from ..mock.tools import HELD, LEGACY, MIB
from ..stage import STATELESS
from ..web import NO_ANSWER, TEAM, json_headers
from .case import Case, Send, Target, endless_chunks, params

OPEN_HEAD = b"POST /mcp HTTP/1.1\r\nX-Filler: "
AGENTS = f"{TEAM}/agents"


def raw(pieces: Iterable[bytes], pause_s: float = 0) -> Send:
    return lambda target: target.exchange(pieces, pause_s).code


def upload(path: str, length: int | None, body: Iterable[bytes], pause_s: float = 0) -> Send:
    def send(target: Target) -> str:
        headers, _ = target.client(LEGACY).prepare("ping", {})
        if path != "/mcp":
            headers = json_headers(target.api.token)
        head = target.head(path if path == "/mcp" else f"/api/v1{path}", headers, length)
        return target.exchange(chain([head], body), pause_s).code

    return send


def post(path: str, body: bytes) -> Send:
    return upload(path, len(body), [body])


def rpc(request_id: object = 1, inside: str = "{}") -> bytes:
    start = f'{{"jsonrpc":"2.0","id":{json.dumps(request_id)},"method":"tools/call"'
    return f'{start},"params":{inside}}}'.encode()


def nested(depth: int) -> bytes:
    """A call that is this deep in all."""
    value = "[" * (depth - 3) + "]" * (depth - 3)
    return rpc(inside=json.dumps(params(STATELESS, deep="@")).replace('"@"', value))


def many_keys() -> bytes:
    return rpc(inside=json.dumps(params(STATELESS) | {f"k{n}": 0 for n in range(65_535)}))


def batch(target: Target) -> str:
    client = target.client("2025-03-26")
    headers, ping = client.prepare("ping", {})
    return client.connection.send("POST", "/mcp", headers, b"[%b]" % b",".join([ping] * 65)).code


def subscriptions(target: Target) -> str:
    wanted = {"resourceSubscriptions": [f"notes://{n}" for n in range(257)]}
    return target.client().request("subscriptions/listen", {"notifications": wanted}).code


def long_uri(target: Target) -> str:
    client = target.client(LEGACY)
    client.open_session()
    return client.request("resources/subscribe", {"uri": "notes://".ljust(4097, "x")}).code


def large_approval(target: Target) -> str:
    return target.call(STATELESS, HELD, text="x" * 4 * MIB).code


def many_approvals(target: Target) -> str:
    return [target.call(STATELESS, HELD, number=number).code for number in range(101)][-1]


def refused_upload(target: Target) -> str:
    """The refusal comes at once, and then the gateway must stop reading."""
    with target.connect() as connection:
        try:
            connection.sendall(target.head("/mcp", json_headers("wrong"), None))
            for chunk in endless_chunks():
                connection.sendall(chunk)
        except ConnectionError:
            return NO_ANSWER
    return ""


def cases() -> list[Case]:
    too_large, slow, cut_off = "request_too_large", "slow_request", f"http_431 {NO_ANSWER}"
    filler, drip, configuration = b"x" * 2**16, repeat(b" "), f"{TEAM}/configuration"
    return [
        Case("head over 64 KiB", raw([OPEN_HEAD + filler + b"\r\n\r\n"]), "http_431"),
        Case("endless head", raw(chain([OPEN_HEAD], repeat(filler))), cut_off),
        Case("request over 16 MiB", upload("/mcp", 16 * MIB + 1, repeat(filler, 256)), too_large),
        Case("endless request", upload("/mcp", None, endless_chunks()), too_large),
        Case("request 129 levels deep", post("/mcp", nested(129)), "too_deep"),
        Case("request a million levels deep", post("/mcp", nested(10**6)), "too_deep"),
        Case("request id of 1,025 bytes", post("/mcp", rpc("x" * 1025)), "invalid_request"),
        Case("65,537 keys", post("/mcp", many_keys()), "invalid_request"),
        Case("batch of 65", batch, "invalid_request"),
        Case("257 subscriptions", subscriptions, "invalid_params"),
        Case("URI of 4,097 bytes", long_uri, "invalid_params"),
        Case("held call over 4 MiB", large_approval, "too_large_to_hold"),
        Case("101 held calls", many_approvals, "too_many_approvals"),
        Case("API body over 1 MiB", post(AGENTS, b" " * MIB + b"{}"), too_large),
        Case("endless API body", upload(AGENTS, None, endless_chunks()), too_large),
        Case("deep API body", post(AGENTS, b'{"attach":' + b'{"a":' * 10**5), "bad_json bad_field"),
        Case("endless configuration", upload(configuration, None, endless_chunks()), too_large),
        Case("endless request without a key", refused_upload, NO_ANSWER, wait_s=5, is_long=True),
        Case("silent connection", raw([]), NO_ANSWER, wait_s=75, is_long=True),
        Case("trickled head", raw(chain([OPEN_HEAD], drip), 1), NO_ANSWER, wait_s=75, is_long=True),
        Case("trickled request", upload("/mcp", MIB, drip, 1), slow, wait_s=60, is_long=True),
        Case("trickled API body", upload(AGENTS, MIB, drip, 1), slow, wait_s=30, is_long=True),
    ]
