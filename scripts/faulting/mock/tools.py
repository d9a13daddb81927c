"""What the mock servers answer, on any transport."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MODERN, LEGACY = "2026-07-28", "2025-11-25"
READ, WRITE, HELD, SPARE = "get_note", "add_note", "erase_note", "list_notes"
STALL, CUT = "stall", "cut"
MIB = 2**20

Json = dict[str, Any]


@dataclass(frozen=True)
class Ledger:
    """A folder that the servers share with the script."""

    folder: Path

    def note(self, call_id: str) -> None:
        # One write in append mode: it is whole, and outlasts this process.
        with open(self.folder / "executed", "ab", buffering=0) as file:
            file.write(f"{call_id}\n".encode())

    def executed(self) -> list[str]:
        return self.read("executed").split()

    def mode(self) -> str:
        return self.read("mode")

    @contextmanager
    def in_mode(self, mode: str) -> Iterator[None]:
        (self.folder / "mode").write_text(mode)
        try:
            yield
        finally:
            (self.folder / "mode").unlink()

    def read(self, name: str) -> str:
        try:
            return (self.folder / name).read_text()
        except FileNotFoundError:
            return ""


def definition(name: str) -> Json:
    hints = {"readOnlyHint": name in (READ, SPARE)}
    return {"name": name, "inputSchema": {"type": "object"}, "annotations": hints}


def arguments_of(request: Json) -> Json:
    arguments: Json = request.get("params", {}).get("arguments", {})
    return arguments


def success(request: Json, result: Json) -> bytes:
    if "io.modelcontextprotocol/protocolVersion" in request.get("params", {}).get("_meta", {}):
        cache = {} if request["method"] == "tools/call" else {"ttlMs": 0, "cacheScope": "private"}
        result = {"resultType": "complete"} | cache | result
    return json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}).encode()


def failure(request: Json, code: int, message: str) -> bytes:
    error = {"code": code, "message": message}
    return json.dumps({"jsonrpc": "2.0", "id": request.get("id"), "error": error}).encode()


def answer(request: Json, ledger: Ledger, session: str = "", is_modern: bool = False) -> bytes:
    """A call's result is its id, and the session or process that ran it."""
    about: Json = {"capabilities": {"tools": {}}}
    match request["method"]:
        case "server/discover" if is_modern:
            return success(request, about | {"supportedVersions": [MODERN, LEGACY]})
        case "initialize":
            about["serverInfo"] = {"name": "notes", "version": "1"}
            return success(request, about | {"protocolVersion": LEGACY})
        case "ping":
            return success(request, {})
        case "tools/list":
            return success(request, {"tools": list(map(definition, [READ, WRITE, HELD, SPARE]))})
        case "tools/call":
            arguments = arguments_of(request)
            ledger.note(arguments["id"])
            time.sleep(arguments.get("pause", 0))
            while ledger.mode() == STALL:
                time.sleep(0.05)
            text = f"{arguments['id']} {session or os.getpid()}"
            return success(request, {"content": [{"type": "text", "text": text}]})
    return failure(request, -32601, "Method not found")


def is_cut(request: Json, ledger: Ledger) -> bool:
    return request["method"] == "tools/call" and ledger.mode() == CUT
