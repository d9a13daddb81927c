"""Runs the actors, each on a thread, and tells when they have all got through."""

import math
import threading
import time
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import cycle, product

from .actors import Actors, Caller, TurnFailed
from .client import ERAS
from .evidence import Attempt, Evidence
from .promises import WITHDRAWAL_S
from .stage import SERVERS, Stage, new_agent
from .waiting import Broken, wait_until
from .web import TEAM

# How long the server takes over each agent's calls. The slow ones are in flight at any fault.
AGENTS = {"quick": 0, "slow": 0.15}
# A caller has recovered once this many calls in a row have worked.
STREAK = 6
REST_AFTER_FAILURE_S = 0.1


@dataclass
class Role:
    name: str
    turn: Callable[[], None]
    rest_s: float
    is_caller: bool = False
    streak: list[float] = field(default_factory=list)
    """When each turn since the last failure ended."""
    crash: Exception | None = None

    def play(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                self.turn()
                self.streak.append(time.monotonic())
                stop.wait(self.rest_s)
            except TurnFailed:
                self.streak = []
                stop.wait(max(self.rest_s, REST_AFTER_FAILURE_S))
            except Exception as error:
                self.crash = error
                raise

    def streak_since(self, since: float) -> list[float]:
        if self.crash:
            raise Broken(f"{self.name} stopped on {self.crash!r}")
        streak = self.streak
        return streak[bisect(streak, since) :]


@dataclass(frozen=True)
class Load:
    stage: Stage
    evidence: Evidence
    roles: list[Role]

    def attempts_since(self, since: float) -> list[Attempt]:
        return self.evidence.attempts_between(since, math.inf)

    def recovery_s(self, since: float) -> float:
        """Waits for every caller's unbroken run, and gives the time until the last one began."""
        callers = [role for role in self.roles if role.is_caller]
        began = [since]

        def lagging() -> list[str]:
            streaks = {role.name: role.streak_since(since) for role in callers}
            began[:] = [streak[0] for streak in streaks.values() if streak]
            return [name for name, streak in streaks.items() if len(streak) < STREAK]

        try:
            wait_until(lagging, f"{STREAK} good calls in a row")
        except Broken as error:
            codes = Counter(each.code for each in self.attempts_since(since) if each.has_failed)
            raise Broken(f"{error}, with the failures {dict(codes)}") from error
        return max(began) - since

    def wait_for_traffic(self, since: float) -> None:
        """Every actor gets through, and every node serves calls and refuses a withdrawn key."""
        self.recovery_s(since)

        def lacking() -> list[str]:
            attempts, withdrawn = self.attempts_since(since), self.evidence.withdrawn
            served = {each.node for each in attempts if not each.code and not each.may_fail}
            refused = {
                each.node
                for each in attempts
                if each.code in ("unauthorized", "unknown_tool")
                and each.sent > withdrawn.get(each.mark[0], each.sent) + WITHDRAWAL_S
            }
            nodes = [node for node in self.stage.nodes if str(node.port) not in served & refused]
            idle = [role.name for role in self.roles if not role.streak_since(since)]
            return idle + [node.log.stem for node in nodes]

        wait_until(lacking, "enough traffic")

    def spared(self, since: float, code: str, servers: list[str]) -> set[str]:
        return {*servers} - {
            each.server for each in self.attempts_since(since) if each.code == code
        }

    def wait_for_failures(self, since: float, code: str, servers: list[str]) -> None:
        wait_until(lambda: self.spared(since, code, servers), f"calls to end with {code}")


def cast(actors: Actors, rest_s: float) -> list[Role]:
    roles = []
    for (agent, pause), era, server in product(AGENTS.items(), ERAS, SERVERS):
        key = actors.new_key(agent)
        caller = Caller(actors, key, actors.client(era, key), server, pause)
        roles.append(Role(f"{agent} {era} {server}", caller.call, 0 if pause else rest_s, True))
    key = actors.new_key("quick")
    held, edits = cycle(product(ERAS, SERVERS)), cycle(product(["off", "on"], AGENTS))
    return [
        *roles,
        Role("approvals", lambda: actors.get_approval(key, *next(held)), 0.3),
        Role("edits", lambda: actors.edit(*reversed(next(edits))), 0.5),
        Role("revocations", lambda: actors.revoke_a_used_key("quick"), 0),
        Role("passing agents", actors.retire_a_used_agent, 0),
        Role("visits", lambda: actors.visit(key), 0.5),
    ]


@contextmanager
def under_load(stage: Stage, rest_s: float) -> Iterator[Load]:
    """The quick callers rest this long between calls."""
    for agent in AGENTS:
        stage.api.must("POST", f"{TEAM}/agents", new_agent(agent, SERVERS))
    evidence, stop = Evidence(), threading.Event()
    roles = cast(Actors(stage, evidence), rest_s)
    # The other nodes have a second to learn of all this.
    time.sleep(WITHDRAWAL_S if len(stage.nodes) > 1 else 0)
    threads = [threading.Thread(target=role.play, args=[stop], daemon=True) for role in roles]
    for thread in threads:
        thread.start()
    try:
        yield Load(stage, evidence, roles)
    finally:
        stop.set()
    for thread in threads:
        thread.join()
