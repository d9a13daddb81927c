"""Nodes behind nginx, with three servers added."""

import secrets
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmark import nginx
from benchmark.toolgate import env_without_settings

from .mock.tools import HELD, Json, Ledger
from .programs import Node, Program, reserve_port
from .web import TEAM, Api

STATELESS, STATEFUL, STDIO = SERVERS = ["stateless", "stateful", "stdio"]
SCRIPTS = Path(__file__).resolve().parents[1]
PYTHON = [sys.executable, "-B", "-S", "-m"]


@dataclass(frozen=True)
class Stage:
    folder: Path
    nodes: list[Node]
    upstream: Program
    ledger: Ledger
    api: Api
    """Through nginx."""

    def upstream_url(self, path: str) -> str:
        return f"http://127.0.0.1:{self.upstream.port}/{path}"

    def add_server(self, slug: str, kind: str, team: str = TEAM, **settings: object) -> None:
        where: Json = {"url": self.upstream_url(kind), "stateless": kind == STATELESS}
        if kind == STDIO:
            command = [*PYTHON, "faulting.mock.over_stdio", str(self.ledger.folder)]
            where = {"command": command, "cwd": str(SCRIPTS)}
        self.api.must("POST", f"{team}/servers", {"slug": slug} | where | settings)


def new_agent(name: str, servers: Sequence[str]) -> Json:
    modes = [{"pattern": "*", "mode": "on"}, {"pattern": f"*{HELD}", "mode": "ask"}]
    return {"name": name, "servers": servers, "set_tools": modes}


@contextmanager
def staged(
    binary: Path,
    folder: Path,
    settings: Mapping[str, str],
    node_count: int = 1,
    launcher: Sequence[str] = (),
) -> Iterator[Stage]:
    """`settings` are variables for the nodes, and `launcher` is a command that starts them."""
    ledger = Ledger(folder / "ledger")
    ledger.folder.mkdir()
    with ExitStack() as stack:
        port, env = reserve_port(stack), env_without_settings()
        command = [*PYTHON, "faulting.mock.over_http", str(port), str(ledger.folder)]
        mock_env = env | {"PYTHONPATH": str(SCRIPTS)}
        upstream = Program(stack, command, mock_env, folder / "upstream.log", port)
        upstream.start()

        api = Api(reserve_port(stack), secrets.token_hex())
        env["TOOLGATE_MASTER_KEY"] = secrets.token_hex()
        env["TOOLGATE_OPERATOR_TOKEN"] = api.token
        env["TOOLGATE_PUBLIC_BASE_URL"] = f"http://127.0.0.1:{api.port}"
        nodes = []
        for name in (f"node-{number + 1}" for number in range(node_count)):
            port = reserve_port(stack)
            # The memory of a node depends on its workers, so their number is fixed.
            serve = ["serve", f"--listen=127.0.0.1:{port}", "--allow-loopback", "--workers=2"]
            own_env = env | {"TOOLGATE_DATA_DIR": str(folder / name), **settings}
            log = folder / f"{name}.log"
            nodes.append(Node(stack, [*launcher, binary, *serve], own_env, log, port))
            nodes[-1].start()

        # With nginx's default, a node that was down once is left out for 10 s after it is back.
        listed = " ".join(f"server 127.0.0.1:{node.port} max_fails=0;" for node in nodes)
        text = Path(__file__).with_name("nginx.conf").read_text().replace("@NODES@", listed)
        with (folder / "nginx.log").open("w") as nginx_log:
            stack.enter_context(nginx.serving(text, api.port, None, nginx_log))
        stage = Stage(folder, nodes, upstream, ledger, api)
        for server in SERVERS:
            stage.add_server(server, server)
        yield stage
