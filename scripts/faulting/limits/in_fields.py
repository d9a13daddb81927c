"""Requests to the API whose fields are past a limit."""

import json

from ..mock.tools import READ, Json
from ..stage import STATELESS, new_agent
from ..web import TEAM, Connection, json_headers
from .case import Case, Send, Target


def post(path: str, body: Json) -> Send:
    return lambda target: target.api.send("POST", TEAM + path, body).code


def server_with(path: str = STATELESS, **fields: object) -> Send:
    def send(target: Target) -> str:
        server = {"slug": "more", "url": target.stage.upstream_url(path)}
        return post("/servers", server | fields)(target)

    return send


def conditions(expressions: list[str]) -> Send:
    listed = [{"when": when, "mode": "off"} for when in expressions]
    rules = {"set_conditions": [{"pattern": f"*{READ}", "conditions": listed}]}
    return post("/agents", new_agent("picky", [STATELESS]) | rules)


def configuration(yaml: str) -> Send:
    return post("/configuration", {"yaml": yaml, "dry_run": True})


def alias_bomb() -> str:
    levels = (f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12))
    return "\n".join(["a0: &a0 [x]", *levels])


def imported(text: str) -> Send:
    return post("/import", {"text": text, "dry_run": True})


def registration(target: Target) -> str:
    body = json.dumps({"redirect_uris": [f"http://127.0.0.1/{n}" for n in range(11)]}).encode()
    return Connection(target.port).send("POST", "/oauth/register", json_headers(""), body).code


def wrong_passwords(target: Target) -> str:
    guess = {"email": "nobody@example.com", "password": "not the password"}
    return [target.api.send("POST", "/sessions", guess).code for _ in range(11)][-1]


def cases() -> list[Case]:
    headers = {f"X-{number}": "v" for number in range(257)}
    secret = {"name": "large", "value": "x" * (2**15 + 1)}
    entries = json.dumps({"mcpServers": {f"s{number}": {} for number in range(501)}})
    return [
        Case("slug of 33 characters", server_with(slug="x" * 33), "bad_slug"),
        Case("URL over 8 KiB", server_with("x" * 8192), "bad_url"),
        Case("257 headers of a server", server_with(headers=headers), "too_many"),
        Case("name of 65 characters", post("/agents", {"name": "x" * 65}), "bad_name"),
        Case("secret over 32 KiB", post("/secrets", secret), "bad_value"),
        Case("17 conditions", conditions(["true"] * 17), "too_many"),
        Case("condition of 1,025 bytes", conditions(["1 == 1".rjust(1025, "1")]), "bad_condition"),
        Case("deep condition", conditions(["[" * 500 + "]" * 500 + " == []"]), "bad_condition"),
        Case("deep YAML", configuration("a: " + "[" * 10**5), "bad_yaml"),
        Case("YAML aliases that multiply", configuration(alias_bomb()), "bad_yaml", is_long=True),
        Case("deep file to import", imported('{"a":' * 10**5), "bad_syntax"),
        Case("501 servers to import", imported(entries), "too_many"),
        Case("11 redirect addresses", registration, "invalid_redirect_uri"),
        Case("11 wrong passwords", wrong_passwords, "too_many_attempts", is_long=True),
    ]
