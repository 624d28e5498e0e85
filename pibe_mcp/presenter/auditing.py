"""The words for `history`, `pibe verify` and `pibe replay`."""

import json
from collections.abc import Iterator
from itertools import groupby

from pibe_mcp.presenter import deeds
from pibe_mcp.presenter.sheets import comparison, heading
from pibe_mcp.results.auditing import (
    AlbumSubject,
    Compared,
    EventOpened,
    EventsListed,
    HistoryEvent,
    PartTaken,
    Provenance,
    Replayed,
    Session,
    SessionsListed,
    Verified,
)
from pibe_mcp.results.common import way
from pibe_mcp.text import author_name, counted, joined, listed, quoted

# How many albums or texts a diff lists, and how many one line of an album's history does.
IN_A_DIFF = 30
IN_A_LINE = 4


def history(result: EventsListed) -> Iterator[str]:
    if result.provenance:
        yield _provenance(result.provenance)
    yield joined(
        result.album and _subject(result.album),
        f"{counted(result.total, 'event')}, newest first",
        _page(result.page, result.pages),
    )
    for (day, author), events in groupby(result.events, lambda event: (event.time[:10], _author(event))):
        yield f"{day} UTC · {author}:"
        for event in events:
            yield joined(f"{event.event} {event.time[11:19]}", _did(event, result.album), *_about(event))
    if result.events:
        yield f"Next: {_next(result)}."


def _page(page: int, pages: int) -> str:
    return f"page {page:,} of {pages:,}" if pages > 1 else ""


def _subject(album: AlbumSubject) -> str:
    state = "is gone" if album.count is None else f"has {counted(album.count, 'image')}"
    return f"{quoted(album.name)} ({album.ref}) {state}"


def _provenance(provenance: Provenance) -> str:
    why = "Nobody chose that: PIBE placed it automatically, by likeness."
    if choice := provenance.placed_by:
        author = author_name(choice.who, choice.via)
        who = deeds.filer(choice.filed, author) if choice.filed else author
        reason = f", because {quoted(choice.reason.rstrip('.'), 300)}" if choice.reason else ""
        why = f"The last choice that placed it was {choice.event}, by {who}{reason}."
    albums = [cluster for cluster in provenance.path if cluster.name]
    where = way(albums) if albums else f"no album, in the cluster {provenance.path[-1].label}"
    return f"{provenance.image} is in {where}. {why}"


def _author(event: HistoryEvent) -> str:
    return joined(author_name(event.who, event.via), event.session and f"session {event.session}", by=", ")


def _did(event: HistoryEvent, album: AlbumSubject | None) -> str:
    """In the history of an album or an image, what the event did to that. Otherwise its summary."""
    own = album.ref if album else None
    changes = [deeds.album_with_flows(change, own) for change in event.albums or ()]
    changes += [deeds.text(change, own) for change in event.texts or ()]
    did = joined(_some(changes, IN_A_LINE), *map(deeds.effect, event.effects or ()), by="; ")
    if not did:
        return event.summary
    going_back = joined(
        event.kind in ("undo", "redo") and f"{event.kind} of {event.target}",
        event.reverts and f"revert of {listed(event.reverts, 3)}",
        event.returns_to and f"return to {event.returns_to}",
        by=", ",
    )
    return joined(going_back, did, by=": ")


def _some(phrases: list[str], most: int) -> str:
    return joined(*phrases[:most], len(phrases) > most and f"and {len(phrases) - most:,} more", by="; ")


def _about(event: HistoryEvent) -> list[object]:
    return [
        event.reason and f"why: {quoted(event.reason, 300)}",
        event.undone_by and f"undone by {event.undone_by}",
        event.reverted_by and f"reverted by {event.reverted_by}",
        event.parts_reverted and f"partly reverted: {listed([_part(part) for part in event.parts_reverted], 3)}",
        *(f"named {quoted(name)}" for name in event.names),
    ]


def _part(part: PartTaken) -> str:
    return f"{'some images' if part.name is None else quoted(part.name)} by {part.event}"


def _revert(**fields: object) -> str:
    return f"preview {json.dumps({'do': 'revert', **fields})}"


def _next(result: EventsListed) -> str:
    opening = "history event=EVENT opens one"
    if result.provenance:
        revert = _revert(event="EVENT", images=[result.provenance.image])
        return f"{revert} takes back what one did to this image alone; {opening}"
    if not result.album:
        return (
            f"{opening}; cluster=ALBUM says what each did to an album; sessions=true lists sessions; "
            f"diff=[EVENT, EVENT] compares; {_revert(event='EVENT')} takes one back, "
            "and with cluster only that album's part"
        )
    event = next((event for event in result.events if event.event == result.suggested), None)
    if event is None or not event.session:
        revert = _revert(event=result.suggested or "EVENT", cluster=result.album.ref)
        return f"{revert} takes back what that event did to this album, and leaves the rest; {opening}"
    in_session = (each for each in result.events if each.session == event.session)
    changes = (change for each in in_session for change in each.albums or ())
    made_it = any(change.state == "new" and change.album.ref == result.album.ref for change in changes)
    rest = "including its creation" if made_it else "and leaves the rest"
    return (
        f"{_revert(session=event.session, cluster=result.album.ref)} takes back what "
        f"{author_name(event.who, event.via)} did to this album in that session, {rest}. In place of "
        f"`session`, `event` takes back one event's part, and `to` returns the album to an event; {opening}"
    )


def event(result: EventOpened) -> Iterator[str]:
    opened = result.opened
    when = f"{opened.time[:19].replace('T', ' ')} UTC"
    yield joined(opened.event, when, _author(opened), opened.summary, *_about(opened))
    if result.tally and result.tally != opened.summary:
        yield f"In all: {result.tally}."
    what = f"What it did in {result.cluster}" if result.cluster else "What it did"
    if result.albums or result.texts or result.groups:
        yield f"{joined(what, _page(result.page, result.pages), by=', ')}:"
    else:
        yield f"{what} changed no album, tag or text."
    yield from (deeds.album_with_flows(change) for change in result.albums)
    yield from (deeds.text(change, in_full=True) for change in result.texts)
    yield from deeds.groups(result.groups)
    hints = joined(
        result.page < result.pages and f"page={result.page + 1} goes on, with the images last",
        f"history diff=[e{int(opened.event[1:]) - 1}, {opened.event}] shows it",
        opened.kind in ("change", "undo", "redo")
        and f"{_revert(event=opened.event, cluster=result.cluster or 'ALBUM')} takes back one album's part",
        by="; ",
    )
    yield f"Next: {hints}."


def sessions(result: SessionsListed) -> Iterator[str]:
    yield joined(f"{counted(result.total, 'session')} with changes, the latest first", _page(result.page, result.pages))
    yield from map(_session, result.sessions)
    if result.sessions:
        yield (
            f"Next: history session=ID lists one's events; {_revert(session='ID')} takes it back, "
            "and with cluster or images only that part."
        )


def _session(session: Session) -> str:
    began, ended = (time[:16].replace("T", " ") for time in (session.began, session.ended))
    until = ended[11:] if began[:10] == ended[:10] else ended
    span = session.first if session.events == 1 else f"{session.first} to {session.last}"
    lead = f"in the latest {session.tallied:,}: " if session.tallied < session.events else ""
    return joined(
        f"{session.session} (this one)" if session.is_callers else session.session,
        author_name(session.who, session.via),
        f"{began} UTC" if began == ended else f"{began} to {until} UTC",
        f"{counted(session.events, 'event')}, {span}",
        lead + (session.tally or "no album, tag or text changed"),
        session.taken_back and f"{counted(session.taken_back, 'event')} taken back",
    )


def diff(result: Compared) -> Iterator[str]:
    yield (
        f"{heading(result)}: {counted(result.added, 'image')} added, {result.removed:,} removed, "
        f"{result.moved:,} in another place, {result.changed_album:,} of them in another album; "
        f"{counted(result.clusters_touched, 'cluster')} differ."
    )
    if result.albums:
        albums = [deeds.album_with_flows(change) if result.within else deeds.album(change) for change in result.albums]
        yield f"Albums: {_some(albums, IN_A_DIFF)}"
    yield from deeds.tags(result.tags_added, result.tags_removed)
    if result.texts:
        yield f"Texts and rules: {_some([deeds.text(change) for change in result.texts], IN_A_DIFF)}"
    yield from comparison(result.sections)
    narrowed = f" cluster={result.within.ref}" if result.within else ""
    yield (
        f"Next: browse at={result.first} or at={result.second}; "
        f"history{narrowed} since={result.earlier} says who did what."
    )


def verify(result: Verified) -> Iterator[str]:
    how = "The chain and every digest hold, and the catalog and vectors match"
    if result.recomputed:
        how = "Every intent, run again, reaches its digest"
    yield f"{how}: {counted(result.events, 'event')}."
    if result.estimates_lost:
        yield "Those on the first look's tree were checked by their outcomes alone, since its vectors were lost."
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
