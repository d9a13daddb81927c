"""Toolgate with default settings, set up through its CLI as a user would."""

import json
import os
import secrets
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from .api import Api
from .processes import PROXY_CORE, BenchError, output_of, read_line, running
from .rig import CREDENTIAL, Endpoint, Rig
from .rows import Extra, Figure, Row, Upstream

NAME = "Toolgate"
SLUG = "up"
USER = "user-1"


@dataclass(frozen=True)
class Installation:
    """A program with a data directory, and perhaps a PostgreSQL database, of its own."""

    program: Path
    directory: Path
    env: dict[str, str]

    @contextmanager
    def serve(self, workers: int = 1, certificate: Path | None = None) -> Iterator["Gateway"]:
        options = ["--listen", "127.0.0.1:0", "--workers", str(workers), "--allow-loopback"]
        options += ["--tls-cert", str(certificate)] if certificate else []
        with tempfile.TemporaryFile("w+") as log:
            started = time.perf_counter()
            try:
                with running([self.program, "serve", *options], PROXY_CORE, self.env, log) as serve:
                    url = read_line(serve, NAME).split()[-1]
                    token = (self.directory / "operator-token").read_text().strip()
                    api = Api(url, token, certificate)
                    api.drain("/readyz")
                    yield Gateway(self, api, serve.pid, (time.perf_counter() - started) * 1000)
            except BenchError:
                log.seek(0)
                sys.stderr.writelines(log.readlines()[-20:])
                raise


@dataclass(frozen=True)
class Gateway:
    installation: Installation
    api: Api
    pid: int
    ready_ms: float

    def set_up(self, rig: Rig, row: Row) -> Endpoint:
        """Adds the row's upstream, and an agent that may call all its tools."""
        target = [rig.upstream_url(row), "--header", CREDENTIAL]
        if row.upstream_revision:
            target += ["--revision", row.upstream_revision]
        if row.upstream is Upstream.STDIO:
            target = ["--env", f"API_KEY={secrets.token_hex()}", "--", str(rig.program), "stdio"]
        if row.extra is Extra.OWN_ACCOUNT:
            self.add_with_own_account(rig.upstream_url(row))
        else:
            self.cli("server", "add", SLUG, *target)
        is_deferred = row.extra is Extra.TOOL_CALL or row.figure is Figure.SEARCH
        defer = [] if is_deferred else ["--defer", "never"]
        agent = self.cli("agent", "create", "bench", "--server", SLUG, *defer, "--json")
        self.cli("agent", "set-tool", "bench", "*", "on")
        if row.extra is Extra.CONDITION:
            # Only the condition lets a call through, so every answer shows that it was evaluated.
            tool = ["bench", f"mcp__{SLUG}__echo"]
            when = "args.text != 'main' && !args.text.startsWith('release/')"
            self.cli("agent", "set-tool", *tool, "off")
            self.cli("agent", "set-conditions", *tool, "--when", when, "on")
        if row.extra is Extra.RATE_LIMIT:
            self.cli("agent", "edit", "bench", "--rate", "100000000/1h")
        if row.extra is Extra.OWN_ACCOUNT:
            agent = self.cli("app", "mint", "bench", "--agent", "bench", "--user", USER, "--json")
        headers = [f"Authorization: Bearer {json.loads(agent)['key']}"]
        url, prefix = f"{self.api.url}/mcp", f"mcp__{SLUG}__"
        return Endpoint(
            NAME,
            url,
            self.pid,
            prefix,
            headers,
            is_deferred=is_deferred,
            certificate=self.api.certificate,
        )

    def take_down(self) -> None:
        """Undoes `set_up`."""
        self.cli("agent", "remove", "bench")
        self.cli("server", "remove", SLUG)

    def add_with_own_account(self, url: str) -> None:
        """The upstream's credential is one user's, and no other caller has it."""
        header, token = CREDENTIAL.split(": ")
        sign_in = ["--sign-in", "token", "--per-user", "--token-header", header]
        self.cli("server", "add", SLUG, url, *sign_in)
        # The operator's token only reads the tools, and is not kept.
        self.cli("connection", "connect", SLUG, "--token", token)
        self.cli("app", "create", "bench")
        self.cli("connection", "connect", SLUG, "--app", "bench", "--user", USER, "--token", token)

    def use_model(self, model: str | None) -> None:
        """Returns once every tool has its vectors."""
        self.cli("settings", "semantic", "on", "--wait", *(["--model", model] if model else []))

    def check_ranking(self, by_meaning: bool) -> None:
        found = json.loads(self.cli("agent", "search", "bench", "records", "--json"))
        if found["semantic"] != by_meaning:
            raise BenchError(f"{NAME} does not rank in the way that the row is for")

    def cli(self, *arguments: str) -> str:
        env = self.installation.env | {"TOOLGATE_URL": self.api.url}
        env |= {"SSL_CERT_FILE": str(self.api.certificate)} if self.api.certificate else {}
        return output_of([self.installation.program, *arguments], env)

    def records(self, team: str = "default") -> int:
        return int(self.api.send("GET", f"/teams/{team}/calls?after=end")["next_cursor"])

    def check_records(self, answered: int) -> None:
        recorded = self.records()
        if recorded != answered:
            raise BenchError(f"{NAME} answered {answered} calls and recorded {recorded}")


def env_without_settings() -> dict[str, str]:
    env = {name: value for name, value in os.environ.items() if not name.startswith("TOOLGATE_")}
    env.pop("PUBLIC_BASE_URL", None)
    return env


def scratch_directory() -> tempfile.TemporaryDirectory[str]:
    """Beside the build, because /tmp is often in memory, where a sync costs nothing."""
    target = Path(__file__).parents[2] / "target"
    target.mkdir(exist_ok=True)
    return tempfile.TemporaryDirectory(prefix="bench-", dir=target)


@contextmanager
def installed(program: Path, postgres_url: str | None) -> Iterator[Installation]:
    env = env_without_settings()
    with ExitStack() as stack:
        directory = stack.enter_context(scratch_directory())
        env["TOOLGATE_DATA_DIR"] = directory
        if postgres_url:
            env["TOOLGATE_DATABASE_URL"] = stack.enter_context(scratch_database(postgres_url))
        yield Installation(program, Path(directory), env)


@contextmanager
def scratch_database(server_url: str) -> Iterator[str]:
    name = f"toolgate_bench_{secrets.token_hex(8)}"
    psql = ["psql", "--no-psqlrc", "--no-password", f"--dbname={server_url}", "--command"]
    output_of([*psql, f"CREATE DATABASE {name}"])
    try:
        yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
    finally:
        output_of([*psql, f"DROP DATABASE {name} WITH (FORCE)"])
