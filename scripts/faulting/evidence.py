"""What the clients, the upstream and the gateway each have to say after a run."""

import json
from bisect import bisect
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .mock.tools import HELD
from .stage import Stage
from .waiting import PATIENCE_S
from .web import TEAM

# A record holds no arguments. So each request of a key has a size of its own, which names it.
Mark = tuple[str, int]
HELD_CODES = ("approval_pending", "approval_running")


@dataclass(frozen=True, slots=True)
class Attempt:
    """One request. Only a held call has several, with the same `call_id`."""

    call_id: str
    mark: Mark
    agent: str
    era: str
    server: str
    tool: str
    sent: float
    ended: float
    status: int
    code: str
    text: str
    node: str
    may_fail: bool
    """It hangs up, or goes past nginx to a node that may be down or must refuse it."""

    @property
    def has_failed(self) -> bool:
        is_held = self.tool == HELD and self.code in HELD_CODES
        return bool(self.code) and not is_held and not self.may_fail


@dataclass(frozen=True, slots=True)
class Record:
    outcome: str
    code: str | None
    server: str | None
    tool: str


@dataclass(frozen=True, slots=True)
class Change:
    """One that the API acknowledged, as the facts that it made true and false."""

    time: float
    made: tuple[str, ...]
    unmade: tuple[str, ...] = ()


@dataclass
class Evidence:
    """Times are those of `time.monotonic`."""

    attempts: list[Attempt] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    other_failures: list[tuple[float, str]] = field(default_factory=list)
    """Of requests that are not calls."""
    withdrawn: dict[str, float] = field(default_factory=dict)
    """When each key was revoked, or its agent's tools were turned off."""
    outages: list[tuple[float, float]] = field(default_factory=list)
    """When the database could not be reached."""
    kills: list[tuple[float, float]] = field(default_factory=list)
    """When nodes or servers were being killed."""
    executed: Counter[str] = field(default_factory=Counter)
    records: dict[Mark, list[Record]] = field(default_factory=lambda: defaultdict(list))
    facts: set[str] = field(default_factory=set)

    def attempts_between(self, start: float, end: float) -> list[Attempt]:
        # They are nearly in order: a thread may be held up between its clock and the list.
        first = bisect(self.attempts, start - PATIENCE_S, key=lambda attempt: attempt.ended)
        return [attempt for attempt in self.attempts[first:] if start <= attempt.ended < end]

    def collect(self, stage: Stage) -> None:
        """Adds the upstream's and the gateway's side."""
        api = stage.api
        # A call whose client hung up may still be on its way, so the upstream is asked twice.
        while self.executed != (executed := Counter(stage.ledger.executed())):
            self.executed = executed
            self.records.clear()
            for call in api.items(f"{TEAM}/calls"):
                record = Record(call["outcome"], call["code"], call["server"], call["tool"])
                self.records[call["key_id"], call["request_bytes"]].append(record)
        for entry in api.items(f"{TEAM}/audit"):
            self.facts.add(f"audit {entry['action']} {entry['subject_id']}")
        for approval in api.items(f"{TEAM}/approvals"):
            if approval["decided_at"]:
                self.facts.add(f"decided {approval['id']}")
        for agent in api.items(f"{TEAM}/agents"):
            name = agent["name"]
            self.facts.add(f"agent {name}")
            for version in api.items(f"{TEAM}/agents/{name}/versions"):
                self.facts.add(f"version {name} {version['version']}")
            for key in api.items(f"{TEAM}/agents/{name}/keys"):
                self.facts.add(f"key {key['id']}")
                if key["revoked_at"]:
                    self.facts.add(f"revoked {key['id']}")

    def save(self, path: Path) -> None:
        """A line for each request, with its executions and records."""
        with path.open("w") as file:
            for attempt in self.attempts:
                records = [asdict(record) for record in self.records.get(attempt.mark, [])]
                seen = {"executed": self.executed[attempt.call_id], "records": records}
                print(json.dumps(asdict(attempt) | seen), file=file)
