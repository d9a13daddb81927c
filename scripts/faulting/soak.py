"""Whether memory and descriptors stay flat under the load."""

import os
import time
from statistics import median

from .load import Load
from .waiting import Broken

ALLOWED_MIB, ALLOWED_DESCRIPTORS = 2, 8
READINGS = 300
LEAST_CALLS_A_SECOND = 20


def last_thirds(readings: list[float]) -> tuple[float, float]:
    """The medians of the second and the last third. The first is the warm-up."""
    third = len(readings) // 3
    return median(readings[third:-third]), median(readings[-third:])


def grows(readings: list[float], allowed: float) -> bool:
    before, after = last_thirds(readings)
    return after - before > allowed


def soak(load: Load, seconds: float) -> str:
    started, nodes = time.monotonic(), load.stage.nodes
    memory: list[list[float]] = [[] for _ in nodes]
    descriptors: list[list[float]] = [[] for _ in nodes]
    for reading in range(1, READINGS + 1):
        time.sleep(max(0, started + seconds * reading / READINGS - time.monotonic()))
        for node, mib, open_files in zip(nodes, memory, descriptors, strict=True):
            if node.has_ended():
                raise Broken(f"{node.log.stem} has ended")
            # Mapped files are left out: their share only shows which code has run.
            mib.append(node.mib("RssAnon"))
            open_files.append(len(os.listdir(f"/proc/{node.process.pid}/fd")))
    rows = (" ".join(f"{x:.1f}" for x in row) for row in zip(*memory, *descriptors, strict=True))
    (load.stage.folder / "soak.txt").write_text("\n".join(rows))
    figures = "MiB: " + ", ".join("{:.1f} to {:.1f}".format(*last_thirds(each)) for each in memory)
    figures += "; descriptors: "
    figures += ", ".join("{:.0f} to {:.0f}".format(*last_thirds(each)) for each in descriptors)
    if any(grows(each, ALLOWED_MIB) for each in memory):
        raise Broken(f"memory grows ({figures})")
    if any(grows(each, ALLOWED_DESCRIPTORS) for each in descriptors):
        raise Broken(f"descriptors grow ({figures})")
    if len(load.attempts_since(started)) < seconds * LEAST_CALLS_A_SECOND:
        raise Broken(f"fewer than {LEAST_CALLS_A_SECOND} calls a second were made")
    return figures
