"""Requests to the gateway under measurement. Any that fails ends the run."""

import http.client
import json
import ssl
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from .processes import BenchError

WAIT_S = 120


@dataclass(frozen=True)
class Api:
    url: str
    token: str
    certificate: Path | None = None

    @contextmanager
    def open(
        self, method: str, path: str, body: Mapping[str, object] | None = None
    ) -> Iterator[http.client.HTTPResponse]:
        """`path` starts at the gateway's root."""
        host = urlsplit(self.url).netloc
        connection = http.client.HTTPConnection(host, timeout=WAIT_S)
        if self.certificate:
            trust = ssl.create_default_context(cafile=self.certificate)
            connection = http.client.HTTPSConnection(host, timeout=WAIT_S, context=trust)
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        with closing(connection):
            connection.request(method, path, None if body is None else json.dumps(body), headers)
            response = connection.getresponse()
            if response.status >= 300:
                answer = response.read(500)
                raise BenchError(f"{method} {path} got {response.status}: {answer!r}")
            yield response

    def drain(self, path: str) -> int:
        """Reads a reply without keeping it, and gives its size."""
        with self.open("GET", path) as response:
            return sum(map(len, iter(lambda: response.read(1 << 20), b"")))

    def send(
        self, method: str, path: str, body: Mapping[str, object] | None = None
    ) -> dict[str, Any]:
        with self.open(method, f"/api/v1{path}", body) as response:
            return dict(json.loads(response.read() or "{}"))
