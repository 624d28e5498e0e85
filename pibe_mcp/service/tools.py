"""The tools: one table that the MCP server, the command line, the page and the reference all read."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pibe_mcp.results.common import Result
    from pibe_mcp.service.arguments import Arguments
    from pibe_mcp.service.call import Call


@dataclass(frozen=True)
class Tool:
    """Its code is imported on first use, so that `pibe --help` and a server's start do not pay for every tool."""

    name: str
    module: str
    model: str
    description: str
    # Whether it changes the collection or writes files.
    writes: bool = False
    # Whether a read-only server leaves it out, although it does not write.
    needs_writing: bool = False
    idempotent: bool = True
    changes_tree: bool = False
    # Whether it is refused while vectors are damaged.
    needs_vectors: bool = True
    # Whether its reply says for how many images the vectors are provisional.
    says_provisional: bool = False

    @property
    def arguments(self) -> "type[Arguments]":
        module, _, name = self.model.rpartition(".")
        model: type[Arguments] = getattr(import_module(f"pibe_mcp.service.{module}"), name)
        return model

    @property
    def run(self) -> "Callable[[Call, Any], Awaitable[Result]]":
        function: Callable[[Call, Any], Awaitable[Result]] = getattr(
            import_module(f"pibe_mcp.service.{self.module}"), self.name
        )
        return function


PREVIEW = """Work out a change and show before and after; nothing changes until commit. \
Actions run in order, as one event, and can name an album that an earlier one creates. Fields by `do`:
create: name, under, [selection]. A new album; with no images, a heading
move_image: to, [selection]. to=c0 takes images out of their album; without `to`, images=[SHEET] accepts its suggestions
sort: into, under, all, [selection]. Files what is in no album into many albums at once, by their words and members \
(default: the existing ones), and counts each. What is unsure or fits nowhere stays out, unless all
confirm: [selection]. These are where they belong
collect: cluster, where, all, off. The album takes new photos by itself
move_cluster: cluster, to. Merges and re-clusters
nest: cluster, under. Moves it whole
rename: cluster, name. Makes any cluster an album
split: cluster, by, parts
dissolve: cluster. Its contents move up
set_cover: cluster, image
tag, untag: tag, [selection]
settle, dismiss: [selection] or a duplicates sheet (s7, s7.2). Agree with groups, or keep all their files; \
settle takes image or text (a path) to keep
import_albums: [selection]. The albums and favourites of Takeout and iCloud exports
order: tag, images. The tag gets just these, in this order
describe: image or cluster, text. A caption, or a description; c0's is the user's standing note
revert: event or session (keeps later work), or to (return to that event). With cluster or [selection], only that part
[selection] is images, except, where, top. An image is in one album; use tags for more."""

TOOLS = {
    tool.name: tool
    for tool in (
        Tool(
            "browse",
            "viewing.browse",
            "arguments.browsing.Browse",
            "Show a cluster as a contact sheet: its sub-clusters, or its images. Start with no arguments. "
            "`by` groups it; a group's ref (s7.2) works as cluster, within and in images.",
            says_provisional=True,
        ),
        Tool(
            "look",
            "viewing.look",
            "arguments.looking.Look",
            "Show up to 9 images large, with their files, dates, places and tags. A video shows its frames.",
            says_provisional=True,
        ),
        Tool(
            "search",
            "sorting.search",
            "arguments.searching.Search",
            "Rank images by text, examples or both, as a sheet with a suggested cut (0: nothing fits). "
            "Repeat with like and unlike to train it. "
            "To keep results, give preview the sheet and top.",
            says_provisional=True,
        ),
        Tool(
            "duplicates",
            "viewing.duplicates",
            "arguments.duplicates.Duplicates",
            "Show copies, edits and bursts side by side, the best of each marked, or what two folders share.",
        ),
        Tool(
            "preview",
            "changing.changes",
            "changing.actions.Preview",
            PREVIEW,
            needs_writing=True,
            changes_tree=True,
            says_provisional=True,
        ),
        Tool(
            "commit",
            "changing.changes",
            "arguments.changing.Commit",
            "Apply a preview as one undoable event. Safe to repeat.",
            changes_tree=True,
            writes=True,
        ),
        Tool(
            "undo",
            "changing.undo",
            "arguments.changing.Undo",
            "Take back your latest change. Someone else's must be named by event. For an older one, preview a revert.",
            changes_tree=True,
            writes=True,
            idempotent=False,
        ),
        Tool(
            "redo",
            "changing.undo",
            "arguments.changing.Undo",
            "Bring back the change that you last undid.",
            changes_tree=True,
            writes=True,
            idempotent=False,
        ),
        Tool(
            "mark",
            "changing.undo",
            "arguments.changing.Mark",
            "Name an event, to compare with or return to.",
            writes=True,
        ),
        Tool(
            "history",
            "auditing.history",
            "arguments.auditing.History",
            "List events: when, who, why and what changed. With cluster or image, what each did to it. "
            "With diff, a before-and-after sheet.",
        ),
        Tool(
            "status",
            "status",
            "arguments.status.Status",
            "Show counts, albums, tags, scan progress and skipped files. show lists one in full.",
            says_provisional=True,
            needs_vectors=False,
        ),
        Tool(
            "scan",
            "scan",
            "arguments.status.Scan",
            "Look for new, changed and missing files, and say what was found and collected. Waits up to 40 s.",
            needs_vectors=False,
            writes=True,
            idempotent=False,
        ),
        Tool(
            "export",
            "exchanging.export",
            "arguments.exchanging.Export",
            "Write a cluster out: copies or links in album folders with sidecars, an HTML gallery, a csv manifest, "
            "the whole state as json, or the history. With where.tag, files are numbered in the tag's order. "
            "removable lists settled duplicates' extra files.",
            writes=True,
            idempotent=False,
        ),
    )
}

# What the page may ask for only through its tool that writes.
WRITING = [tool.name for tool in TOOLS.values() if tool.writes] + ["export_start", "export_cancel"]
