"""Installs each package as a user would, and makes a call through it."""

import json
import re
import sys
import zipfile
from pathlib import Path

from checks.tools import ROOT, Word, run

from . import project
from .artifacts import COMPLETIONS, NOTICES
from .project import NAME
from .user import User, expect, new_user


def check_archive(archive: Path) -> None:
    with new_user() as user:
        prefix = user.home / ".local"
        prefix.mkdir()
        user.run("tar", "-xzf", archive, "--strip-components=1", "-C", prefix)
        check_extras("archive", [str(file) for file in prefix.rglob("*")])
        check_program("archive", user, prefix / "bin" / NAME)


def check_wheel(wheel: Path) -> None:
    with zipfile.ZipFile(wheel) as contents:
        check_extras("wheel", contents.namelist())
    uvx: list[Word] = [project.VENV / "bin/uvx", "--quiet", "--offline", "--python", sys.executable]
    with new_user() as user:
        check_program("wheel", user, *uvx, "--from", wheel, NAME)


def check_git(profile: str) -> None:
    """Installs the last commit, without changes that are only in the working tree."""
    source = ["--git", ROOT.as_uri(), "--rev", run("git", "rev-parse", "HEAD").strip()]
    with new_user() as user:
        prefix = user.home / ".cargo"
        target: list[Word] = ["--root", prefix, "--target-dir", user.home / "build"]
        command = ["cargo", "install", "--locked", "--profile", profile]
        run(*command, *source, *target, env=project.cargo_env())
        check_program("git installation", user, prefix / "bin" / NAME)


def check_extras(kind: str, files: list[str]) -> None:
    for wanted in ["LICENSE", NOTICES, *COMPLETIONS.values()]:
        expect(any(file.endswith(f"/{wanted}") for file in files), f"the {kind} lacks {wanted}")


def check_program(kind: str, user: User, *program: Word) -> None:
    """The demo's server is this program on stdio, under a supervisor that is this program too."""
    version = user.run(*program, "--version").split()[-1]
    expect(version == project.root_package()["version"], f"the {kind} has version {version}")
    with user.serve(*program, "serve", "--demo") as gateway:
        check_console(kind, user)
        printed = gateway.read_until("calls list")
        curl = next(part for part in printed.split("\n\n") if part.startswith("curl "))
        answer = user.run("sh", "-c", f"{curl} --silent --show-error")
        result = json.loads(answer).get("result", {})
        expect(result.get("content") and not result.get("isError"), f"the call gave {answer}")

        records = map(json.loads, user.run(*program, "calls", "list", "--json").splitlines())
        calls = [(record["tool"], record["outcome"]) for record in records]
        expect(calls == [("list_notes", "ok")], f"the {kind} recorded {calls}")
        server = json.loads(user.run(*program, "server", "show", "notes", "--json"))
    sandbox = "in the sandbox" if server["confined"] else "unconfined, as there is no Landlock here"
    print(f"The {kind} has the console, and called a stdio server {sandbox}.", flush=True)


def check_console(kind: str, user: User) -> None:
    url = user.env["TOOLGATE_URL"]
    script = re.search(r'src="(/assets/[^"]+\.js)"', user.fetch(url))
    expect(
        script and user.fetch(url + script[1]),
        f"the {kind} has no console. Build it with npm on PATH and without TOOLGATE_SKIP_CONSOLE",
    )
