"""Drives the mock upstream and the load generator of crates/bench."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from .processes import RIG_CORE, descendants, own_cpu_us, pin, read_line, running, tree_cpu_us
from .rows import TOOLS, Row, Upstream

CREDENTIAL = "X-Upstream-Key: not-a-real-key"
# Longer than Toolgate waits before it syncs and folds its journal, so that work is counted.
SETTLE_S = 0.7


@dataclass
class Endpoint:
    """Something that takes MCP calls."""

    name: str
    url: str
    pid: int | None = None
    prefix: str = ""
    headers: list[str] = field(default_factory=list)
    has_background_work: bool = True
    calls_answered: int = 0
    is_deferred: bool = False
    certificate: Path | None = None
    callers: Path | None = None


@dataclass(frozen=True)
class Round:
    cpu_us_per_call: float
    p50_us: float
    p99_us: float


@dataclass(frozen=True)
class Rig:
    program: Path
    upstream_port: int

    def upstream_url(self, row: Row) -> str:
        return f"http://127.0.0.1:{self.upstream_port}{row.upstream.path}"

    def catalog_url(self, number: int) -> str:
        return f"http://127.0.0.1:{self.upstream_port}/catalog/{number}"

    def load(self, endpoint: Endpoint, row: Row, seconds: float) -> Round:
        """One round. Any failed call raises."""
        options = {
            "url": endpoint.url,
            "prefix": endpoint.prefix,
            "protocol": row.protocol,
            "scenario": row.scenario,
            "size": row.size,
            "connections": row.connections,
            "warmup": seconds / 5,
            "seconds": seconds,
            "at-once": row.at_once,
            "certificate": endpoint.certificate,
            "callers": endpoint.callers,
        }
        arguments = [f"--{name}={value}" for name, value in options.items() if value is not None]
        arguments += [f"--header={header}" for header in endpoint.headers]
        arguments += ["--deferred"] if endpoint.is_deferred else []
        name = f"the load on {endpoint.name} in the row {row.name}"
        with running([self.program, "load", "--pause", *arguments], RIG_CORE) as load:
            assert load.stdin
            read_line(load, name)
            if row.upstream is Upstream.STDIO and endpoint.pid:
                # The gateway's child is the upstream here, so it belongs on the rig's core.
                for child in descendants(endpoint.pid):
                    pin(child, RIG_CORE)
            before = cpu_us(endpoint, row)
            load.stdin.write(b"\n")
            report = json.loads(read_line(load, name))
            if endpoint.has_background_work:
                time.sleep(SETTLE_S)
            used = cpu_us(endpoint, row) - before
        endpoint.calls_answered += report["calls"] + report["warmup_calls"]
        return Round(used / report["calls"], report["p50_us"], report["p99_us"])


def cpu_us(endpoint: Endpoint, row: Row) -> float:
    if endpoint.pid is None:
        return 0
    return own_cpu_us(endpoint.pid) if row.upstream is Upstream.STDIO else tree_cpu_us(endpoint.pid)


@contextmanager
def with_upstream(program: Path, port: int, tools: int = TOOLS) -> Iterator[Rig]:
    options = [f"--port={port}", f"--tools={tools}", f"--require-header={CREDENTIAL}"]
    with running([program, "upstream", *options], RIG_CORE) as upstream:
        yield Rig(program, int(read_line(upstream, "the mock upstream")))
