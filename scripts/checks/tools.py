"""Finds, installs and builds what the checks run."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SUITE = ROOT / "tests/conformance"
CACHE = SUITE / ".cache"
OLDEST_NODE = 22
FALLBACK_NODE = "24.16.0"

Word = str | Path


def run(*command: Word, env: Mapping[str, str] | None = None) -> str:
    return subprocess.check_output(command, cwd=ROOT, env=env, text=True)


@contextmanager
def temporary_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="toolgate-") as folder:
        yield Path(folder).resolve()


def find_node() -> Path:
    """The suite and oidc-provider need more than Node 20, so a newer one is installed if need be."""
    if int(run("node", "--print", "parseInt(process.versions.node)")) >= OLDEST_NODE:
        return Path("node")
    if shutil.which("micromamba"):
        prefix = CACHE / f"conda-node-{FALLBACK_NODE}"
        node = prefix / "bin/node"
        install = ["micromamba", "create", "-y", "-c", "conda-forge", f"nodejs={FALLBACK_NODE}"]
    else:
        prefix = CACHE / f"npm-node-{FALLBACK_NODE}"
        node = prefix / "node_modules/node/bin/node"
        install = ["npm", "install", "--no-audit", "--no-fund", f"node@{FALLBACK_NODE}"]
    if not node.exists():
        run(*install, "--prefix", prefix)
    return node


def install_packages(folder: Path) -> None:
    """Does nothing if the packages come from the same lock file."""
    lock, installed = folder / "package-lock.json", folder / "node_modules/.installed-lock.json"
    if installed.exists() and installed.read_bytes() == lock.read_bytes():
        return
    run("npm", "ci", "--prefix", folder, "--ignore-scripts", "--no-audit", "--loglevel=error")
    shutil.copyfile(lock, installed)


def build() -> Path:
    """Builds with --workspace, which shares its dependencies with the test build."""
    messages = run("cargo", "build", "--workspace", "--message-format=json-render-diagnostics")
    built = (json.loads(line).get("executable") for line in messages.splitlines())
    return Path(next(filter(None, built)))


def parser_with_binary(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--binary",
        type=lambda path: Path(path).resolve(),
        help="test this binary instead of building one",
    )
    return parser


def exit_with(main: Callable[[], int]) -> None:
    try:
        sys.exit(main())
    except (subprocess.SubprocessError, OSError) as error:
        sys.exit(f"{Path(sys.argv[0]).name}: {error}")
