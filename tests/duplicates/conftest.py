import pytest

from pibe_mcp.service.api import Pibe
from tests.stress.inline import InlinePool


@pytest.fixture
def compared(monkeypatch):
    """Comparisons run in this process, which is quicker. The list gets each one's arguments."""
    items = []

    class Counting(InlinePool):
        def map(self, function, given):
            items.extend(given := list(given))
            return map(function, given)

    monkeypatch.setattr("pibe_mcp.catalog.comparisons.LocalPool", lambda **_: Counting())
    return items


@pytest.fixture
def lib(tmp_path):
    return tmp_path / "lib"


@pytest.fixture
async def pibe(tmp_path, compared):
    """An empty collection."""
    async with Pibe.open(tmp_path / "collection") as opened:
        yield opened
