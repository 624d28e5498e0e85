"""Rules of the layout that the import contracts can't state."""

import ast
import pickle
import re
import subprocess
import sys
from pathlib import Path

import pytest

from pibe_mcp.pictures.pool import LocalPool

PACKAGE = Path(__file__).parents[1] / "pibe_mcp"
STORAGE = ("catalog/", "log/", "migrations/", "storage.py", "pictures/thumbnails.py")
ABOVE_THE_COLLECTION = ("service/", "server/", "web/", "cli/")
SQL = re.compile(
    r"\b(SELECT|PRAGMA|VACUUM|WHERE|(INSERT|REPLACE)( OR \w+)? INTO|DELETE FROM|UPDATE \S+ SET"
    r"|(CREATE|DROP|ALTER)( TEMP| UNIQUE)? (TABLE|INDEX|VIEW|TRIGGER))\b"
)
# Opening reads each file once, to learn whether SQLite can open it where it lies.
PROBE = ("collection/opening.py", "PRAGMA user_version")


def sql_in(name, source):
    if name.startswith(STORAGE):
        return []
    texts = [node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant)]
    return [text for text in texts if isinstance(text, str) and SQL.search(text) and (name, text) != PROBE]


def raw_access_in(name, source):
    """`catalog` holds what is excluded too, and a store's `query` and `value` take SQL."""
    if not name.startswith(ABOVE_THE_COLLECTION):
        return []
    used = [ast.unparse(node) for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Attribute)]
    return [text for text in used if re.search(r"(\.catalog|\bstore\.(query|value))$", text)]


def bare_refusals_in(source):
    calls = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
    refusals = [call for call in calls if ast.unparse(call.func) in ("PibeError", "VectorsDamaged")]
    return [ast.unparse(call) for call in refusals if len(call.args) + len(call.keywords) < 3]


def test_every_refusal_has_a_message_a_hint_and_a_code():
    assert bare_refusals_in('raise PibeError("No.", "Try again.")')
    assert not [found for path in PACKAGE.rglob("*.py") for found in bare_refusals_in(path.read_text("utf-8"))]


@pytest.mark.parametrize("check", [sql_in, raw_access_in])
def test_only_storage_modules_hold_sql_and_answers_read_only_what_is_visible(check):
    sources = {path.relative_to(PACKAGE).as_posix(): path.read_text("utf-8") for path in PACKAGE.rglob("*.py")}
    assert "service/status.py" in sources
    assert {name: found for name, source in sources.items() if (found := check(name, source))} == {}


@pytest.mark.parametrize(
    ("check", "name", "source"),
    [
        (sql_in, "service/status.py", 'query = "SELECT 1"'),
        (sql_in, "scanning/scan.py", 'run(f"DELETE FROM {table}")'),
        (sql_in, "analysers/color.py", 'run("UPDATE images SET missing = 1")'),
        (sql_in, "collection/opening.py", 'run("SELECT path FROM files")'),
        (raw_access_in, "service/status.py", "call.collection.catalog.images"),
        (raw_access_in, "cli/commands.py", "catalog = pibe.collection.catalog"),
        (raw_access_in, "server/server.py", "collection.store.query(text)"),
        (raw_access_in, "web/routes.py", "store.value(text)"),
    ],
)
def test_a_breach_is_found(check, name, source):
    assert check(name, source)
    assert not check("log/queries.py", source)


def test_a_server_lists_its_tools_without_loading_what_only_some_calls_need():
    program = (
        "import sys; from pibe_mcp.server import schemas, server; from pibe_mcp.service.tools import TOOLS\n"
        "list(map(schemas.listed, TOOLS.values())); print(*{'scipy', 'av', 'pibe_mcp.service.page'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == []


@pytest.mark.anyio
async def test_workers_that_resize_pictures_do_not_load_the_collection(pibe, tmp_path, monkeypatch):
    """Each new worker would spend longer on that than on a few pictures."""
    asked = []

    def in_this_process(pool, function, jobs):
        asked.append(function)
        return map(function, jobs)

    monkeypatch.setattr(LocalPool, "map", in_this_process)
    await pibe.call("look", images=["i1"])
    await pibe.call("export", format="gallery", where={"folder": "red"}, to=str(tmp_path / "gallery"))
    assert len(asked) >= 2
    program = (
        "import pickle, sys; pickle.load(sys.stdin.buffer); print(*{'pydantic', 'pibe_mcp.catalog'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", program], input=pickle.dumps(asked)).split() == []
