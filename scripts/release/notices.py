"""The licences of everything in the binary, taken from the packages themselves."""

import json
import re
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from checks.tools import ROOT, run, temporary_folder

from . import project

LICENCE_FILE = re.compile(r"licen[cs]e|unlicense|copying|copyright|notice|ofl", re.IGNORECASE)
SOURCE_SUFFIXES = {".rs", ".js", ".mjs", ".cjs", ".ts", ".map", ".svg"}
# Only small helpers of the bundlers reach the console, and nothing that they depend on does.
BUILD_TOOLS = "#vite, #@vitejs/plugin-react"
LIBRARIES = f":root > *:not({BUILD_TOOLS})"
BUNDLED = f"{LIBRARIES}, {LIBRARIES} *, #vite, #rolldown"
HEADING = """\
Toolgate contains the software and the font below, each under its own licence.
It also contains Rust's standard library (MIT OR Apache-2.0) and SQLite (public domain).
Where a package comes without a licence file, the standard text of the licence that it names
applies, with its authors as the copyright holders. Those texts are among the ones below.
"""


@dataclass(frozen=True)
class Component:
    name: str
    licence: str | None
    authors: list[str]
    texts: list[str]


def text() -> str:
    listing, users = [HEADING], defaultdict(list)
    for component in [*crates(), *console_packages()]:
        if not component.licence and not component.texts:
            sys.exit(f"{component.name} states no licence, so it can't be distributed.")
        authors = "" if component.texts else f"; no licence file; by {', '.join(component.authors)}"
        listing.append(f"{component.name}: {component.licence or 'see below'}{authors}")
        for licence in component.texts:
            users[licence].append(component.name)
    sections = [f"{', '.join(names)}\n\n{licence}" for licence, names in users.items()]
    return f"\n\n{'=' * 80}\n".join(["\n".join(listing), *sections]) + "\n"


def crates() -> Iterator[Component]:
    tree = run("cargo", "tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none")
    linked = {" ".join(line.split()[:2]) for line in tree.splitlines()}
    for package in project.packages():
        name = f"{package['name']} v{package['version']}"
        if package["source"] and name in linked:
            texts = licence_texts(Path(package["manifest_path"]).parent)
            yield Component(f"{name} (crates.io)", package["license"], package["authors"], texts)


def console_packages() -> Iterator[Component]:
    with temporary_folder() as folder:
        for name in ["package.json", "package-lock.json"]:
            shutil.copy(ROOT / "crates/console/web" / name, folder)
        quietly = ["--no-audit", "--no-fund", "--loglevel=error", "--prefer-offline"]
        run("npm", "ci", "--prefix", folder, "--omit=dev", "--ignore-scripts", *quietly)
        found = json.loads(run("npm", "query", "--prefix", folder, BUNDLED))
        for package in sorted(found, key=lambda package: package["name"]):
            name, author = f"{package['name']} v{package['version']} (npm)", package.get("author")
            author = author.get("name") if isinstance(author, dict) else author
            texts = licence_texts(Path(package["path"]))
            yield Component(name, package.get("license"), [author or "its authors"], texts)


def licence_texts(package: Path) -> list[str]:
    """Also those in its folders, which belong to the code that it has vendored."""
    texts = []
    for file in sorted(package.rglob("*")):
        parts = file.relative_to(package).parts
        is_licence = any(map(LICENCE_FILE.match, parts)) and file.suffix not in SOURCE_SUFFIXES
        if is_licence and file.is_file() and not {"node_modules", "test_data"} & set(parts):
            texts.append(file.read_text("utf-8", "replace").strip())
    return list(dict.fromkeys(texts))
