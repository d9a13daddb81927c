"""An MCP client of either era."""

import json
from dataclasses import dataclass
from itertools import count

from .mock.tools import LEGACY, MODERN, Json
from .web import Connection, Reply, json_headers

ERAS = [MODERN, LEGACY]
REQUEST_IDS = count(1)


def call_params(server: str, tool: str, arguments: Json) -> Json:
    return {"name": f"mcp__{server}__{tool}", "arguments": arguments}


@dataclass
class Client:
    connection: Connection
    era: str
    key: str
    session: str = ""

    def prepare(self, method: str, params: Json) -> tuple[dict[str, str], bytes]:
        headers = json_headers(self.key) | {"Accept": "application/json, text/event-stream"}
        headers["MCP-Protocol-Version"] = self.era
        if self.session:
            headers["Mcp-Session-Id"] = self.session
        if self.era == MODERN:
            headers["Mcp-Method"] = method
            headers |= {"Mcp-Name": params["name"]} if "name" in params else {}
            meta = {"protocolVersion": MODERN, "clientCapabilities": {}}
            meta = {f"io.modelcontextprotocol/{name}": value for name, value in meta.items()}
            params = params | {"_meta": meta}
        message: Json = {"jsonrpc": "2.0", "method": method, "params": params}
        if not method.startswith("notifications/"):
            message["id"] = next(REQUEST_IDS)
        return headers, json.dumps(message).encode()

    def request(self, method: str, params: Json, size: int = 0) -> Reply:
        """Spaces fill the request up to `size` bytes."""
        headers, body = self.prepare(method, params)
        assert size == 0 or len(body) <= size
        return self.connection.send("POST", "/mcp", headers, body[:-1].ljust(size - 1) + b"}")

    def open_session(self) -> Reply:
        params: Json = {"protocolVersion": self.era, "capabilities": {}}
        reply = self.request("initialize", params | {"clientInfo": {"name": "a", "version": "1"}})
        self.session = reply.headers.get("mcp-session-id", "")
        return reply if reply.code else self.request("notifications/initialized", {})
