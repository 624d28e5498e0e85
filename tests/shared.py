"""Where the optional sample photos are. docs/benchmark-data.md says how to get them."""

import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("PIBE_TEST_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data").resolve()


def needs_data(*paths):
    """Skips a test unless all of these files or folders are there, since one may have only some of the sets."""
    absent = [path for path in paths if not (DATA / path).exists()]
    return pytest.mark.skipif(bool(absent), reason=f"no {' or '.join(absent)}: see docs/benchmark-data.md")
