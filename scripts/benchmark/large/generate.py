"""Fills an installation through its API, and its call log with real calls."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from ..api import Api
from ..rig import CREDENTIAL, Endpoint, Rig
from ..rows import Row
from ..toolgate import Gateway

PLATFORM = "@platform"
BIG_TEAM = "default"
TEMPLATE = "standard"
ADMIN = {"email": "admin@example.com", "password": "only for this benchmark"}
FILLING = Row("fill", "Filling the call log")
ATTACHED_SERVERS = 3


@dataclass(frozen=True)
class Size:
    """Each server has 50 tools. One team has a fifth of all, and the busiest agents."""

    teams: int = 200
    servers: int = 1000
    agents: int = 5000
    records: int = 5_000_000

    def tenth(self) -> "Size":
        return Size(self.teams // 10, self.servers // 10, self.agents // 10, self.records // 10)

    def owners(self, count: int) -> list[str]:
        others = [f"team-{1 + number % (self.teams - 1)}" for number in range(count - count // 5)]
        return [BIG_TEAM] * (count // 5) + others


def slug(number: int) -> str:
    return f"server_{number}"


def agent(number: int) -> str:
    return f"agent-{number}"


def generate(gateway: Gateway, rig: Rig, size: Size, callers: Path) -> None:
    """Writes each agent's key and tools to `callers`."""
    api, teams = gateway.api, sorted(set(size.owners(size.agents)))
    for team in teams:
        if team != BIG_TEAM:
            api.send("POST", "/teams", {"name": team})
    add_admin(api)
    shared = size.servers // 50
    owners = [PLATFORM] * shared + size.owners(size.servers - shared)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda each: add_server(api, rig, *each), enumerate(owners)))
    usable = {
        team: [slug(number) for number, owner in enumerate(owners) if owner in (team, PLATFORM)]
        for team in teams
    }
    for team, servers in usable.items():
        # Half of all agents get the first published server, so a change to it touches the most.
        template = {"name": TEMPLATE, "servers": [slug(0), *servers[1 - ATTACHED_SERVERS :]]}
        api.send("POST", f"/teams/{team}/templates", template)
    agents = enumerate(size.owners(size.agents))
    with ThreadPoolExecutor(4) as pool:
        listed = pool.map(lambda each: add_agent(api, usable[each[1]], *each), agents)
        callers.write_text(json.dumps(list(listed)))
    add_rare_outcomes(api, size.agents // 10)
    everyone = Endpoint("Toolgate", f"{api.url}/mcp", has_background_work=False, callers=callers)
    while everyone.calls_answered < size.records:
        rig.load(everyone, FILLING, seconds=size.records / 1_000_000)
    for team in teams:
        gateway.records(team)


def add_admin(api: Api) -> None:
    invitation = {"email": ADMIN["email"], "role": "owner"}
    link = api.send("POST", f"/teams/{BIG_TEAM}/invitations", invitation)["link"]
    api.send("POST", "/links/accept", {"token": link.split("#")[1], "name": "Admin", **ADMIN})


def add_server(api: Api, rig: Rig, number: int, team: str) -> None:
    header, value = CREDENTIAL.split(": ")
    request = {"slug": slug(number), "url": rig.catalog_url(number), "headers": {header: value}}
    api.send("POST", f"/teams/{team}/servers", request)
    if team == PLATFORM:
        api.send("PATCH", f"/servers/{slug(number)}/publication", {"all": True})


def add_agent(api: Api, usable: list[str], number: int, team: str) -> dict[str, object]:
    own = {"servers": random.Random(number).sample(usable, ATTACHED_SERVERS)}
    grants = {"template": TEMPLATE} if number % 2 else own
    made = api.send("POST", f"/teams/{team}/agents", {"name": agent(number), **grants})
    return {"key": made["key"], "tools": [it["name"] for it in made["tools"] if it["mode"] == "on"]}


def add_rare_outcomes(api: Api, agents: int) -> None:
    """A held and a refused call for each, at the far end of the log, where filters reach last."""
    for number in range(agents):
        path = f"/teams/{BIG_TEAM}/agents/{agent(number)}"
        write = next(it["name"] for it in api.send("GET", path)["tools"] if it["mode"] == "ask")
        caller = replace(api, token=api.send("POST", f"{path}/keys", {})["key"])
        for name in (write, "no_such_tool"):
            call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name}}
            with caller.open("POST", "/mcp", call) as response:
                response.read()
