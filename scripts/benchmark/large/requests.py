"""What is asked of a large installation. Everything is about its biggest team, or all teams."""

from datetime import UTC, datetime, timedelta

from .generate import BIG_TEAM, PLATFORM, TEMPLATE, agent, slug

TEAM = f"/teams/{BIG_TEAM}"
SHARED = slug(0)
OWN = slug(20)
# The one has a template of its own, and the other shares one.
ALONE, SHARING = agent(0), agent(1)
MONTH_AGO = f"{datetime.now(UTC) - timedelta(days=30):%Y-%m-%dT%H:%M:%SZ}"

TEAM_LISTS = f"""
    servers servers?limit=1000 servers/{OWN} servers/{OWN}/usage servers/{OWN}/connections
    available-servers available-servers?limit=1000 available-servers/{SHARED}
    agents agents?limit=1000 agents/{ALONE} agents/{ALONE}/keys agents/{ALONE}/versions
    agents/{ALONE}/client-configs
    templates template-catalog templates/{TEMPLATE} templates/{TEMPLATE}/versions
    secrets secrets?limit=1000 approvals approvals?limit=1000 applications webhooks clients members
    invitations catalog
"""
LISTS = [
    *(f"{TEAM}/{path}" for path in TEAM_LISTS.split()),
    *("/teams", "/teams?limit=1000", "/servers", "/servers?limit=1000", "/people", "/approvals"),
    *("/settings", f"/teams/{PLATFORM}/servers/{SHARED}/usage"),
]

CALL_FILTERS = f"""
    limit=100 limit=1000 agent={ALONE} agent={agent(99)} agent=nobody server={SHARED} server={OWN}
    tool=no_such_tool tool=never_called outcome=held outcome=error user=nobody until={MONTH_AGO}
    agent={SHARING}&server={OWN} agent={ALONE}&outcome=refused
"""
AUDIT_FILTERS = f"""
    limit=100 limit=1000 agent={ALONE} server={SHARED} tool=never_called action=team.create
    user=nobody outcome=refused until={MONTH_AGO}
"""
FILTERS = [
    f"{scope}/{log}?{query}"
    for scope in (TEAM, "")
    for log, queries in (("calls", CALL_FILTERS), ("audit", AUDIT_FILTERS))
    for query in queries.split()
]

CHART_FILTERS = ["", f"since={MONTH_AGO}", f"agent={ALONE}", f"server={SHARED}", "user=nobody"]
CHARTS = [
    *(f"{TEAM}/calls/stats?{query}" for query in CHART_FILTERS),
    "/teams/team-1/calls/stats",
    f"{TEAM}/unused-tools",
    f"{TEAM}/unused-tools?agent={ALONE}",
]

COMMANDS = [
    *("server list", "server list --available", "server list --all", f"server show {OWN}"),
    *(f"server usage {OWN}", "agent list", f"agent show {ALONE}", f"agent search {ALONE} invoice"),
    *(f"agent config {ALONE} --client claude-code", f"agent unused {ALONE}", f"key list {ALONE}"),
    *("template list", f"template show {TEMPLATE}", "team list", "user list", "secret list"),
    *("approval list", f"connection list {OWN}", "calls list", "calls list --outcome held"),
    *("calls list --all-teams", "calls stats", "audit list", "audit head", "settings show"),
]

SCREENS = [f"/t/{BIG_TEAM}/{screen}" for screen in ("servers", "agents", "activity")]
EXPORTS = [f"{TEAM}/calls/export", f"{TEAM}/calls/export?format=csv", "/audit/export"]

Change = tuple[str, str, dict[str, object]]


def changes(turn: int) -> dict[str, Change]:
    """Each differs from its last turn, so none is skipped as making no difference."""
    tool = {"pattern": "*get_*", "mode": "ask" if turn % 2 else "on"}
    timeout: dict[str, object] = {"timeout_seconds": 60 + turn % 2}
    # No load uses this agent.
    tools = f"{TEAM}/agents/changing/tools"
    return {
        "an agent's modes": ("POST", tools, dict(tool)),
        "a new key": ("POST", f"{TEAM}/agents/changing/keys", {}),
        "a team's server": ("PATCH", f"{TEAM}/servers/{OWN}", timeout),
        "a server of half of all agents": ("PATCH", f"/teams/{PLATFORM}/servers/{SHARED}", timeout),
    }
