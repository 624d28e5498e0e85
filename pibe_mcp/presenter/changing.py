"""The words for `preview`, `commit`, `undo`, `redo` and `mark`."""

from collections.abc import Iterator
from dataclasses import replace

from pibe_mcp.presenter import deeds
from pibe_mcp.presenter.sheets import comparison, heading
from pibe_mcp.presenter.sorting import sort_report
from pibe_mcp.results.auditing import AlbumChange
from pibe_mcp.results.changing import Committed, Marked, Previewed, Turned
from pibe_mcp.text import counted, joined, revert_call

BOTH_ENDS = 4


def preview(result: Previewed) -> Iterator[str]:
    yield from effects(result)
    ref = result.preview
    more = result.page < result.pages and f"page={result.page + 1} lists more"
    yield (
        f"Nothing has changed yet. Next: commit preview={ref}; browse preview={ref} shows the result; "
        f"preview preview={ref} with {joined('actions or drop amends it', more, by=', and with ')}."
    )


def effects(result: Previewed) -> Iterator[str]:
    """What is still true of a preview once it is committed."""
    yield heading(result)
    if result.page == 1:
        yield from _extent(result)
        yield from result.notes
    yield from map(deeds.album_with_flows, _each_flow_once(result.albums))
    # Every later assistant follows the standing note, so all of it is shown before it is accepted.
    yield from (deeds.text(change, in_full=deeds.is_note(change)) for change in result.texts)
    yield from deeds.groups(result.groups)
    if result.sort:
        yield from sort_report(result.sort, result.tiles, result.sheet)
    told = {change.album.ref for change in result.albums} | {text.album.ref for text in result.texts if text.album}
    # A row of nothing but albums would repeat their lines.
    yield from comparison([part for part in result.sections if not told.issuperset(t.ref for t in part.tiles)])


def _each_flow_once(albums: list[AlbumChange]) -> list[AlbumChange]:
    """Between many albums, a move is told at its source alone."""
    if len(albums) <= BOTH_ENDS:
        return albums
    listed = {change.album.ref for change in albums}
    return [
        replace(change, came_from=[flow for flow in change.came_from if not flow.album or flow.album.ref not in listed])
        for change in albums
    ]


def _extent(result: Previewed) -> Iterator[str]:
    if result.moved:
        yield f"It moves {counted(result.moved, 'image')}."
    if result.regrouped:
        yield f"Regrouped by look, with no change of album: {counted(result.regrouped, 'image')}."
    yield from deeds.tags(result.tags_added, result.tags_removed)


def commit(result: Committed) -> Iterator[str]:
    lead = f"{result.preview} was already committed" if result.repeated else f"Committed {result.preview}"
    way_back = f"undo event={result.event}" if result.next_to_undo else revert_call(result.event)
    yield f"{lead} as {result.event}: {result.summary}. To take it back: {way_back}."


def turn(result: Turned) -> Iterator[str]:
    yield joined(
        f"{result.event}: {result.summary}.",
        result.repeated and f"That was done already, as {result.event}, and nothing changed now.",
        result.made_by and f"{result.target} was made by {result.made_by}.",
        *result.notes,
        result.direction == "undo" and not result.repeated and f"To bring it back: redo event={result.target}.",
        by=" ",
    )


def mark(result: Marked) -> Iterator[str]:
    yield f"{result.summary}. The name works wherever an event does: in `at`, `diff`, and revert's `to`."
