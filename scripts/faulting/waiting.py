"""Waits for conditions, so that a slow machine makes a run longer and not different."""

import time
from collections.abc import Callable

PATIENCE_S = 45


class Broken(Exception):
    """A phase can't go on. It counts as a broken promise."""


def wait_until(lacking: Callable[[], object], what: str) -> None:
    """Returns once nothing is lacking."""
    deadline = time.monotonic() + PATIENCE_S
    while lack := lacking():
        if time.monotonic() > deadline:
            detail = "" if lack is True else f": {lack}"
            raise Broken(f"waited {PATIENCE_S} s for {what}{detail}")
        time.sleep(0.05)
