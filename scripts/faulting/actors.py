"""The agents and admins that make up the load. Each function is one turn of one of them."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import count

from .client import Client, call_params
from .evidence import Attempt, Change, Evidence
from .mock.tools import HELD, LEGACY, MODERN, READ, SPARE, WRITE, Json
from .promises import WITHDRAWAL_S
from .stage import STATELESS, Stage, new_agent
from .web import TEAM, Connection, Reply

NUMBERS = count(1)
SMALLEST_REQUEST = 400
REQUESTS_OF_A_KEY = 1000
RETRIES = 3


class TurnFailed(Exception):
    """What went wrong is in the evidence."""


@dataclass
class Key:
    agent: str
    id: str
    secret: str
    sizes: "count[int]" = field(default_factory=lambda: count(SMALLEST_REQUEST))


@dataclass(frozen=True)
class Actors:
    stage: Stage
    evidence: Evidence

    def expect(self, reply: Reply, what: str) -> Json:
        if reply.code:
            failure = f"{what} got {reply.status} {reply.code}"
            self.evidence.other_failures.append((time.monotonic(), failure))
            raise TurnFailed
        return reply.message

    def ask(self, method: str, path: str, body: Json | None = None) -> Json:
        return self.expect(self.stage.api.send(method, TEAM + path, body), f"{method} {path}")

    def acknowledged(self, *made: str, unmade: tuple[str, ...] = ()) -> None:
        self.evidence.changes.append(Change(time.monotonic(), made, unmade))

    def new_key(self, agent: str) -> Key:
        key = self.ask("POST", f"/agents/{agent}/keys", {})
        self.acknowledged(f"key {key['id']}", f"audit key.create {key['id']}")
        return Key(agent, key["id"], key["key"])

    def revoke(self, key: Key) -> None:
        self.ask("POST", f"/keys/{key.id}/revoke", {})
        self.evidence.withdrawn[key.id] = time.monotonic()
        self.acknowledged(f"revoked {key.id}", f"audit key.revoke {key.id}")

    def client(self, era: str, key: Key) -> Client:
        return Client(Connection(self.stage.api.port), era, key.secret)

    def call(
        self,
        client: Client,
        key: Key,
        server: str,
        tool: str,
        *,
        call_id: int = 0,
        pause: float = 0,
        may_fail: bool = False,
    ) -> Attempt:
        name, size, sent = str(call_id or next(NUMBERS)), next(key.sizes), time.monotonic()
        params = call_params(server, tool, {"id": name, "pause": pause})
        reply = client.request("tools/call", params, size)
        node = reply.headers.get("x-node", f":{client.connection.http.port}").rpartition(":")[2]
        attempt = Attempt(
            call_id=name,
            mark=(key.id, size),
            agent=key.agent,
            era=client.era,
            server=server,
            tool=tool,
            sent=sent,
            ended=time.monotonic(),
            status=reply.status,
            code=reply.code,
            text=reply.text,
            node=node,
            may_fail=may_fail,
        )
        self.evidence.attempts.append(attempt)
        return attempt

    def call_every_node(self, key: Key) -> list[Attempt]:
        clients = [Client(Connection(node.port), MODERN, key.secret) for node in self.stage.nodes]
        return [self.call(client, key, STATELESS, READ, may_fail=True) for client in clients]

    def use_key(self, key: Key) -> None:
        """So that each node has it in its cache."""
        for _ in range(RETRIES):
            if not any(attempt.code for attempt in self.call_every_node(key)):
                return
            time.sleep(0.1)

    def try_withdrawn(self, key: Key) -> None:
        time.sleep(WITHDRAWAL_S)
        self.call_every_node(key)

    def revoke_a_used_key(self, agent: str) -> None:
        key = self.new_key(agent)
        self.use_key(key)
        self.revoke(key)
        self.try_withdrawn(key)

    def retire_a_used_agent(self) -> None:
        name = f"passing-{next(NUMBERS)}"
        agent = self.ask("POST", "/agents", new_agent(name, [STATELESS]))
        self.acknowledged(f"audit agent.create {agent['id']}")
        key = Key(name, agent["keys"][0]["id"], agent["key"])
        self.use_key(key)
        self.ask("POST", f"/agents/{name}/tools", {"pattern": "*", "mode": "off"})
        self.evidence.withdrawn[key.id] = time.monotonic()
        self.try_withdrawn(key)
        self.ask("DELETE", f"/agents/{name}")
        self.acknowledged(f"audit agent.remove {agent['id']}", unmade=(f"agent {name}",))

    def edit(self, agent: str, mode: str) -> None:
        edited = self.ask("POST", f"/agents/{agent}/tools", {"pattern": f"*{SPARE}", "mode": mode})
        self.acknowledged(f"version {agent} {edited['version']}")

    def get_approval(self, key: Key, era: str, server: str) -> None:
        """After the approval, the call is repeated on three connections at once."""
        call_id = next(NUMBERS)

        def attempt(_: object = None) -> Attempt:
            return self.call(self.client(era, key), key, server, HELD, call_id=call_id)

        link = re.search(r"apr-\w+", attempt().text)
        if not link:
            raise TurnFailed
        self.ask("POST", f"/approvals/{link[0]}/approve", {})
        self.acknowledged(f"decided {link[0]}", f"audit approval.approve {link[0]}")
        with ThreadPoolExecutor() as pool:
            for _ in range(RETRIES):
                codes = {each.code for each in pool.map(attempt, range(3))}
                if "" in codes:
                    return
                if codes == {"approval_running"}:
                    # It ran on a node that has died, and each repeat would wait for seconds.
                    break
                time.sleep(0.1)
        raise TurnFailed

    def visit(self, key: Key) -> None:
        """Opens a session, lists the tools, and hangs up on a call of each era."""
        visitor = self.client(LEGACY, key)
        self.expect(visitor.open_session(), "initialize")
        self.expect(visitor.request("tools/list", {}), "tools/list")
        for client in (visitor, self.client(MODERN, key)):
            client.connection = Connection(self.stage.api.port, wait_s=0.1)
            self.call(client, key, STATELESS, WRITE, pause=0.3, may_fail=True)


@dataclass
class Caller:
    """An agent that reads and writes in turn, on one connection and in one session."""

    actors: Actors
    key: Key
    client: Client
    server: str
    pause: float
    calls: int = 0

    def call(self) -> None:
        if self.client.era == LEGACY and not self.client.session:
            self.actors.expect(self.client.open_session(), "initialize")
        self.calls += 1
        if self.calls % REQUESTS_OF_A_KEY == 0:
            old, self.key = self.key, self.actors.new_key(self.key.agent)
            self.client.key = self.key.secret
            self.actors.revoke(old)
        tool = WRITE if self.calls % 2 else READ
        if self.actors.call(self.client, self.key, self.server, tool, pause=self.pause).code:
            raise TurnFailed
