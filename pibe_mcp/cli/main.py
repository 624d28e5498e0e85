"""The `pibe` command. Only the parser is loaded before a command is chosen."""

import gc
import io
import os
import sys
from collections.abc import Sequence

from pibe_mcp.cli.loading import load
from pibe_mcp.cli.parser import parse
from pibe_mcp.errors import PibeError


def run(argv: Sequence[str]) -> int:
    args = parse(argv)
    try:
        load("pibe_mcp.cli.commands")
        from pibe_mcp.cli.commands import execute

        execute(args)
    except PibeError as error:
        if getattr(args, "json", False):
            import json

            print(json.dumps({"error": str(error), "code": error.code, "message": error.message, "hint": error.hint}))
        print(f"pibe: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("pibe: stopped. Nothing is lost, and a scan resumes where it was.", file=sys.stderr)
        return 130
    return 0


def main() -> None:
    # PIBE's matrices are small and its parallel work is in processes. BLAS threads would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports, scans and large patches make many objects and few cycles. The default threshold is 700.
    gc.set_threshold(50_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", newline="\n")
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would flush, and complain, once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        status = 1
    # Spares a last collection over every loaded module.
    gc.freeze()
    sys.exit(status)
