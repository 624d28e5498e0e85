"""The words for `history`, `pibe verify` and `pibe replay`."""

from collections.abc import Iterator

from pibe_mcp.presenter.sheets import comparison, heading
from pibe_mcp.results.auditing import (
    AlbumChange,
    Compared,
    Effect,
    EventsListed,
    HistoryEvent,
    Provenance,
    Replayed,
    Verified,
)
from pibe_mcp.results.common import way
from pibe_mcp.text import author_name, counted, joined, listed, quoted

ALBUMS = 30
EFFECTS = {
    "moved": "moved on purpose",
    "regrouped": "regrouped by automatic re-clustering",
    "added": "scanned in, and placed automatically in {cluster}",
    "excluded": "excluded",
    "nested": "its cluster {cluster} was moved whole",
    "named": "its cluster {cluster} was named",
    "cover": "made the cover of {cluster}",
    "edited": "its file was edited",
    "tagged": "tagged {tag}",
    "untagged": "lost the tag {tag}",
}


def history(result: EventsListed) -> Iterator[str]:
    if result.provenance:
        yield _provenance(result.provenance)
    page = result.pages > 1 and f"page {result.page} of {result.pages}"
    yield joined(f"{counted(result.total, 'event')}, newest first", page)
    yield from map(_event, result.events)
    if result.events:
        yield (
            "Next: diff=[EVENT, EVENT] compares; browse at=EVENT shows the past; "
            'preview {"do": "revert", "event": EVENT} takes one back.'
        )


def _provenance(provenance: Provenance) -> str:
    why = "Nobody chose that: PIBE placed it automatically, by likeness."
    if choice := provenance.placed_by:
        reason = f", because {quoted(choice.reason, 300)}" if choice.reason else ""
        why = f"The last choice that placed it was {choice.event}, by {choice.who}{reason}."
    elif not any(cluster.name for cluster in provenance.path):
        why = f"It is in no album. {why}"
    return f"{provenance.image} is in {way(provenance.path)}. {why}"


def _event(event: HistoryEvent) -> str:
    return joined(
        event.event,
        f"{event.time[:19].replace('T', ' ')} UTC",
        joined(author_name(event.who, event.via), event.session and f"session {event.session}", by=", "),
        event.summary,
        event.reason and f"why: {quoted(event.reason, 300)}",
        event.effects and f"this image: {'; '.join(map(_effect, event.effects))}",
        event.undone_by and f"undone by {event.undone_by}",
        *(f"named {quoted(name)}" for name in event.names),
    )


def _effect(effect: Effect) -> str:
    words = EFFECTS[effect.what].format(cluster=effect.cluster, tag=quoted(effect.tag or ""))
    return f"{words}, from {effect.source} to {effect.cluster}" if effect.source else words


def diff(result: Compared) -> Iterator[str]:
    yield (
        f"{heading(result)}: {counted(result.added, 'image')} added, {result.removed:,} removed, "
        f"{result.moved:,} in another place, {result.changed_album:,} of them in another album; "
        f"{counted(result.clusters_touched, 'cluster')} differ."
    )
    if albums := result.albums:
        more = f"; and {len(albums) - ALBUMS} more" if len(albums) > ALBUMS else ""
        yield f"Albums: {'; '.join(map(_album, albums[:ALBUMS]))}{more}"
    for words, tags in (("Tags added", result.tags_added), ("Tags removed", result.tags_removed)):
        if tags:
            yield f"{words}: {listed([f'{quoted(tag)} on {count:,}' for tag, count in tags.items()], 20)}"
    yield from comparison(result.sections)
    yield f"Next: browse at={result.first} or at={result.second}; history since={result.earlier} says who did what."


def _album(change: AlbumChange) -> str:
    if change.state == "new":
        return f"{change.album.label} is new, with {counted(change.album.count, 'image')}"
    if change.state == "gone":
        return f"{change.album.label} is gone"
    words = joined(
        change.former_name and f"was {quoted(change.former_name)}",
        change.new_heading and f"is now under {change.new_heading.label}",
        change.new_cover and "has another cover",
        change.gained and f"gained {change.gained:,}",
        change.lost and f"lost {change.lost:,}",
        by=", ",
    )
    return f"{change.album.label} {words}"


def verify(result: Verified) -> Iterator[str]:
    how = "The chain and every digest hold, and the catalog and vectors match"
    if result.recomputed:
        how = "Every intent, run again, reaches its digest"
    yield f"{how}: {counted(result.events, 'event')}."
    yield f"Head: {result.head} {result.hash}"
    yield f"Digest: {result.digest}"
    if result.noted:
        yield f"The noted hash is that of {result.noted}: everything up to it is as it was then."


def replay(result: Replayed) -> Iterator[str]:
    yield (
        f"Carried over {result.carried:,} of {counted(result.changes, 'change')}, undo and redo included. "
        "Scans and rebuilds are each collection's own."
    )
    yield from result.report
