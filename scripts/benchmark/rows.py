"""What is measured, and what Toolgate must reach."""

from dataclasses import dataclass
from enum import Enum, auto

LEGACY = "2025-11-25"
MODERN = "2026-07-28"
TOOLS = 1000
SEARCHED_TOOLS = 5000
KIB, MIB = 1 << 10, 1 << 20
# With its escapes and envelope, this much text makes a message of nearly 16 MiB.
LARGEST_TEXT = 13_900 * KIB


class Figure(Enum):
    CPU = "µs of CPU for a call"
    LATENCY = "µs added to the median call"
    IDLE_MEMORY = "MiB at rest"
    PEAK_MEMORY = "MiB at the peak"
    FIRST_START = "ms until ready, with an empty data directory"
    RESTART = "ms until ready"
    SEARCH = "ms for a search, at the 99th percentile"
    OWN_CPU = "µs of CPU that the gateway adds to a call"
    WORKERS = "times the CPU for a call of one worker"
    BUFFERS = "times the message's size, in memory"
    DURATION = "ms at the 95th percentile, for the slowest of its kind"
    ADDED_MEMORY = "MiB more than before"
    DISTURBANCE = "times the 99th percentile of calls without changes"
    GROWTH = "times the figure on a tenth of the installation, for what grows most"

    @property
    def unit(self) -> str:
        return self.value.split()[0]

    @property
    def is_relative(self) -> bool:
        """Whether a target is a multiple of nginx's figure."""
        return self in (Figure.CPU, Figure.LATENCY)


class Upstream(Enum):
    JSON = "/mcp"
    SSE = "/sse"
    STDIO = "stdio"

    @property
    def path(self) -> str:
        """Where nginx sends the same calls. It can't start a stdio server."""
        return Upstream.JSON.value if self is Upstream.STDIO else self.value


class Extra(Enum):
    """An optional step that each call goes through."""

    CONDITION = auto()
    RATE_LIMIT = auto()
    OWN_ACCOUNT = auto()
    TOOL_CALL = auto()
    MODEL = auto()


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    target: float | None = None
    figure: Figure = Figure.CPU
    scenario: str = "echo"
    size: int = 0
    connections: int = 64
    protocol: str = MODERN
    upstream: Upstream = Upstream.JSON
    upstream_revision: str | None = None
    on_postgres: bool = False
    extra: Extra | None = None
    over_tls: bool = False
    at_once: int | None = None

    @property
    def fits_peers(self) -> bool:
        """A peer is set up once, by hand, for the upstream's /mcp."""
        is_special = self.upstream_revision or self.on_postgres or self.extra or self.over_tls
        return self.upstream is Upstream.JSON and not is_special


def search_row(name: str, title: str, target: float, extra: Extra | None = None) -> Row:
    return Row(name, title, target, Figure.SEARCH, "search", SEARCHED_TOOLS, 1, extra=extra)


def sized_rows(name: str, title: str, scenario: str) -> list[Row]:
    sizes = [("1k", "1 KiB", KIB, 64), ("64k", "64 KiB", 64 * KIB, 8), ("1m", "1 MiB", MIB, 8)]
    rows = [
        Row(f"{name}-{short}", f"{title} of {long}", 2.5, Figure.CPU, scenario, size, connections)
        for short, long, size, connections in [*sizes, ("16m", "16 MiB", LARGEST_TEXT, 2)]
    ]
    memory = f"{title} of 16 MiB, memory"
    return [*rows, Row(f"{name}-memory", memory, 3, Figure.BUFFERS, scenario, LARGEST_TEXT, 1)]


ROWS = [
    Row("small", f"Small call, {MODERN}", 1.6),
    Row("small-legacy", f"Small call, {LEGACY}", 1.6, protocol=LEGACY),
    Row("sse", f"Reply as SSE, {MODERN}", 1.6, upstream=Upstream.SSE),
    Row("sse-legacy", f"Reply as SSE, {LEGACY}", 1.6, upstream=Upstream.SSE, protocol=LEGACY),
    Row("tool-call", "Through tool_call", 2.5, extra=Extra.TOOL_CALL),
    Row("per-user", "Per-user connection", 2.5, extra=Extra.OWN_ACCOUNT),
    Row("condition", "Argument condition", 2.5, extra=Extra.CONDITION),
    Row("rate", "Rate limit", 2.5, extra=Extra.RATE_LIMIT),
    Row("write", "Write-like tool", 2.5, scenario="write"),
    Row("to-legacy", f"{MODERN} to {LEGACY}", 2.5, upstream_revision=LEGACY),
    Row("to-modern", f"{LEGACY} to {MODERN}", 2.5, protocol=LEGACY, upstream_revision=MODERN),
    Row("tls", "Over TLS", 2.5, over_tls=True),
    Row("postgres", "On PostgreSQL", 2.5, on_postgres=True),
    Row("postgres-write", "Write-like tool on PostgreSQL", 2.5, scenario="write", on_postgres=True),
    *sized_rows("reply", "Reply", "blob"),
    *sized_rows("arguments", "Arguments", "measure"),
    Row("list", "List of 1,000 tools", 1.0, scenario="list", size=TOOLS, connections=8),
    Row("latency", "Added p50, one connection", 2.0, Figure.LATENCY, connections=1),
    Row("stdio", "stdio, 64 calls at once", 100, Figure.OWN_CPU, upstream=Upstream.STDIO),
    Row("workers", "2 workers against 1", 1.2, Figure.WORKERS),
    search_row("search", "Search of 5,000 tools, p99", 2),
    search_row("semantic", "The same with the model, p99", 50, Extra.MODEL),
    Row("idle", "Idle, with 1,000 tools", 22, Figure.IDLE_MEMORY, connections=1),
    Row("open", "10,000 open connections", 200, Figure.PEAK_MEMORY, connections=10_000, at_once=64),
    Row("slow", "2,000 slow calls", 120, Figure.PEAK_MEMORY, "wait", 2000, connections=2000),
    Row("ready", "Ready, first start", 100, Figure.FIRST_START),
    Row("restart", "Ready, with 1,000 tools", 100, Figure.RESTART),
]

LARGE_ROWS = [
    Row("large-ready", "Large: ready", 2000, Figure.RESTART),
    Row("large-call", "Large: small call", 1.6),
    Row("large-spread", "Large: calls of all 5,000 agents", 1.6),
    Row("large-change", "Large: a change", 50, Figure.DURATION),
    Row("large-calm", "Large: calls' p99 during changes", 1.5, Figure.DISTURBANCE),
    Row("large-lists", "Large: an API list", 100, Figure.DURATION),
    Row("large-filters", "Large: a log filter", 100, Figure.DURATION),
    Row("large-charts", "Large: a chart", 100, Figure.DURATION),
    Row("large-commands", "Large: a command", 100, Figure.DURATION),
    Row("large-console", "Large: the console's first screen", 1000, Figure.DURATION),
    Row("large-export", "Large: exporting the logs", 32, Figure.ADDED_MEMORY),
    Row("large-memory", "Large: memory", 400, Figure.PEAK_MEMORY),
    Row("large-growth", "Large: against a tenth of it", 10, Figure.GROWTH),
]
