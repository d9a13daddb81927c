"""The processes that are started, stopped and killed."""

import re
import signal
import socket
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from benchmark.processes import read_line, running

from .waiting import PATIENCE_S, Broken, wait_until
from .web import Connection


def reserve_port(stack: ExitStack) -> int:
    """A server can listen on it, and while that is down, no other process is handed the port."""
    holder = stack.enter_context(socket.socket())
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    port: int = holder.getsockname()[1]
    return port


@dataclass
class Program:
    """A server that prints a line once it listens."""

    stack: ExitStack
    command: Sequence[str | Path]
    env: Mapping[str, str]
    log: Path
    port: int
    process: subprocess.Popen[bytes] = field(init=False)

    def start(self) -> None:
        with self.log.open("a") as log:
            self.process = self.stack.enter_context(running(self.command, None, self.env, log))
        self.stack.callback(self.process.kill)
        read_line(self.process, self.log.stem)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def has_ended(self) -> bool:
        return self.process.poll() is not None


class Node(Program):
    def is_ready(self) -> bool:
        return Connection(self.port).send("GET", "/readyz", {}).status == 200

    def start(self) -> None:
        super().start()
        wait_until(lambda: not self.is_ready(), f"{self.log.stem} to be ready")

    def mib(self, figure: str) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(rf"{figure}:\s*(\d+)", status)[0]) / 1024

    def forget_peak(self) -> None:
        Path(f"/proc/{self.process.pid}/clear_refs").write_text("5")

    def terminate(self) -> None:
        self.process.send_signal(signal.SIGTERM)
        if status := self.process.wait(PATIENCE_S):
            raise Broken(f"{self.log.stem} ended with status {status} on SIGTERM")
