"""Measures Toolgate beside nginx, and beside other gateways that you have started.

Each proxy runs on core 0 with one worker, and the mock upstream and the load on core 1. Unless a
row names another figure, it is CPU time for a call, on all threads and children, background work
included. The stdio row leaves out the server's process, and the PostgreSQL rows the database's.
Needs Linux, two idle cores, nginx, openssl and taskset. A failed or unrecorded call fails the run.

To add a peer, start it under `taskset -c 0` with one worker. Point it at
http://127.0.0.1:PORT/mcp with the header `X-Upstream-Key: not-a-real-key`, and pass the same PORT
as --upstream-port. If it needs the upstream to start, run `rig upstream --port PORT` yourself
under `taskset -c 1` and add --reuse-upstream.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
from contextlib import nullcontext
from fnmatch import fnmatch
from itertools import chain
from pathlib import Path

from . import nginx, report, toolgate
from .large.measure import measure_large
from .measure import Bench
from .processes import PROXY_CORE, RIG_CORE, BenchError, allow_many_files
from .rig import Endpoint, Rig, with_upstream
from .rows import LARGE_ROWS, ROWS, Row


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    names = ", ".join(row.name for row in ROWS + LARGE_ROWS)
    add("--only", action="append", metavar="ROW", help=f"a name or a glob over: {names}")
    add("--keep-large", type=Path, metavar="DIR", help="generate the large installations only once")
    add("--rounds", type=int, default=5, help="rounds for each row (default: 5)")
    add("--seconds", type=float, default=1.0, help="length of a round (default: 1)")
    add("--json", action="store_true", help="print one JSON object for each row")
    add("--toolgate", type=Path, metavar="PATH", help="use this binary instead of building one")
    add("--rig", type=Path, metavar="PATH", help="use this rig instead of building one")
    add("--no-toolgate", action="store_true", help="measure only nginx and the peers")
    add("--database-url", metavar="URL", help="a PostgreSQL where psql may create databases")
    add("--model", metavar="NAME|FOLDER", help="for the row semantic; a folder is absolute")
    add("--peer", action="append", default=[], nargs=3, metavar=("NAME", "URL", "PID"))
    add("--peer-prefix", action="append", default=[], nargs=2, metavar=("NAME", "TOOL_PREFIX"))
    add("--peer-header", action="append", default=[], nargs=2, metavar=("NAME", "'KEY: VALUE'"))
    add("--upstream-port", type=int, default=0, metavar="PORT", help="default: any free port")
    add("--reuse-upstream", action="store_true", help="the upstream is running on that port")
    options = parser.parse_args()
    if options.rounds < 1 or options.seconds <= 0:
        parser.error("--rounds and --seconds must be above zero")
    if (options.peer or options.reuse_upstream) and not options.upstream_port:
        parser.error("--peer and --reuse-upstream need --upstream-port")
    return options


def chosen_rows(options: argparse.Namespace) -> list[Row]:
    if not options.only:
        return [row for row in ROWS + LARGE_ROWS if options.database_url or not row.on_postgres]
    rows = [row for row in ROWS + LARGE_ROWS if any(fnmatch(row.name, it) for it in options.only)]
    for pattern in options.only:
        if not any(fnmatch(row.name, pattern) for row in rows):
            raise BenchError(f"no row is named {pattern}; --help lists them")
    if not options.database_url and any(row.on_postgres for row in rows):
        raise BenchError("the PostgreSQL rows need --database-url")
    return rows


def chosen_peers(options: argparse.Namespace) -> list[Endpoint]:
    peers: dict[str, Endpoint] = {}
    for name, url, pid in options.peer:
        if name in (nginx.NAME, toolgate.NAME, *peers):
            raise BenchError(f"the name {name} is taken; give that peer another")
        if not pid.isdecimal() or not Path(f"/proc/{pid}").exists():
            raise BenchError(f"no process has the id {pid}, given for {name}")
        if os.sched_getaffinity(int(pid)) != {PROXY_CORE}:
            raise BenchError(f"{name} must run on one core: start it under taskset -c {PROXY_CORE}")
        peers[name] = Endpoint(name, url, int(pid))
    for name, _ in options.peer_prefix + options.peer_header:
        if name not in peers:
            raise BenchError(f"no --peer is named {name}")
    for name, prefix in options.peer_prefix:
        peers[name].prefix = prefix
    for name, header in options.peer_header:
        peers[name].headers.append(header)
    return list(peers.values())


def build(*target: str) -> Path:
    command = ["cargo", "build", "--release", "--message-format=json-render-diagnostics", *target]
    root = Path(__file__).parents[2]
    done = subprocess.run(command, cwd=root, stdout=subprocess.PIPE, check=False)
    if done.returncode != 0:
        raise BenchError("the build failed")
    built = [json.loads(line).get("executable") for line in done.stdout.splitlines()]
    return Path([path for path in built if path][-1])


def run(options: argparse.Namespace) -> None:
    if sys.platform != "linux" or not {PROXY_CORE, RIG_CORE} <= os.sched_getaffinity(0):
        raise BenchError(f"the benchmark needs Linux, with cores {PROXY_CORE} and {RIG_CORE}")
    rows, peers = chosen_rows(options), chosen_peers(options)
    rig_program = (options.rig or build("-p", "toolgate-bench", "--example", "rig")).resolve()
    program = None
    if not options.no_toolgate:
        program = (options.toolgate or build("--bin", "toolgate")).resolve()

    # 2,000 calls in flight take 4,000 sockets in a proxy.
    allow_many_files()
    os.sched_setaffinity(0, {RIG_CORE})

    names = [nginx.NAME, *([toolgate.NAME] if program else []), *(peer.name for peer in peers)]
    port = options.upstream_port
    reused = nullcontext(Rig(rig_program, port))
    with reused if options.reuse_upstream else with_upstream(rig_program, port) as rig:
        bench = Bench(
            rig,
            program,
            peers,
            options.database_url,
            options.rounds,
            options.seconds,
            options.model,
        )
        if not options.json:
            print(report.heading(names), flush=True)
        small = map(bench.measure, (row for row in rows if row not in LARGE_ROWS))
        large = measure_large(bench, [row for row in rows if row in LARGE_ROWS], options.keep_large)
        for result in chain(small, large):
            text = report.as_json(result) if options.json else report.as_line(result, names)
            print(text, flush=True)


def main() -> int:
    # Unwind on SIGTERM as on Ctrl-C, so that no process or database is left behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        run(parse_options())
    except (BenchError, OSError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
