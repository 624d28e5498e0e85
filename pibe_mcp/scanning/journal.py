"""The scan's log file, for a bug report. It has stages, counts, ids and stack traces, and never a picture's path."""

import logging
import platform
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from pibe_mcp import __version__

MOST_BYTES = 2**20

logger = logging.getLogger("pibe_mcp.scanning")
logger.setLevel(logging.INFO)
logger.propagate = False
logger.addHandler(logging.NullHandler())


class _Journal(RotatingFileHandler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):
            super().emit(record)

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk is reported by the scan itself."""


@contextmanager
def journal(path: Path) -> Iterator[None]:
    handler = _Journal(path, maxBytes=MOST_BYTES, backupCount=1, encoding="utf-8", delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    logger.addHandler(handler)
    logger.info("PIBE %s, Python %s, %s", __version__, platform.python_version(), platform.system())
    try:
        yield
        logger.info("Finished")
    except BaseException as error:
        # An error's message may name a file, so only its kind and its way through the code are kept.
        logger.error("Stopped by %s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
        raise
    finally:
        logger.removeHandler(handler)
        with suppress(OSError):
            handler.close()
