"""Plays phases one after another under one load, then judges each by the evidence."""

import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from time import monotonic as now

from benchmark.processes import BenchError

from . import doctoring
from .evidence import Evidence
from .load import Load, under_load
from .phases import steady
from .promises import ALWAYS, Promise, is_lost_forward, is_overdue
from .report import Verdict
from .stage import Stage
from .waiting import Broken, wait_until

RECOVERS = "the phase runs to its end without an operator"

Found = dict[str, list[tuple[float, str]]]


@dataclass(frozen=True)
class Phase:
    name: str
    play: Callable[[Load], str]
    further_promises: Mapping[str, Promise] = field(default_factory=dict)


@dataclass
class Played:
    phase: Phase
    start: float
    end: float = 0
    measured: str = ""
    stopped_by: str = ""


def play(phase: Phase, load: Load, start: float) -> Played:
    played = Played(phase, start)
    try:
        played.measured = phase.play(load)
        load.wait_for_traffic(now())
        wait_until(lambda: not all(node.is_ready() for node in load.stage.nodes), "readiness")
    except (Broken, BenchError, subprocess.SubprocessError) as error:
        played.stopped_by = str(error)
    played.end = now()
    print(f"{phase.name}: {played.stopped_by or played.measured}", file=sys.stderr)
    return played


def check(promises: Mapping[str, Promise], evidence: Evidence) -> Found:
    return {name: [*promise(evidence)] for name, promise in promises.items()}


def judge(played: Played, evidence: Evidence, of_the_run: Found) -> Verdict:
    def is_within(time: float) -> bool:
        return played.start <= time < played.end

    attempts = evidence.attempts_between(played.start, played.end)
    changes = [each for each in evidence.changes if is_within(each.time)]
    found = of_the_run | check(played.phase.further_promises, replace(evidence, attempts=attempts))
    breaches = {name: [text for at, text in each if is_within(at)] for name, each in found.items()}
    breaches[RECOVERS] = [played.stopped_by] if played.stopped_by else []
    cells = {
        "Seconds": f"{played.end - played.start:.0f}",
        "Calls": str(len(attempts)),
        "Failed": str(sum(each.has_failed for each in attempts)),
        "Two records": str(sum(is_lost_forward(evidence, each) for each in attempts)),
        "Changes": str(len(changes)),
        "Withdrawn": str(sum(is_overdue(evidence, each) for each in attempts)),
        "Measured": played.measured,
    }
    return Verdict(
        played.phase.name, cells, {name: each for name, each in breaches.items() if each}
    )


def judge_checks(evidence: Evidence, like: Verdict) -> Verdict:
    noticed = doctoring.is_noticed(evidence)
    missed = [name for name, is_noticed in noticed.items() if not is_noticed]
    measured = f"{len(noticed) - len(missed)} of {len(noticed)} forgeries noticed"
    cells = dict.fromkeys(like.cells, "") | {"Measured": measured}
    return Verdict("doctored", cells, {"a check notices a forgery": missed} if missed else {})


def hold(stage: Stage, phases: Sequence[Phase], rest_s: float) -> list[Verdict]:
    played: list[Played] = []
    started, starts_steadily = now(), phases[0].play is steady
    with under_load(stage, rest_s) as load:
        if not starts_steadily:
            load.recovery_s(started)
        for phase in phases:
            played.append(play(phase, load, played[-1].end if played else started))
    played[-1].end = now()
    load.evidence.collect(stage)
    # A held call's attempts may lie in two phases, so what always holds is checked on the whole.
    found = check(ALWAYS, load.evidence)
    verdicts = [judge(each, load.evidence, found) for each in played]
    if starts_steadily:
        attempts = load.evidence.attempts_between(played[0].start, played[0].end)
        verdicts.insert(1, judge_checks(replace(load.evidence, attempts=attempts), verdicts[0]))
    if any(verdict.breaches for verdict in verdicts):
        load.evidence.save(stage.folder / "calls.jsonl")
    return verdicts
