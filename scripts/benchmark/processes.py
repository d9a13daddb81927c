"""Starts pinned processes, and reads their CPU time and memory from Linux."""

import os
import resource
import select
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

PROXY_CORE = 0
RIG_CORE = 1
LINE_WAIT_S = 120
STOP_WAIT_S = 15


class BenchError(Exception):
    """Ends the run with a message for the person who started it."""


@contextmanager
def running(
    command: Sequence[str | Path],
    core: int | None,
    env: Mapping[str, str] | None = None,
    stderr: IO[str] | None = None,
) -> Iterator[subprocess.Popen[bytes]]:
    """Runs `command` on one core, or on any, with pipes for its input and output."""
    pinned = command if core is None else ["taskset", "--cpu-list", str(core), *command]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        pinned, bufsize=0, stdin=pipe, stdout=pipe, stderr=stderr, env=env
    ) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(STOP_WAIT_S)
            except subprocess.TimeoutExpired:
                process.kill()


def read_line(process: subprocess.Popen[bytes], name: str) -> str:
    assert process.stdout
    if not select.select([process.stdout], [], [], LINE_WAIT_S)[0]:
        raise BenchError(f"{name} printed nothing for {LINE_WAIT_S} s")
    line: bytes = process.stdout.readline()
    if not line:
        raise BenchError(f"{name} failed with status {process.wait()}")
    return line.decode().strip()


def output_of(command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> str:
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise BenchError(f"{Path(command[0]).name} failed: {done.stderr.strip()}")
    return done.stdout


def allow_many_files() -> None:
    """For this process and those that it starts."""
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))


def threads(pid: int) -> list[Path]:
    return list(Path(f"/proc/{pid}/task").glob("*"))


def descendants(pid: int) -> list[int]:
    children: list[int] = []
    for thread in threads(pid):
        with suppress(FileNotFoundError, ProcessLookupError):
            children += map(int, (thread / "children").read_text().split())
    return children + [later for child in children for later in descendants(child)]


def pin(pid: int, *cores: int) -> None:
    for thread in threads(pid):
        with suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread.name), cores)


def own_cpu_us(pid: int) -> float:
    """Reads the process's CPU clock, which counts nanoseconds and includes ended threads."""
    # The id that clock_getcpuclockid(3) returns on Linux. Python does not wrap that call.
    return time.clock_gettime_ns((~pid << 3) | 2) / 1000


def tree_cpu_us(pid: int) -> float:
    """The CPU time of a process and all its descendants, living or ended."""
    total = 0.0
    for member in [pid, *descendants(pid)]:
        with suppress(OSError):
            fields = Path(f"/proc/{member}/stat").read_text().rpartition(")")[2].split()
            ended_children_ticks = int(fields[13]) + int(fields[14])
            total += own_cpu_us(member) + ended_children_ticks * 1e6 / os.sysconf("SC_CLK_TCK")
    return total


def tree_memory_mib(pid: int) -> float:
    """Resident memory. Pages that several processes share count for each."""
    pages = 0
    for member in [pid, *descendants(pid)]:
        with suppress(FileNotFoundError, ProcessLookupError):
            pages += int(Path(f"/proc/{member}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


@contextmanager
def sampling_memory(pid: int) -> Iterator[list[float]]:
    """Gives a list that gains a reading every 50 ms."""
    samples = [tree_memory_mib(pid)]
    done = threading.Event()

    def sample() -> None:
        while not done.wait(0.05):
            samples.append(tree_memory_mib(pid))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield samples
    finally:
        done.set()
        sampler.join()


def added_memory_mib(pid: int, work: Callable[[], object]) -> float:
    """How far the kernel's high-water mark rises during `work`, which misses no short peak."""
    before = tree_memory_mib(pid)
    Path(f"/proc/{pid}/clear_refs").write_text("5")
    work()
    return peak_memory_mib(pid) - before


def peak_memory_mib(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
