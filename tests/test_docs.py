"""The docs' commands and code run, their links lead somewhere, and the generated pages are current."""

import inspect
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from pibe_mcp import limits
from pibe_mcp.demo.pictures import draw
from pibe_mcp.descriptors.siglip import files
from pibe_mcp.service.api import Pibe
from tests import reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
needs_bash = pytest.mark.skipif(sys.platform != "linux", reason="the guides' commands are for a POSIX shell")
needs_model = pytest.mark.skipif(files.prepared() is None, reason="the model is not on this machine")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def run(tmp_path):
    """Runs a command as a user whose home holds a few pictures."""
    draw(tmp_path / "Pictures" / "Holidays", 12)
    draw(tmp_path / "Pictures" / "Garden", 12, seed=1)
    environment = os.environ | {
        "HOME": str(tmp_path),
        "USERPROFILE": str(tmp_path),
        "XDG_DATA_HOME": str(tmp_path / "data"),
        "PIBE_MODEL_CACHE": str((files.prepared() or tmp_path / "none").parent),
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
    }

    def command(*words):
        done = subprocess.run(
            words, cwd=tmp_path, env=environment, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stderr[-2_000:]
        return done.stdout

    return command


@needs_bash
@pytest.mark.parametrize(
    ("guide", "expected"),
    [
        pytest.param("photos", ["Exported 12 images"], marks=needs_model),
        ("datasets", ["quadratic distance", "paper preset"]),
        ("audit", ["Carried over 3 of 3"]),
        ("concepts", ["Undid e2 (Created “Best”"]),
    ],
    ids=["photos", "datasets", "audit", "concepts"],
)
def test_a_guides_commands_run_in_order(run, guide, expected):
    # `pibe open` serves until it is stopped, so it is stopped once it has printed its address.
    script = re.sub(
        r"(?m)^pibe open .*",
        r'coproc { exec \g<0>; }; read -r URL <&"$COPROC"; kill $!; wait $!',
        "".join(blocks(f"docs/{guide}.md", "sh")),
    )
    if "pibe scan" not in script:
        script = f"pibe scan ~/Pictures --descriptor color\n{script}"
    printed = run("bash", "-euxc", script)
    assert [text for text in expected if text not in printed] == []


@pytest.mark.anyio
async def test_the_example_actions_run_in_order_and_the_example_filters_are_accepted(pibe):
    page = (ROOT / "docs" / "concepts.md").read_text(encoding="utf-8")
    actions = re.findall(r'`\[?(\{"do".*?\})\]?`', page)
    filters = [json.loads(text) for text in re.findall(r'`(\{"(?!do").*?)`', page)]
    assert len(actions) >= 10
    for text in actions:
        assert (await pibe.change(*json.loads(f"[{text}]"))).facts["event"]
    for where in filters:
        assert "of 180 images match" in (await pibe.call("browse", where=where)).text
    listed = (ROOT / "docs" / "tools.md").read_text(encoding="utf-8").partition("## where")[2].partition("##")[0]
    assert {key for where in filters for key in where} == set(re.findall(r"(?m)^\| `(\w+)`", listed))


def test_the_python_page_runs_and_lists_every_method(run):
    assert "“First” is neither" in run(sys.executable, "-c", *blocks("docs/python.md", "python"))
    page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    assert all(
        f"{name}(" in page
        for name, _ in inspect.getmembers(Pibe, inspect.isfunction)
        if name[0] != "_" and name != "progress"
    )


def test_the_readmes_demo_runs_and_ci_uses_its_test_command(run, tmp_path):
    demo, tests, *_ = blocks("README.md", "sh")
    assert ": Undid e" in run(sys.executable, "-m", "pibe_mcp", *demo.rpartition("/pibe ")[2].split())
    assert len(list((tmp_path / "pibe-demo" / "sheets").iterdir())) == 6
    assert all(part.strip() in (ROOT / ".ci" / "run").read_text() for part in tests.split("&&"))


def test_the_examples_run(run, collection, tmp_path):
    def example(name, *arguments):
        return run(sys.executable, str(ROOT / "examples" / f"{name}.py"), str(collection), *arguments)

    assert "undo: e3: Undid e2" in example("drive_from_a_client")
    assert "Carried over 2 of 2" in example("replay_a_session", str(tmp_path / "replayed"))
    assert "moved on purpose" in example("audit_a_history")


@pytest.mark.anyio
async def test_the_tool_reference_is_current(tmp_path):
    assert reference.PAGE.read_text(encoding="utf-8") == await reference.render(tmp_path / "collection")


LIMIT_ROWS = {
    "ACTIONS": "| Actions in a preview | {:,} |",
    "REFS": "| Refs in a preview, or in one argument of another tool | {:,};",
    "NAME": "| An album's or tag's name | {:,} characters",
    "REASON": "| A reason | {:,} characters |",
    "TEXT": "| A caption, a description or the standing note | {:,} characters |",
    "DEPTH": "| Depth of albums and pinned clusters | {:,} |",
    "ALBUMS": "| Albums in a sort | {:,} |",
    "ABOUT": "| An `about` in a sort | {:,} characters;",
    "PARTS": "| Parts of a split | {:,} |",
    "TILES": "| Tiles on a sheet | {:,} |",
    "PAGE_TILES": "| Tiles on a sheet of the page | {:,} |",
    "LOOK": "| Images in a `look` | {:,} |",
}


@pytest.mark.parametrize("name", [name for name in vars(limits) if name.isupper()])
def test_the_limits_page_states_each_limit_in_its_own_row(name):
    assert LIMIT_ROWS[name].format(getattr(limits, name)) in (ROOT / "docs" / "limits.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_pages_that_the_source_names_exist():
    sources = [
        path for folder in ("pibe_mcp", "benchmarks", "examples", "tests") for path in (ROOT / folder).rglob("*.py")
    ]
    named = {name for path in sources for name in re.findall(r"docs/[\w-]+\.md", path.read_text(encoding="utf-8"))}
    assert named and [name for name in named if not (ROOT / name).exists()] == []
