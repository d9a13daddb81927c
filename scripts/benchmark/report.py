"""Results as a Markdown table or as JSON."""

import json

from . import nginx
from .measure import Result

TITLE_WIDTH = 36
CELL_WIDTH = 20


def line(title: str, cells: list[str]) -> str:
    return f"| {title:<{TITLE_WIDTH}} | " + " | ".join(c.ljust(CELL_WIDTH) for c in cells) + " |"


def heading(names: list[str]) -> str:
    cells = [*names, "Target"]
    return line("Row", cells) + "\n" + line("-" * TITLE_WIDTH, ["-" * CELL_WIDTH for _ in cells])


def as_line(result: Result, names: list[str]) -> str:
    cells = [*(cell(result, name) for name in names), verdict(result)]
    ranked = sorted(result.parts.items(), key=lambda part: -part[1])
    missed = sum(value > (result.row.target or value) for _, value in ranked)
    unit = result.row.figure.unit
    gaps = [f"    {value:,.1f} {unit}: {name}" for name, value in ranked[: max(missed, 1)]]
    return "\n".join([line(result.row.title, cells), *gaps])


def cell(result: Result, name: str) -> str:
    if name not in result.rounds:
        return ""
    value = f"{result.value(name):,.1f} {result.row.figure.unit}"
    ratio = result.ratio(name)
    return value if ratio is None or name == nginx.NAME else f"{ratio:.2f}x ({value})"


def verdict(result: Result) -> str:
    row = result.row
    if row.target is None:
        return ""
    target = f"{row.target:.1f}x" if row.figure.is_relative else f"{row.target} {row.figure.unit}"
    return target + {True: ", met", False: ", missed", None: ""}[result.is_met()]


def as_json(result: Result) -> str:
    proxies = {
        name: {"median": result.value(name), "times_nginx": result.ratio(name), "rounds": rounds}
        for name, rounds in result.rounds.items()
    }
    row = result.row
    described = {"row": row.name, "title": row.title, "figure": row.figure.value}
    judged = {
        "target": row.target,
        "met": result.is_met(),
        "proxies": proxies,
        "parts": result.parts,
    }
    return json.dumps({**described, **judged}, ensure_ascii=False)
