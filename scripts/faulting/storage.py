"""A PostgreSQL server that can be stopped, and a small disk that can be filled."""

import errno
import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmark.processes import BenchError, output_of, read_line
from checks.tools import ROOT

from .mock.tools import MIB

DISK_BYTES = 64 * MIB


@contextmanager
def holding(wrapper: Sequence[str | Path], script: str, name: str) -> Iterator[tuple[int, str]]:
    """Keeps what a wrapper provides, until this process lets go or dies.

    Gives the wrapper's process id, and the line that the shell script prints inside it.
    """
    command = [*wrapper, "sh", "-ec", f"{script}; cat"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True) as holder:
        yield holder.pid, read_line(holder, name)


@dataclass(frozen=True)
class Postgres:
    url: str
    pg_ctl: Path
    data: Path

    def stop(self, mode: str) -> None:
        self.control("stop", f"--mode={mode}")

    def start(self) -> None:
        # Unlike `start`, it takes the options of the last run.
        self.control("restart", f"--log={self.data.with_name('log')}")

    def control(self, *arguments: str) -> None:
        command = [str(self.pg_ctl), *arguments, "--wait", f"--pgdata={self.data}"]
        owner, folder = self.data.stat().st_uid, self.data.parent
        done = subprocess.run(command, cwd=folder, user=owner, capture_output=True, check=False)
        if done.returncode != 0:
            raise BenchError(done.stderr.decode().strip())


@contextmanager
def postgres(log: Path) -> Iterator[Postgres]:
    script = 'echo "$TOOLGATE_TEST_DATABASE_URL $(command -v pg_ctl)"'
    with holding([ROOT / ".ci/with-postgres"], script, "PostgreSQL") as (_, line):
        url, pg_ctl = line.split(maxsplit=1)
        psql = Path(pg_ctl).with_name("psql")
        data = Path(output_of([psql, "-XAtc", "SHOW data_directory", url]).strip())
        try:
            yield Postgres(url, Path(pg_ctl), data)
        finally:
            shutil.copyfile(data.with_name("log"), log)


@dataclass(frozen=True)
class SmallDisk:
    """A tmpfs in a mount namespace of its own."""

    holder: int
    folder: Path

    @property
    def launcher(self) -> list[str]:
        return ["nsenter", f"--target={self.holder}", "--user", "--mount", "--preserve-credentials"]

    @property
    def ballast(self) -> Path:
        return Path(f"/proc/{self.holder}/root{self.folder}/ballast")

    def fill(self) -> None:
        with self.ballast.open("ab", buffering=0) as file:
            disk = os.fstatvfs(file.fileno())
            if disk.f_blocks * disk.f_frsize != DISK_BYTES:
                raise BenchError(f"{self.folder} is not on the small disk")
            try:
                while True:
                    file.write(bytes(MIB))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise

    def free(self) -> None:
        self.ballast.unlink(missing_ok=True)


@contextmanager
def small_disk(folder: Path) -> Iterator[SmallDisk]:
    folder.mkdir()
    wrapper = ["env", f"DISK={folder}", "unshare", "--user", "--map-root-user", "--mount"]
    script = f'mount -t tmpfs -o size={DISK_BYTES} tmpfs "$DISK"; echo mounted'
    with holding(wrapper, script, "unshare, which makes the small disk,") as (pid, _):
        yield SmallDisk(pid, folder)
