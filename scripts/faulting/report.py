"""Verdicts, as Markdown tables."""

from dataclasses import dataclass, field

SHOWN_BREACHES = 3


@dataclass
class Verdict:
    name: str
    cells: dict[str, str]
    breaches: dict[str, list[str]] = field(default_factory=dict)
    """By promise. Empty if all held."""


def table(heading: str, verdicts: list[Verdict]) -> str:
    rows = [[heading, "Verdict", *verdicts[0].cells]]
    for each in verdicts:
        rows.append([each.name, "BROKEN" if each.breaches else "held", *each.cells.values()])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def details(verdict: Verdict) -> str:
    lines = []
    for promise, breaches in verdict.breaches.items():
        lines.append(f"{verdict.name}: broken {len(breaches)} times: {promise}")
        lines += [f"    {breach}" for breach in breaches[:SHOWN_BREACHES]]
    return "\n".join(lines)
