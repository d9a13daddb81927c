"""Breaks things around Toolgate under load, and checks its promises. See docs/faults.md.

Needs Linux with user namespaces, PostgreSQL, nginx and util-linux.
"""

import argparse
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmark.main import build
from benchmark.processes import BenchError, allow_many_files
from checks import tools

from . import phases, report, storage, trial
from .limits import judge as limits
from .promises import UNDISTURBED, UNFAILING
from .report import Verdict
from .soak import soak
from .stage import Stage, staged
from .trial import Phase
from .waiting import Broken

ON_POSTGRES = [
    "steady",
    "soak",
    "kill-one",
    "kill-all",
    "rolling-restart",
    "postgres-stop",
    "postgres-crash",
    "upstream-restart",
    "upstream-stall",
    "upstream-cut",
]
ON_SQLITE = ["sqlite-kill", "disk-full", "disk-full-kill"]
LIMITS = ["limits"]
SOAK_S = 600
# The long one outlasts a node's trust in its routes, and its leases.
SHORT_OUTAGE_S, LONG_OUTAGE_S = 1, 15


def parse_options() -> argparse.Namespace:
    parser = tools.parser_with_binary(__doc__)
    add, names = parser.add_argument, ON_POSTGRES + ON_SQLITE + LIMITS
    add("--short", action="store_true", help="for CI: no soak, and no long waits")
    add("--only", action="append", choices=names, metavar="NAME", help=", ".join(names))
    add("--soak", type=float, metavar="SECONDS", help=f"0 for none (default: {SOAK_S})")
    options = parser.parse_args()
    if options.soak is None:
        options.soak = 0 if options.short and "soak" not in (options.only or []) else SOAK_S
    usual = [name for name in names if not (options.short and name == "disk-full-kill")]
    options.only = [name for name in options.only or usual if name != "soak" or options.soak > 0]
    if not options.only:
        parser.error("--only soak needs a --soak above zero")
    options.outage_s = SHORT_OUTAGE_S if options.short else LONG_OUTAGE_S
    return options


def hold(stage: Stage, every: list[Phase], options: argparse.Namespace) -> list[Verdict]:
    chosen = [phase for phase in every if phase.name in options.only]
    return trial.hold(stage, chosen, rest_s=0.03 if options.short else 0.01)


def on_postgres(options: argparse.Namespace, folder: Path) -> list[Verdict]:
    with storage.postgres(folder / "postgres.log") as database:
        stop = partial(phases.stop_database, database=database)
        every = [
            Phase("steady", phases.steady, UNDISTURBED),
            Phase("soak", partial(soak, seconds=options.soak), UNDISTURBED),
            Phase("kill-one", phases.kill_one),
            Phase("kill-all", phases.kill_all),
            Phase("rolling-restart", phases.rolling_restart, UNFAILING),
            Phase("postgres-stop", partial(stop, mode="fast", outage_s=options.outage_s)),
            Phase("postgres-crash", partial(stop, mode="immediate", outage_s=SHORT_OUTAGE_S)),
            Phase("upstream-restart", phases.restart_upstream),
            Phase("upstream-stall", phases.stall_upstream),
            Phase("upstream-cut", phases.cut_replies),
        ]
        settings = {"TOOLGATE_DATABASE_URL": database.url}
        with staged(options.binary, folder, settings, node_count=3) as stage:
            return hold(stage, every, options)


def on_sqlite(options: argparse.Namespace, folder: Path) -> list[Verdict]:
    with storage.small_disk(folder / "disk") as disk:
        fill = partial(phases.fill_disk, disk=disk)
        every = [
            Phase("sqlite-kill", phases.kill_all),
            Phase("disk-full", partial(fill, outage_s=options.outage_s, then_kill=False)),
            Phase("disk-full-kill", partial(fill, outage_s=SHORT_OUTAGE_S, then_kill=True)),
        ]
        settings = {"TOOLGATE_DATA_DIR": str(disk.folder / "data")}
        with staged(options.binary, folder, settings, launcher=disk.launcher) as stage:
            return hold(stage, every, options)


def past_limits(options: argparse.Namespace, folder: Path) -> list[Verdict]:
    return limits.try_all(options.binary, folder, options.short)


Part = Callable[[argparse.Namespace, Path], list[Verdict]]
PARTS: list[tuple[str, list[str], Part]] = [
    ("Three nodes on PostgreSQL", ON_POSTGRES, on_postgres),
    ("One node on SQLite", ON_SQLITE, on_sqlite),
    ("Past a limit", LIMITS, past_limits),
]


def run(options: argparse.Namespace, folder: Path) -> bool:
    verdicts = []
    for title, names, part in PARTS:
        if {*names} & {*options.only}:
            (folder / part.__name__).mkdir()
            try:
                judged = part(options, folder / part.__name__)
            except (Broken, BenchError) as error:
                judged = [Verdict(title, {}, {"the run can be judged": [str(error)]})]
            print(f"\n{report.table(title, judged)}\n", flush=True)
            verdicts += judged
    broken = [verdict for verdict in verdicts if verdict.breaches]
    print("\n".join(map(report.details, broken)) or "Every promise held.")
    return not broken


def main() -> int:
    # Unwind on SIGTERM as on Ctrl-C, so that no process is left behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    options = parse_options()
    try:
        options.binary = options.binary or (
            tools.build() if options.short else build("--bin", "toolgate")
        )
    except BenchError as error:
        sys.exit(f"faults: {error}")
    allow_many_files()
    folder, has_held = Path(tempfile.mkdtemp(prefix="toolgate-faults-")).resolve(), False
    try:
        has_held = run(options, folder)
    except KeyboardInterrupt:
        return 130
    finally:
        if has_held:
            shutil.rmtree(folder)
        else:
            print(f"The logs are in {folder}", file=sys.stderr)
    return 0 if has_held else 1
