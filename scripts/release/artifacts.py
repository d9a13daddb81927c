"""The archive and the wheel. Both unpack into a prefix such as /usr/local or a virtualenv."""

import json
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

from checks.tools import ROOT, run

from . import notices, project
from .project import NAME

COMPLETIONS = {
    "bash": f"share/bash-completion/completions/{NAME}",
    "zsh": f"share/zsh/site-functions/_{NAME}",
    "fish": f"share/fish/vendor_completions.d/{NAME}.fish",
}
NOTICES = "THIRD-PARTY-NOTICES"


def make(built: Path, stage: Path) -> tuple[Path, Path]:
    # maturin moves the file that it is given, so it must not be Cargo's.
    binary = Path(shutil.copy(built, stage / NAME))
    shutil.copy(ROOT / "LICENSE", stage)
    shutil.copy(ROOT / "README.md", stage)
    (stage / NOTICES).write_text(notices.text(), encoding="utf-8")

    contents = {f"bin/{NAME}": binary}
    for shell, name in COMPLETIONS.items():
        contents[name] = stage / "data/data" / name
        contents[name].parent.mkdir(parents=True)
        contents[name].write_text(run(binary, "completions", shell))
    documents = [stage / "LICENSE", stage / NOTICES, stage / "README.md", ROOT / "SECURITY.md"]
    contents |= {f"share/doc/{NAME}/{file.name}": file for file in documents}
    contents[f"share/{NAME}/{NAME}.service"] = ROOT / f"deploy/systemd/{NAME}.service"
    return make_archive(contents, stage), make_wheel(binary, stage)


def make_archive(contents: dict[str, Path], stage: Path) -> Path:
    """Lists no folders, so unpacking it leaves the owners and modes of the prefix's own alone."""
    folder = f"{NAME}-{project.root_package()['version']}-{project.host()}"
    path = stage / f"{folder}.tar.gz"
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        for name, file in contents.items():
            entry = tarfile.TarInfo(f"{folder}/{name}")
            entry.size, entry.mtime = file.stat().st_size, int(file.stat().st_mtime)
            entry.mode = 0o755 if name.startswith("bin/") else 0o644
            with file.open("rb") as content:
                archive.addfile(entry, content)
    return path


def make_wheel(binary: Path, stage: Path) -> Path:
    manifest = f"manifest-path = {json.dumps(str(ROOT / 'Cargo.toml'), ensure_ascii=False)}\n"
    settings = (project.HERE / "pyproject.toml").read_text() + manifest
    (stage / "pyproject.toml").write_text(settings, encoding="utf-8")
    env = os.environ | {
        "CARGO": str(project.HERE / "prebuilt-cargo"),
        "CARGO_TARGET_DIR": str(stage / "target"),
        "PREBUILT_ARTIFACT": project.artifact_message(binary),
    }
    subprocess.check_call([project.VENV / "bin/maturin", "build", "--out", "."], cwd=stage, env=env)
    (wheel,) = stage.glob("*.whl")
    return wheel
