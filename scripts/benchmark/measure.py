"""The method. Shared machines drift, so short rounds alternate and the median ratio counts."""

import time
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from statistics import median

from . import certificate, nginx, toolgate
from .processes import PROXY_CORE, RIG_CORE, added_memory_mib, pin, sampling_memory, tree_memory_mib
from .rig import CREDENTIAL, Endpoint, Rig, with_upstream
from .rows import Extra, Figure, Row

IDLE_WAIT_S = 2
MESSAGE_MIB = 16
# A search with the model is slow, and a percentile needs some hundreds of them.
MODEL_ROUND_FACTOR = 5


@dataclass
class Result:
    row: Row
    rounds: dict[str, list[float]] = field(default_factory=dict)
    # Toolgate's figure for each thing that the row covers. The worst is the row's.
    parts: dict[str, float] = field(default_factory=dict)

    @staticmethod
    def worst_of(row: Row, parts: dict[str, float]) -> "Result":
        return Result(row, {toolgate.NAME: [max(parts.values())]}, parts)

    def add(self, name: str, value: float) -> None:
        self.rounds.setdefault(name, []).append(value)

    def value(self, name: str) -> float:
        return median(self.rounds[name])

    def ratio(self, name: str) -> float | None:
        """The median, over the rounds, of the figure divided by nginx's."""
        if not self.row.figure.is_relative:
            return None
        pairs = zip(self.rounds[name], self.rounds[nginx.NAME], strict=True)
        ratios = [value / floor for value, floor in pairs if floor > 0]
        return median(ratios) if ratios else None

    def is_met(self) -> bool | None:
        if self.row.target is None or toolgate.NAME not in self.rounds:
            return None
        is_relative = self.row.figure.is_relative
        reached = self.ratio(toolgate.NAME) if is_relative else self.value(toolgate.NAME)
        return reached is not None and reached <= self.row.target


@dataclass(frozen=True)
class Bench:
    rig: Rig
    program: Path | None
    peers: list[Endpoint]
    postgres_url: str | None
    rounds: int
    seconds: float
    model: str | None

    def measure(self, row: Row) -> Result:
        """Starts nginx and Toolgate afresh, so that no row inherits another's memory."""
        if row.figure in (Figure.FIRST_START, Figure.RESTART):
            return self.time_starts(row)
        if row.figure is Figure.SEARCH:
            return self.time_searches(row)
        if row.figure is Figure.WORKERS:
            return self.compare_workers(row)
        with ExitStack() as stack:
            pem = stack.enter_context(certificate.with_its_key()) if row.over_tls else None
            proxies = [stack.enter_context(nginx.nginx(self.rig, row, pem))]
            gateway = None
            if self.program:
                postgres_url = self.postgres_url if row.on_postgres else None
                installation = stack.enter_context(toolgate.installed(self.program, postgres_url))
                gateway = stack.enter_context(installation.serve(certificate=pem))
                proxies.append(gateway.set_up(self.rig, row))
            proxies += self.peers if row.fits_peers else []
            is_timed = row.figure.is_relative or row.figure is Figure.OWN_CPU
            result = (self.alternate if is_timed else self.weigh)(row, proxies)
            if gateway and row.scenario != "list":
                gateway.check_records(proxies[1].calls_answered)
            return result

    def alternate(self, row: Row, proxies: list[Endpoint]) -> Result:
        result = Result(row)
        for number in range(self.rounds):
            direct_us = self.direct_p50_us(row) if row.figure is Figure.LATENCY else None
            for proxy in reversed(proxies) if number % 2 else proxies:
                taken = self.rig.load(proxy, row, self.seconds)
                value = taken.cpu_us_per_call if direct_us is None else taken.p50_us - direct_us
                result.add(proxy.name, value)
        return result

    def direct_p50_us(self, row: Row) -> float:
        url = self.rig.upstream_url(row)
        direct = Endpoint("the upstream", url, headers=[CREDENTIAL], has_background_work=False)
        return self.rig.load(direct, row, self.seconds).p50_us

    def weigh(self, row: Row, proxies: list[Endpoint]) -> Result:
        result = Result(row)
        for proxy in proxies:
            assert proxy.pid
            if row.figure is Figure.BUFFERS:
                added = added_memory_mib(
                    proxy.pid, partial(self.rig.load, proxy, row, self.seconds)
                )
                result.add(proxy.name, added / MESSAGE_MIB)
                continue
            with sampling_memory(proxy.pid) as samples:
                # Each connection makes one call to warm up, and one more.
                self.rig.load(proxy, row, seconds=0)
            if row.figure is Figure.IDLE_MEMORY:
                time.sleep(IDLE_WAIT_S)
                samples = [tree_memory_mib(proxy.pid)]
            result.add(proxy.name, max(samples))
        return result

    def compare_workers(self, row: Row) -> Result:
        """Both gateways may use both cores, which they share with the rig."""
        if not self.program:
            return Result(row)
        with ExitStack() as stack:
            gateways = []
            for workers in (1, 2):
                installation = stack.enter_context(toolgate.installed(self.program, None))
                gateway = stack.enter_context(installation.serve(workers))
                pin(gateway.pid, PROXY_CORE, RIG_CORE)
                gateways.append(replace(gateway.set_up(self.rig, row), name=str(workers)))
            rounds = self.alternate(row, gateways).rounds
        pairs = zip(rounds["1"], rounds["2"], strict=True)
        return Result(row, {toolgate.NAME: [two / one for one, two in pairs]})

    def time_searches(self, row: Row) -> Result:
        """As one client sees them, from its request to the end of the answer."""
        result = Result(row)
        if not self.program:
            return result
        seconds = self.seconds * (MODEL_ROUND_FACTOR if row.extra is Extra.MODEL else 1)
        with (
            with_upstream(self.rig.program, 0, row.size) as rig,
            toolgate.installed(self.program, None) as installation,
            installation.serve() as gateway,
        ):
            endpoint = gateway.set_up(rig, row)
            if row.extra is Extra.MODEL:
                gateway.use_model(self.model)
            for _ in range(self.rounds):
                gateway.check_ranking(by_meaning=row.extra is Extra.MODEL)
                result.add(toolgate.NAME, rig.load(endpoint, row, seconds).p99_us / 1000)
            gateway.check_records(endpoint.calls_answered)
        return result

    def time_starts(self, row: Row) -> Result:
        """From starting the process to a 200 from /readyz."""
        result = Result(row)
        if not self.program:
            return result
        for _ in range(self.rounds):
            with toolgate.installed(self.program, None) as installation:
                if row.figure is Figure.RESTART:
                    with installation.serve() as gateway:
                        gateway.set_up(self.rig, row)
                with installation.serve() as gateway:
                    result.add(toolgate.NAME, gateway.ready_ms)
        return result
