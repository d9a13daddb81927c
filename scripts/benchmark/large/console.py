"""Times the console in Chromium."""

import json
import os

from checks import browser, tools

from ..processes import PROXY_CORE, RIG_CORE, output_of
from .generate import ADMIN


def time_screens(url: str, paths: list[str]) -> dict[str, float]:
    """Milliseconds from an empty cache until each screen has its data."""
    given = json.dumps({"url": url, "paths": paths, "credentials": ADMIN})
    cores = ["taskset", "--cpu-list", f"{PROXY_CORE},{RIG_CORE}"]
    command: list[tools.Word] = [*cores, tools.find_node(), browser.TESTS / "time-screens.mjs"]
    return dict(json.loads(output_of([*command, given], os.environ | browser.prepare())))
