"""Shows that each check can fail, by spoiling a copy of real evidence."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from . import promises, soak
from .evidence import Attempt, Evidence
from .mock.tools import READ, WRITE
from .promises import Promise
from .stage import STATEFUL
from .waiting import Broken


def spoiled_copies(real: Evidence) -> Iterator[tuple[str, Promise, Evidence]]:
    def find(is_wanted: Callable[[Attempt], bool]) -> Attempt:
        for attempt in filter(is_wanted, real.attempts):
            return attempt
        raise Broken("the load left too little evidence to doctor")

    def recorded(attempt: Attempt, *outcomes: str) -> Evidence:
        records = [replace(real.records[attempt.mark][0], outcome=each) for each in outcomes]
        return replace(real, records=real.records | {attempt.mark: records})

    def executed(attempt: Attempt, times: int) -> Evidence:
        return replace(real, executed=Counter({**real.executed, attempt.call_id: times}))

    def joined_by(attempt: Attempt) -> Evidence:
        return replace(real, attempts=[*real.attempts, attempt])

    read = find(lambda each: each.tool == READ and not each.code and each.server == STATEFUL)
    write = find(lambda each: each.tool == WRITE and not each.code)
    late = find(lambda each: bool(each.code) and promises.is_overdue(real, each))
    agree = promises.accounts_agree
    yield "a lost record of a read", promises.answers_are_recorded, recorded(read)
    yield "a lost record of a write", promises.writes_are_recorded, recorded(write)
    yield "a second execution", promises.nothing_runs_twice, executed(write, 2)
    yield "a second record", promises.one_record_each, recorded(write, "ok", "ok")
    yield "a read on record as refused", agree, recorded(read, "refused")
    yield "a result from nowhere", agree, executed(read, 0)
    yield "another call's result", agree, joined_by(replace(read, text=write.text))
    yield "a call on a revoked key", promises.withdrawals_hold, executed(late, 1)
    yield "a failed call", promises.nothing_fails, joined_by(replace(read, code="http_502"))
    elsewhere = joined_by(replace(read, text=f"{read.call_id} elsewhere"))
    yield "a second session", promises.sessions_stay_whole, elsewhere
    lost = replace(real, facts=real.facts - {real.changes[0].made[0]})
    yield "a lost change", promises.changes_are_kept, lost
    back = replace(real, facts=real.facts.union(*(change.unmade for change in real.changes)))
    yield "a removal undone", promises.changes_are_kept, back


def is_noticed(real: Evidence) -> dict[str, bool]:
    noticed = {
        name: len([*promise(spoiled)]) > len([*promise(real)])
        for name, promise, spoiled in spoiled_copies(real)
    }
    leak = [10 + 8 * reading / soak.READINGS for reading in range(soak.READINGS)]
    return noticed | {"a leak of 8 MiB in a soak": soak.grows(leak, soak.ALLOWED_MIB)}
