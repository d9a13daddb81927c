"""Each promise is a function from the evidence to its breaches."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from .evidence import Attempt, Evidence
from .mock.tools import HELD, READ
from .stage import STATELESS
from .web import NO_ANSWER

WITHDRAWAL_S = 1
MAY_HAVE_RUN = {"ok", "error", "unknown", "cancelled", "running"}
# Refusals that say that nothing can be stored.
UNRECORDABLE = {"log_unavailable", "approvals_unavailable"}

# When it happened, and what.
Breaches = Iterator[tuple[float, str]]
Promise = Callable[[Evidence], Breaches]


def breach(evidence: Evidence, attempt: Attempt) -> tuple[float, str]:
    records = [f"{each.outcome}/{each.code}" for each in evidence.records.get(attempt.mark, [])]
    return attempt.ended, (
        f"call {attempt.call_id} ({attempt.server}, {attempt.tool}, {attempt.era}) got "
        f"{attempt.status} {attempt.code or attempt.text} from {attempt.node or 'no node'}; "
        f"executions: {evidence.executed[attempt.call_id]}; records: {records}"
    )


def outcomes(evidence: Evidence, attempt: Attempt) -> list[str]:
    return [record.outcome for record in evidence.records.get(attempt.mark, [])]


def is_answered(attempt: Attempt) -> bool:
    return attempt.status == 200 and attempt.code not in {NO_ANSWER, *UNRECORDABLE}


def answers_are_recorded(evidence: Evidence) -> Breaches:
    for attempt in evidence.attempts:
        if is_answered(attempt) and not outcomes(evidence, attempt):
            yield breach(evidence, attempt)


def writes_are_recorded(evidence: Evidence) -> Breaches:
    attempts = evidence.attempts
    recorded = {each.call_id for each in attempts if MAY_HAVE_RUN & {*outcomes(evidence, each)}}
    for call_id, attempt in {each.call_id: each for each in attempts}.items():
        if attempt.tool != READ and evidence.executed[call_id] and call_id not in recorded:
            yield breach(evidence, attempt)


def nothing_runs_twice(evidence: Evidence) -> Breaches:
    for call_id, attempt in {each.call_id: each for each in evidence.attempts}.items():
        if evidence.executed[call_id] > 1:
            yield breach(evidence, attempt)


def one_record_each(evidence: Evidence) -> Breaches:
    for attempt in evidence.attempts:
        if len(outcomes(evidence, attempt)) > 1 and not is_lost_forward(evidence, attempt):
            yield breach(evidence, attempt)


def is_lost_forward(evidence: Evidence, attempt: Attempt) -> bool:
    """Whether a node died with the call, and the node that had forwarded it added a record."""
    codes = [record.code for record in evidence.records.get(attempt.mark, [])]
    met_a_kill = any(
        attempt.sent <= end and attempt.ended >= start for start, end in evidence.kills
    )
    return len(codes) == 2 and codes.count("outcome_unknown") == 1 and met_a_kill


def accounts_agree(evidence: Evidence) -> Breaches:
    """What a client or the log says of a call is what the upstream saw."""
    for attempt in evidence.attempts:
        said, records = outcomes(evidence, attempt), evidence.records.get(attempt.mark, [])
        has_run, has_result = evidence.executed[attempt.call_id] > 0, not attempt.code
        # Another attempt at a held call may be the one that ran.
        has_run_now = has_run and attempt.tool != HELD
        is_denied = said in (["refused"], ["failed"]) or "did not run" in attempt.text
        if (
            ((has_result or said == ["ok"]) and not has_run)
            or (has_run_now and is_denied)
            or (has_result and attempt.text.partition(" ")[0] != attempt.call_id)
            or (has_result and any(each.server != attempt.server for each in records))
            or (has_result and any(each.tool != attempt.tool for each in records))
        ):
            yield breach(evidence, attempt)


def changes_are_kept(evidence: Evidence) -> Breaches:
    for change in evidence.changes:
        yield from ((change.time, f"lost: {f}") for f in change.made if f not in evidence.facts)
        yield from ((change.time, f"back: {f}") for f in change.unmade if f in evidence.facts)


def is_overdue(evidence: Evidence, attempt: Attempt) -> bool:
    """Whether its key was withdrawn, and the database reachable, for a second before it."""
    since = attempt.sent - WITHDRAWAL_S
    return evidence.withdrawn.get(attempt.mark[0], since) < since and not any(
        start <= attempt.sent and end >= since for start, end in evidence.outages
    )


def withdrawals_hold(evidence: Evidence) -> Breaches:
    for attempt in evidence.attempts:
        got_through = evidence.executed[attempt.call_id] or not attempt.code
        if got_through and is_overdue(evidence, attempt):
            yield breach(evidence, attempt)


def nothing_fails(evidence: Evidence) -> Breaches:
    yield from (breach(evidence, attempt) for attempt in evidence.attempts if attempt.has_failed)
    yield from evidence.other_failures


def sessions_stay_whole(evidence: Evidence) -> Breaches:
    """The calls of one agent and era meet one session or process, on whichever node they arrive."""
    left: dict[tuple[str, ...], dict[str, float]] = defaultdict(dict)
    for attempt in evidence.attempts:
        if not attempt.code and attempt.server != STATELESS:
            places = left[attempt.agent, attempt.era, attempt.server]
            place = attempt.text.partition(" ")[2]
            if places and place != max(places, key=places.__getitem__):
                yield breach(evidence, attempt)
            places[place] = attempt.ended


ALWAYS: dict[str, Promise] = {
    "an answered call has its record": answers_are_recorded,
    "a write that reached the upstream has its record": writes_are_recorded,
    "no call runs twice": nothing_runs_twice,
    "a call has one record": one_record_each,
    "answers and records agree with the upstream": accounts_agree,
    "an acknowledged change is kept": changes_are_kept,
    "a withdrawn key or tool is refused after a second": withdrawals_hold,
}
UNFAILING: dict[str, Promise] = {"no request fails": nothing_fails}
UNDISTURBED: dict[str, Promise] = UNFAILING | {"a session is in one place": sessions_stay_whole}
