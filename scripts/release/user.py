"""Someone with an empty home outside the checkout, who runs commands."""

import os
import select
import subprocess
import sys
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from checks.tools import Word, temporary_folder

WAIT_S = 300
STOP_WAIT_S = 60
OWN_SETTINGS = ("TOOLGATE_", "PUBLIC_BASE_URL", "XDG_", "OTEL_", "UV_CACHE_DIR", "UV_TOOL_")


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        sys.exit(f"{Path(sys.argv[0]).name}: {otherwise}")


@dataclass
class Running:
    process: subprocess.Popen[bytes]
    printed: str = ""

    def read_until(self, text: str) -> str:
        """All that it has printed, up to the end of the first line with `text`."""
        output, program = self.process.stdout, self.process.args
        assert output
        while text not in self.printed:
            line = output.readline() if select.select([output], [], [], WAIT_S)[0] else b""
            expect(line, f"{program!r} did not print '{text}', only:\n{self.printed}")
            self.printed += line.decode()
        return self.printed


@dataclass
class User:
    home: Path
    env: dict[str, str]

    def run(self, *command: Word) -> str:
        return subprocess.check_output(
            command,
            cwd=self.home,
            env=self.env,
            stdin=subprocess.DEVNULL,
            text=True,
            timeout=WAIT_S,
        )

    @contextmanager
    def start(self, *command: Word) -> Iterator[Running]:
        process = subprocess.Popen(
            command, bufsize=0, cwd=self.home, env=self.env, stdout=subprocess.PIPE
        )
        try:
            yield Running(process)
        finally:
            process.terminate()
            try:
                process.wait(STOP_WAIT_S)
            finally:
                process.kill()

    @contextmanager
    def serve(self, *command: Word) -> Iterator[Running]:
        """Later commands go to this gateway."""
        with self.start(*command) as gateway:
            self.env["TOOLGATE_URL"] = gateway.read_until("is listening on").split()[-1]
            yield gateway
        status = gateway.process.returncode
        expect(status == 0, f"at SIGTERM the gateway ended with status {status}")

    def fetch(self, request: str | urllib.request.Request) -> str:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(request, timeout=WAIT_S) as response:
            return str(response.read().decode())


@contextmanager
def new_user() -> Iterator[User]:
    env = {name: value for name, value in os.environ.items() if not name.startswith(OWN_SETTINGS)}
    with temporary_folder() as home:
        yield User(home, env | {"HOME": str(home), "TOOLGATE_LISTEN": "127.0.0.1:0"})
