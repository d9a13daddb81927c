"""Finds Chromium, and installs what drives it."""

import os
import shutil
import sys

from . import tools

TESTS = tools.ROOT / "tests/browser"
# The shell draws no window around a page, which saves much CPU time.
BROWSERS = ["chromium-headless-shell", "chromium"]


def prepare() -> dict[str, str]:
    """Gives the variables that the programs in `TESTS` need."""
    names = [os.environ["CHROMIUM"]] if "CHROMIUM" in os.environ else BROWSERS
    chromium = next(filter(None, map(shutil.which, names)), None)
    if not chromium:
        sys.exit("Chromium was not found. Install it, or set CHROMIUM to its path.")
    tools.install_packages(TESTS)
    # Each test file has a process of its own, which would compile Playwright anew.
    return {"CHROMIUM": chromium, "NODE_COMPILE_CACHE": str(TESTS / "node_modules/.cache/node")}
