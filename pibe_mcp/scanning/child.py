"""The process in which a server's scan runs. It ends when its parent does, which closes its standard input."""

import os
import sys
import threading

from pibe_mcp.scanning.memory import share_one_heap


def _follow_parent(pipe: int) -> None:
    os.read(pipe, 1)
    os._exit(1)


def main() -> None:
    share_one_heap()
    # On Windows, a blocked read of standard input itself would hang any library that inspects it as it loads.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_follow_parent, args=(pipe,), daemon=True).start()
    if sys.platform != "win32":
        os.nice(19)
    # Imported once the priority is low, so that the server answers first.
    import asyncio

    from pibe_mcp.collection.opening import open_collection
    from pibe_mcp.errors import PibeError
    from pibe_mcp.pictures.pool import LocalPool
    from pibe_mcp.progress import silent
    from pibe_mcp.scanning.publishing import SCAN
    from pibe_mcp.scanning.scan import run_scan

    async def scan() -> None:
        async with open_collection(sys.argv[1]) as collection:
            await run_scan(collection, SCAN, LocalPool(), silent)

    try:
        asyncio.run(scan())
    except PibeError as error:
        sys.exit(f"pibe: the scan stopped: {error}")


if __name__ == "__main__":
    main()
