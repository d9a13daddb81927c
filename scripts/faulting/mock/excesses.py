"""Replies that go past a limit. A call picks one with `excess`, and a listing with its URL."""

import json
import time
from collections.abc import Iterator
from itertools import repeat

from .tools import MIB, Json, definition, success

JSON, EVENTS = "Content-Type: application/json", "Content-Type: text/event-stream"
FILLER = b"x" * MIB


def head(status: int, *headers: str) -> bytes:
    return "\r\n".join([f"HTTP/1.1 {status} -", *headers, "", ""]).encode()


def whole(body: bytes, status: int = 200, *headers: str) -> bytes:
    return head(status, *(headers or [JSON]), f"Content-Length: {len(body)}") + body


def event(message: bytes) -> bytes:
    return b"data: " + message + b"\n\n"


def opening(request: Json) -> bytes:
    """A reply, up to the inside of a string."""
    return success(request, {"text": ""}).removesuffix(b'"}}')


def over_http(excess: str, request: Json, path: str) -> Iterator[bytes]:
    """The bytes on the wire, after which the connection is closed."""
    closing = "Connection: close"
    match excess:
        case "declared":
            yield head(200, JSON, f"Content-Length: {64 * MIB + 1}") + opening(request)
            yield from repeat(FILLER, 64)
        case "endless" | "endless-error":
            yield head(200 if excess == "endless" else 500, JSON, closing) + opening(request)
            yield from repeat(FILLER)
        case "endless-event":
            yield head(200, EVENTS, closing) + b"data: " + opening(request)
            yield from repeat(FILLER)
        case "endless-head":
            yield b"HTTP/1.1 200 -\r\nX-Filler: "
            yield from repeat(FILLER)
        case "endless-notices":
            params = {"level": "error", "data": "x" * 10_000}
            notice = {"jsonrpc": "2.0", "method": "notifications/message", "params": params}
            yield head(200, EVENTS, closing)
            yield from repeat(event(json.dumps(notice).encode()))
        case "trickled":
            yield head(200, JSON, closing) + opening(request)
            while True:
                time.sleep(0.1)
                yield b"x"
        case "deep":
            nested = b"[" * 100_000 + b"]" * 100_000
            yield whole(opening(request) + b'","deep":' + nested + b"}}", 200, JSON, closing)
        case "redirects":
            yield whole(b"", 307, f"Location: {path}", closing)
        case "rounds":
            result = {"resultType": "input_required", "requestState": "again"}
            yield whole(success(request, result), 200, JSON, closing)


def listing(path: str, request: Json) -> bytes | None:
    if request["method"] != "tools/list":
        return None
    page = int(request.get("params", {}).get("cursor", 0))
    following = {"nextCursor": str(page + 1)}
    match path:
        case "/many-tools":
            return success(request, {"tools": [definition(f"get_{n}") for n in range(10_001)]})
        case "/endless-pages":
            return success(request, {"tools": []} | following)
        case "/heavy-pages":
            tool = definition(f"get_{page}") | {"description": "x" * 4 * MIB}
            return success(request, {"tools": [tool]} | following)
    return None
