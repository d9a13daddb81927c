"""The faults. Each phase leaves everything running, and returns what it measured."""

import time
from collections.abc import Callable
from time import monotonic as now

from benchmark.processes import descendants

from .load import Load
from .mock.tools import CUT, READ, STALL
from .programs import Node, Program
from .stage import SERVERS, STATEFUL, STATELESS
from .storage import Postgres, SmallDisk
from .waiting import Broken, wait_until
from .web import TEAM

KILLS = 5
PILE_UP_S = 0.3
# A call may still be sent on a connection to a program that has just died.
NOTICE_S = 1
STALL_TIMEOUT_S = 1


def recovery(load: Load) -> str:
    return f"recovered in {load.recovery_s(now()):.1f} s"


def interrupted_writes(load: Load, since: float) -> int:
    """Those that ran, and whose callers got no result."""
    executed = set(load.stage.ledger.executed())
    attempts = [each for each in load.attempts_since(since) if each.has_failed]
    return len({each.call_id for each in attempts if each.tool != READ} & executed)


def steady(load: Load) -> str:
    return "no fault"


def until_a_write_is_cut_off(load: Load, fault: Callable[[], str]) -> str:
    started = now()
    for _ in range(KILLS):
        recovered = fault()
        if interrupted := interrupted_writes(load, started):
            return f"{interrupted} writes cut off; {recovered}"
    raise Broken(f"{KILLS} kills met no write in flight")


def kill_amid_calls(load: Load, *programs: Program) -> None:
    """Calls pile up at the servers first, so that the kill meets some of every kind."""
    with load.stage.ledger.in_mode(STALL):
        time.sleep(PILE_UP_S)
        started = now()
        for program in programs:
            program.kill()
        load.evidence.kills.append((started, now() + NOTICE_S))


def kill_one(load: Load) -> str:
    """The node with the most stdio processes dies, and the others must manage without it."""

    def fault() -> str:
        node = max(load.stage.nodes, key=lambda node: len(descendants(node.process.pid)))
        kill_amid_calls(load, node)
        try:
            return f"{recovery(load)} without the node"
        finally:
            node.start()

    return until_a_write_is_cut_off(load, fault)


def kill_all(load: Load) -> str:
    def fault() -> str:
        kill_amid_calls(load, *load.stage.nodes)
        for node in load.stage.nodes:
            node.start()
        return recovery(load)

    return until_a_write_is_cut_off(load, fault)


def rolling_restart(load: Load) -> str:
    signalled: list[tuple[Node, float]] = []
    for node in load.stage.nodes:
        signalled.append((node, now()))
        try:
            node.terminate()
        finally:
            node.kill()
            node.start()
    in_flight = sum(
        attempt.node == str(node.port) and attempt.sent < signal < attempt.ended
        for node, signal in signalled
        for attempt in load.attempts_since(signal)
    )
    if not in_flight:
        raise Broken("no call was in flight at any SIGTERM")
    return f"{in_flight} calls in flight at SIGTERM"


def stop_database(load: Load, database: Postgres, mode: str, outage_s: float) -> str:
    stopped = now()
    database.stop(mode)
    try:
        wait_until(lambda: any(map(Node.is_ready, load.stage.nodes)), "no node to be ready")
        time.sleep(max(0, stopped + outage_s - now()))
    finally:
        database.start()
        load.evidence.outages.append((stopped, now()))
    return f"down for {now() - stopped:.0f} s; {recovery(load)}"


def restart_upstream(load: Load) -> str:
    def fault() -> str:
        kill_amid_calls(load, load.stage.upstream)
        try:
            load.wait_for_failures(now(), "server_unreachable", [STATELESS, STATEFUL])
        finally:
            load.stage.upstream.start()
        return recovery(load)

    return until_a_write_is_cut_off(load, fault)


def misbehave(load: Load, mode: str, code: str) -> str:
    started = now()
    with load.stage.ledger.in_mode(mode):
        load.wait_for_failures(started, code, SERVERS)
        wait_until(lambda: not interrupted_writes(load, started), f"a write to end with {code}")
    return f"{interrupted_writes(load, started)} writes cut off"


def set_timeouts(load: Load, seconds: int) -> None:
    for server in SERVERS:
        load.stage.api.must("PATCH", f"{TEAM}/servers/{server}", {"timeout_seconds": seconds})


def stall_upstream(load: Load) -> str:
    set_timeouts(load, STALL_TIMEOUT_S)
    try:
        # By then, no call with the long time-out is left.
        load.recovery_s(now())
        cut_off = misbehave(load, STALL, "timeout")
    finally:
        set_timeouts(load, 120)
    return f"{cut_off}; {recovery(load)}"


def cut_replies(load: Load) -> str:
    return f"{misbehave(load, CUT, 'outcome_unknown')}; {recovery(load)}"


def fill_disk(load: Load, disk: SmallDisk, outage_s: float, then_kill: bool) -> str:
    started, node = now(), load.stage.nodes[0]

    def spared() -> set[str]:
        # The gateway frees room by itself, as it folds its journal.
        disk.fill()
        return load.spared(started, "log_unavailable", SERVERS)

    try:
        wait_until(spared, "calls to be refused")
        time.sleep(outage_s)
        if then_kill:
            node.kill()
    finally:
        disk.free()
    refused = sum(each.code == "log_unavailable" for each in load.attempts_since(started))
    if then_kill:
        node.start()
    return f"{refused} calls refused; {recovery(load)}"
