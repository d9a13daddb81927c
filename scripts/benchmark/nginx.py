"""The yardstick: nginx, forwarding the same traffic blindly."""

import os
import shutil
import socket
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from .processes import PROXY_CORE, BenchError, running
from .rig import CREDENTIAL, Endpoint, Rig
from .rows import Row

NAME = "nginx"


@contextmanager
def nginx(rig: Rig, row: Row, certificate: Path | None = None) -> Iterator[Endpoint]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port: int = probe.getsockname()[1]
    text = Path(__file__).with_name("nginx.conf").read_text()
    text = text.replace("@UPSTREAM@", str(rig.upstream_port))
    text = text.replace("@CREDENTIAL@", CREDENTIAL.replace(":", ""))
    tls = f" ssl; ssl_certificate '{certificate}'; ssl_certificate_key '{certificate}'"
    text = text.replace("@TLS@", f"{tls}; ssl_protocols TLSv1.3" if certificate else "")
    with serving(text, port, PROXY_CORE) as pid:
        url = f"{'https' if certificate else 'http'}://127.0.0.1:{port}{row.upstream.path}"
        yield Endpoint(NAME, url, pid, has_background_work=False, certificate=certificate)


@contextmanager
def serving(text: str, port: int, core: int | None, log: IO[str] | None = None) -> Iterator[int]:
    """Runs nginx with this configuration, where @LISTEN@ is the port. Gives its process id."""
    program = shutil.which(NAME, path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))
    if not program:
        raise BenchError("nginx is not installed; on Debian, run: apt install nginx-light")
    with tempfile.TemporaryDirectory(prefix="toolgate-nginx-") as directory:
        config = Path(directory, "nginx.conf")
        config.write_text(text.replace("@LISTEN@", str(port)))
        command: list[str | Path] = [program, "-e", "stderr", "-p", directory, "-c", config]
        with running(command, core, stderr=log) as proxy:
            wait_for_listener(port)
            yield proxy.pid


def wait_for_listener(port: int) -> None:
    for _ in range(500):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.01)
    raise BenchError("nginx did not start")
