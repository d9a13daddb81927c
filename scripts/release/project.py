"""What Cargo knows and builds, and the packaging tools."""

import json
import os
import sys
from functools import cache
from pathlib import Path
from typing import Any

from checks.tools import ROOT, run

HERE = Path(__file__).parent
VENV = ROOT / "target/package/venv"
NAME = "toolgate"

Json = dict[str, Any]


def install_tools() -> None:
    if not (VENV / "bin/pip").exists():
        run(sys.executable, "-m", "venv", VENV)
    install = ["install", "--quiet", "--disable-pip-version-check", "--requirement"]
    run(VENV / "bin/pip", *install, HERE / "requirements.txt")


@cache
def host() -> str:
    return run("rustc", "--print", "host-tuple").strip()


@cache
def packages() -> list[Json]:
    listed = run("cargo", "metadata", "--locked", "--format-version=1", "--filter-platform", host())
    return list(json.loads(listed)["packages"])


def root_package() -> Json:
    return next(package for package in packages() if package["name"] == NAME)


def cargo_env() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name != "TOOLGATE_SKIP_CONSOLE"}


def build(profile: str) -> Path:
    # Any other command than the tests' own would choose other features, and compile them anew.
    command = ["test", "--workspace", "--no-run"] if profile == "dev" else ["build", "--release"]
    as_json = "--message-format=json-render-diagnostics"
    for line in run("cargo", *command, "--locked", as_json, env=cargo_env()).splitlines():
        built = json.loads(line)
        is_program = built.get("executable") and not built["profile"]["test"]
        if is_program and built["target"]["name"] == NAME:
            return Path(built["executable"])
    sys.exit(f"Cargo built no program named {NAME}.")


def artifact_message(binary: Path) -> str:
    """What `cargo rustc --message-format=json` prints once it has built `binary`."""
    package = root_package()
    profile = {"opt_level": "s", "debug_assertions": False, "overflow_checks": False, "test": False}
    return json.dumps(
        {
            "reason": "compiler-artifact",
            "package_id": package["id"],
            "manifest_path": package["manifest_path"],
            "target": next(target for target in package["targets"] if target["kind"] == ["bin"]),
            "profile": profile,
            "features": [],
            "filenames": [str(binary)],
            "executable": str(binary),
            "fresh": True,
        }
    )
