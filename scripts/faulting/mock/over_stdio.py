"""A legacy server on standard input and output, which answers calls side by side."""

import json
import os
import sys
import threading
from itertools import repeat
from pathlib import Path

from . import excesses, tools

WRITING = threading.Lock()


def respond(request: tools.Json, ledger: tools.Ledger) -> None:
    match tools.arguments_of(request).get("excess"):
        case "endless":
            sys.stdout.buffer.write(excesses.opening(request))
            sys.stdout.buffer.writelines(repeat(excesses.FILLER))
        case "endless-error":
            sys.stderr.buffer.writelines(repeat(excesses.FILLER))
    reply = tools.answer(request, ledger) + b"\n"
    is_cut = tools.is_cut(request, ledger)
    with WRITING:
        sys.stdout.buffer.write(reply[:-20] if is_cut else reply)
        sys.stdout.buffer.flush()
        if is_cut:
            os._exit(1)


if __name__ == "__main__":
    for message in map(json.loads, sys.stdin):
        if "id" in message:
            job = (message, tools.Ledger(Path(sys.argv[1])))
            threading.Thread(target=respond, args=job, daemon=True).start()
    os._exit(0)
