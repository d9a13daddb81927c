"""Tries each case on a node whose memory is capped."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..mock.tools import MIB, MODERN
from ..report import Verdict
from ..stage import SERVERS, STATELESS, STDIO, Stage, staged
from ..waiting import Broken
from . import crowds, from_clients, from_servers, in_fields
from .case import Case, Target

# An allocation past it fails, which ends the process.
MEMORY_CAP = 640 * MIB
# The short form is for a debug binary on a busy machine.
QUICK_S, QUICK_IN_SHORT_S = 5, 30
MOST_FILES, MOST_FILES_IN_SHORT = 16_384, 1024
# Cases that wait this long do so beside the others.
LONG_WAIT_S = 30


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
    if case.wait_s >= LONG_WAIT_S and seconds < case.wait_s - 1:
        breaches[f"it is given its {case.wait_s} s"] = [f"{seconds:.1f} s"]
    if next_code := target.call(STATELESS).code:
        breaches["the next call works"] = [next_code]
    peak = "" if node.has_ended() or case.wait_s >= LONG_WAIT_S else f"{node.mib('VmHWM'):.0f}"
    cells = {"Ends with": code, "Seconds": f"{seconds:.2f}", "Peak MiB": peak}
    return Verdict(case.name, cells, breaches)


def set_up(stage: Stage) -> tuple[Target, Target]:
    hasty = {from_servers.HASTY: STATELESS, from_servers.HASTY_STDIO: STDIO}
    for slug, kind in hasty.items():
        stage.add_server(slug, kind, timeout_seconds=from_servers.TIMEOUT_S)
    stage.add_server(from_servers.MODERN_ONLY, STATELESS, revision=MODERN)
    team = crowds.NEIGHBOURS_TEAM
    stage.api.must("POST", "/teams", {"name": team.rpartition("/")[2]})
    stage.add_server(crowds.NEIGHBOUR, STATELESS, team)
    nobody = Target(stage, "")
    target = nobody.as_new_agent("greedy", [*SERVERS, *hasty, from_servers.MODERN_ONLY])
    return target, nobody.as_new_agent("modest", [crowds.NEIGHBOUR], team)


def judge_all(cases: list[Case], target: Target, quick_s: float) -> list[Verdict]:
    node, verdicts = target.stage.nodes[0], []
    pool = ThreadPoolExecutor(max_workers=8)
    waiting = [pool.submit(judge, c, target, quick_s) for c in cases if c.wait_s >= LONG_WAIT_S]
    for case in (case for case in cases if case.wait_s < LONG_WAIT_S):
        node.forget_peak()
        verdicts.append(judge(case, target, quick_s))
        if node.has_ended():
            verdicts[-1].breaches["the node lives on"] = [f"status {node.process.returncode}"]
            node.start()
    return verdicts + [each.result() for each in waiting]


def try_all(binary: Path, folder: Path, is_short: bool) -> list[Verdict]:
    most_files = MOST_FILES_IN_SHORT if is_short else MOST_FILES
    launcher = ["prlimit", f"--data={MEMORY_CAP}", f"--nofile={most_files}"]
    settings = {"TOOLGATE_MAX_STDIO_PROCESSES": str(crowds.STDIO_PROCESSES)}
    with staged(binary, folder, settings, launcher=launcher) as stage:
        target, neighbour = set_up(stage)
        singles = [*from_clients.cases(), *in_fields.cases(), *from_servers.cases()]
        verdicts = []
        # Crowds come apart, because they would push out the connections that wait.
        for cases in (singles, crowds.cases(neighbour, most_files)):
            chosen = [case for case in cases if not (is_short and case.is_long)]
            verdicts += judge_all(chosen, target, QUICK_IN_SHORT_S if is_short else QUICK_S)
        return verdicts
