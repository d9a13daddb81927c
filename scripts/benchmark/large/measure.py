"""Measures each row on the large installation, and for comparison on a tenth of it."""

import json
import math
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from .. import nginx, toolgate
from ..measure import Bench, Result
from ..processes import added_memory_mib, own_cpu_us, peak_memory_mib
from ..rig import Endpoint, with_upstream
from ..rows import LARGE_ROWS, Row
from . import console, requests
from .generate import Size, generate

TRIES = 20
# What is this slow has missed its target, and is not worth the wait for more tries.
PATIENCE_S = 4
CHANGE_PAUSE_S = 0.05
QUIET_SHARE = 0.1
COMPARED = ["ready", "change", "lists", "filters", "charts", "commands", "memory"]


def p95_ms(work: Callable[[], object]) -> float:
    """The first try counts like the others, so nothing is warmed up."""
    times: list[float] = []
    while len(times) < TRIES and sum(times) < PATIENCE_S:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return sorted(times)[math.ceil(len(times) * 0.95) - 1] * 1000


def cpu_until_quiet_s(pid: int) -> float:
    """A start runs the hourly jobs, and one reads every record that came since its last run."""
    used_s = -1.0
    while (now_s := own_cpu_us(pid) / 1e6) - used_s > QUIET_SHARE:
        used_s = now_s
        time.sleep(1)
    return now_s


@dataclass
class Stage:
    bench: Bench
    gateway: toolgate.Gateway
    callers: Path
    results: dict[str, Result] = field(default_factory=dict)
    exports_peak_mib: float = 0

    def measure(self, row: Row) -> Result:
        if row.name not in self.results:
            self.results[row.name] = getattr(self, row.name.removeprefix("large-"))(row)
        return self.results[row.name]

    def ready(self, row: Row) -> Result:
        return Result(row, {toolgate.NAME: [self.gateway.ready_ms]})

    def memory(self, row: Row) -> Result:
        """After every agent has had calls, and after the rows before this one."""
        self.bench.rig.load(self.everyone(), row, self.bench.seconds)
        peak = max(self.exports_peak_mib, peak_memory_mib(self.gateway.pid))
        return Result(row, {toolgate.NAME: [peak]})

    def everyone(self) -> Endpoint:
        url = f"{self.gateway.api.url}/mcp"
        return Endpoint(toolgate.NAME, url, self.gateway.pid, callers=self.callers)

    def call(self, row: Row) -> Result:
        with nginx.nginx(self.bench.rig, row) as floor:
            endpoint = self.gateway.set_up(self.bench.rig, row)
            result = self.bench.alternate(row, [floor, endpoint])
        self.gateway.take_down()
        return result

    def spread(self, row: Row) -> Result:
        with nginx.nginx(self.bench.rig, row) as floor:
            floor = replace(
                floor, url=floor.url.replace("/mcp", "/catalog/0"), callers=self.callers
            )
            return self.bench.alternate(row, [floor, self.everyone()])

    @contextmanager
    def changing(self) -> Iterator[Callable[[str], object]]:
        """Gives a function that makes the change of that name."""
        api, turns = self.gateway.api, dict.fromkeys(requests.changes(0), 0)

        def change(name: str) -> None:
            turns[name] += 1
            api.send(*requests.changes(turns[name])[name])

        api.send("POST", f"{requests.TEAM}/agents", {"name": "changing", "servers": [requests.OWN]})
        try:
            yield change
        finally:
            api.send("DELETE", f"{requests.TEAM}/agents/changing")

    def change(self, row: Row) -> Result:
        with self.changing() as change:
            names = requests.changes(0)
            return Result.worst_of(row, {name: p95_ms(partial(change, name)) for name in names})

    def calm(self, row: Row) -> Result:
        """With few connections, so that a call's time is not spent in a queue."""
        result, few = Result(row), replace(row, connections=8)
        load = partial(self.bench.rig.load, self.everyone(), few, self.bench.seconds)
        with self.changing() as change, ThreadPoolExecutor(1) as pool:
            for _ in range(self.bench.rounds):
                undisturbed, disturbed = load(), pool.submit(load)
                while not disturbed.done():
                    for name in requests.changes(0):
                        change(name)
                        time.sleep(CHANGE_PAUSE_S)
                result.add(toolgate.NAME, disturbed.result().p99_us / undisturbed.p99_us)
        return result

    def time_gets(self, row: Row, paths: list[str]) -> Result:
        get = self.gateway.api.drain
        return Result.worst_of(row, {it: p95_ms(partial(get, f"/api/v1{it}")) for it in paths})

    def lists(self, row: Row) -> Result:
        return self.time_gets(row, requests.LISTS)

    def filters(self, row: Row) -> Result:
        return self.time_gets(row, requests.FILTERS)

    def charts(self, row: Row) -> Result:
        return self.time_gets(row, requests.CHARTS)

    def commands(self, row: Row) -> Result:
        cli = self.gateway.cli
        times = {line: p95_ms(partial(cli, *line.split())) for line in requests.COMMANDS}
        return Result.worst_of(row, times)

    def console(self, row: Row) -> Result:
        return Result.worst_of(row, console.time_screens(self.gateway.api.url, requests.SCREENS))

    def export(self, row: Row) -> Result:
        pid, get = self.gateway.pid, self.gateway.api.drain
        # Measuring them resets the high-water mark.
        self.exports_peak_mib = peak_memory_mib(pid)
        added = {it: added_memory_mib(pid, partial(get, f"/api/v1{it}")) for it in requests.EXPORTS}
        return Result.worst_of(row, added)


@contextmanager
def staged(bench: Bench, program: Path, size: Size, folder: Path) -> Iterator[Stage]:
    """Generates the installation, unless `folder` has it. Its servers' URLs hold the port."""
    port_file = folder / "upstream-port"
    directory, callers = folder / "data", folder / "callers.json"
    is_kept = port_file.exists()
    port = int(port_file.read_text()) if is_kept else 0
    env = toolgate.env_without_settings() | {"TOOLGATE_DATA_DIR": str(directory)}
    installation = toolgate.Installation(program, directory, env)
    with with_upstream(bench.rig.program, port) as rig:
        if not is_kept:
            print(f"Generating {json.dumps(vars(size))}", file=sys.stderr, flush=True)
            folder.mkdir(parents=True)
            with installation.serve() as gateway:
                generate(gateway, rig, size, callers)
            port_file.write_text(str(rig.upstream_port))
        with installation.serve() as gateway:
            print(f"Start-up took {cpu_until_quiet_s(gateway.pid):.1f} s of CPU", file=sys.stderr)
            yield Stage(replace(bench, rig=rig), gateway, callers)


def measure_large(bench: Bench, rows: list[Row], kept: Path | None) -> Iterator[Result]:
    if not rows or not bench.program:
        return
    growth = next((row for row in rows if row.name == "large-growth"), None)
    compared = [row for row in LARGE_ROWS if row.name.removeprefix("large-") in COMPARED]
    with ExitStack() as stack:
        folder = kept.resolve() if kept else Path(stack.enter_context(toolgate.scratch_directory()))
        with staged(bench, bench.program, Size(), folder / "whole") as whole:
            yield from (whole.measure(row) for row in rows if row is not growth)
            large = [whole.measure(row) for row in compared if growth]
        if growth:
            with staged(bench, bench.program, Size().tenth(), folder / "tenth") as tenth:
                ratios = {
                    it.row.title: it.value(toolgate.NAME)
                    / tenth.measure(it.row).value(toolgate.NAME)
                    for it in large
                }
            yield Result.worst_of(growth, ratios)
