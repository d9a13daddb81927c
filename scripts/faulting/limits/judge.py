"""Tries each case on a node whose memory is capped."""

import resource
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..mock.tools import MIB
from ..programs import Node
from ..report import Verdict
from ..stage import SERVERS, STATELESS, STDIO, Stage
from ..waiting import Broken
from . import crowds, from_clients, from_servers
from .case import Case, Target

SETTINGS = {"TOOLGATE_MAX_STDIO_PROCESSES": str(crowds.STDIO_PROCESSES)}
QUICK_S = 5
# The short form is for a debug binary on a busy machine.
QUICK_IN_SHORT_S = 30
# Cases that wait this long do so beside the others.
BACKGROUND_S = 30


def cap_memory(node: Node, mib: int) -> None:
    """An allocation past the cap fails, which ends the process. The peak starts anew."""
    pid = node.process.pid
    _, hard = resource.prlimit(pid, resource.RLIMIT_DATA)
    resource.prlimit(pid, resource.RLIMIT_DATA, (mib * MIB, hard))
    Path(f"/proc/{pid}/clear_refs").write_text("5")


def judge(case: Case, target: Target, quick_s: float) -> Verdict:
    started, node = time.monotonic(), target.stage.nodes[0]
    try:
        code = case.send(target) or "accepted"
    except (OSError, Broken) as error:
        code = repr(error)
    seconds, breaches = time.monotonic() - started, {}
    if code not in case.codes.split():
        breaches[f"it ends with {' or '.join(case.codes.split())}"] = [code]
    if seconds > case.wait_s + quick_s:
        breaches[f"it ends within {case.wait_s + quick_s} s"] = [f"{seconds:.1f} s"]
    if next_code := target.call(STATELESS).code:
        breaches["the next call works"] = [next_code]
    peak = "" if node.has_ended() or case.wait_s >= BACKGROUND_S else f"{node.mib('VmHWM'):.0f}"
    cells = {"Ends with": code, "Seconds": f"{seconds:.2f}", "Peak MiB": peak}
    return Verdict(case.name, cells | {"Cap MiB": str(case.cap_mib)}, breaches)


def set_up(stage: Stage) -> tuple[Target, Target]:
    hasty = {from_servers.HASTY: STATELESS, from_servers.HASTY_STDIO: STDIO}
    for slug, kind in hasty.items():
        stage.add_server(slug, kind, timeout_seconds=from_servers.TIMEOUT_S)
    team = crowds.NEIGHBOURS_TEAM
    stage.api.must("POST", "/teams", {"name": team.rpartition("/")[2]})
    stage.add_server(crowds.NEIGHBOUR, STATELESS, team)
    nobody = Target(stage, "")
    target = nobody.as_new_agent("greedy", [*SERVERS, *hasty])
    return target, nobody.as_new_agent("modest", [crowds.NEIGHBOUR], team)


def try_all(stage: Stage, is_short: bool) -> list[Verdict]:
    (target, neighbour), node = set_up(stage), stage.nodes[0]
    cases = [*from_clients.cases(), *from_servers.cases(), *crowds.cases(neighbour)]
    cases = [case for case in cases if not (is_short and case.is_long)]
    quick_s, verdicts = QUICK_IN_SHORT_S if is_short else QUICK_S, []
    pool = ThreadPoolExecutor(len(cases))
    waiting = [pool.submit(judge, c, target, quick_s) for c in cases if c.wait_s >= BACKGROUND_S]
    pool.shutdown(wait=False)
    for case in (case for case in cases if case.wait_s < BACKGROUND_S):
        cap_memory(node, case.cap_mib)
        verdicts.append(judge(case, target, quick_s))
        if node.has_ended():
            verdicts[-1].breaches["the node lives on"] = [f"status {node.process.returncode}"]
            node.start()
    return verdicts + [each.result() for each in waiting]
