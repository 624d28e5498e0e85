"""The words for `status` and `scan`."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from pibe_mcp.presenter.common import how_far, standing_note
from pibe_mcp.presenter.reply import text_of
from pibe_mcp.presenter.sorting import collected, rules
from pibe_mcp.results.status import (
    PAGE,
    DateSpan,
    Findings,
    JobReport,
    ListedAlbum,
    ListPage,
    Lists,
    Scanned,
    ScanProgress,
    SkippedFile,
    State,
    StatusReport,
)
from pibe_mcp.text import counted, duration, joined, listed, quoted

# How many skipped files a summary or a scan names.
FILES = 5
STAY = "They keep their places, and return with their files."
OUTCOMES = {"finished": "Scan finished", "running": "Still scanning", "stopped": "The scan stopped early"}


def status(result: StatusReport) -> Iterator[str]:
    yield _totals(result)
    folders = listed(list(map(quoted, result.folders)), 20) or f"none; add one with `{result.scan_command}`"
    yield f"Folders: {folders}"
    if result.dates:
        yield _dates(result.dates)
    elif result.images and not result.scan:
        yield "No image has a date."
    yield _progress(result.scan) if result.scan else "No scan is running."
    if result.added_after:
        yield f"To select what the latest scans added: {_added_after(result.added_after)}"
    if result.scan_stopped:
        yield "The last scan stopped early. Call `scan` to resume it."
    yield from _problems(result)
    if result.albums:
        yield f"{counted(result.album_count, 'album')}, and {counted(result.in_no_album, 'image')} in none:"
        yield from _outline(result.albums[:PAGE])
        yield from _more("albums", result.album_count - PAGE)
    if result.collecting:
        yield from rules(result.collecting.rules)
        yield from collected(result.collecting)
    if result.tags:
        yield f"Tags: {_tags(result)}"
        yield from _more("tags", result.tag_count - PAGE)
    if result.missing:
        yield f"Missing: {counted(result.missing, 'image')}. {STAY}"
    if result.skipped:
        yield f"Skipped {counted(result.unreadable, 'unreadable file')}:"
        yield from _some_files(result.skipped, result.unreadable)
    yield from _left_out(result)
    yield from map(_job, result.jobs)
    if turns := joined(result.undo and f"undo: {result.undo}", result.redo and f"redo: {result.redo}", by=", to "):
        yield f"Next to {turns}"
    if result.standing_note:
        yield standing_note(result.standing_note)


def listing(result: ListPage) -> Iterator[str]:
    total, noun = {
        "albums": (result.album_count, "album"),
        "tags": (result.tag_count, "tag"),
        "skipped": (result.unreadable, "unreadable file"),
    }[result.show]
    yield joined(counted(total, noun), result.pages > 1 and f"page {result.page} of {result.pages}")
    yield from _outline(result.albums)
    if result.tags:
        yield _tags(result)
    yield from _files(result.skipped)
    if result.page < result.pages:
        yield f"Next: page={result.page + 1} for more"


def scan(result: Scanned) -> Iterator[str]:
    found = result.found
    since = "Found" if found.since == "e0" else f"Found since {found.since}"
    yield f"{OUTCOMES[result.outcome]}. {since}: {_findings(found)}."
    yield from _some_files(found.skipped_files, found.skipped)
    if result.collecting:
        yield from collected(result.collecting)
    yield _totals(result) + _lacking(result)
    if result.scan:
        yield _progress(result.scan)
    if result.outcome == "running":
        yield f"`status` shows how far it is. `scan` waits again, and then says all that was found since {found.since}."
    elif result.outcome == "stopped":
        yield "Nothing is lost. Call `scan` to resume it."
    if found.new and found.new < result.images:
        yield f"To select the new images: {_added_after(found.since)}"
    if found.missing:
        yield f'To select the missing images: where={{"missing": true}}. {STAY}'
    if found.rebuilt:
        yield "The tree was built anew. Albums are as they were, and unnamed clusters have new refs."
    yield from _problems(result)
    yield from _left_out(result)


def _findings(found: Findings) -> str:
    counts = {
        "new": found.new,
        "edited": found.edited,
        "moved": found.moved,
        "missing": found.missing,
        "back": found.back,
        "excluded": found.excluded,
        "skipped": found.skipped,
    }
    return ", ".join(f"{number:,} {what}" for what, number in counts.items() if number) or "no change"


def _totals(result: State) -> str:
    kind = "an imported" if result.descriptor == "imported" else f"a {result.descriptor}"
    images = joined(counted(result.images, "image"), result.videos and f"({counted(result.videos, 'video')})", by=" ")
    tree = joined(f"{images} in {kind} tree", result.k and "paper preset", by=", ")
    return joined(tree, f"head {result.head}", result.read_only and "read-only")


def _dates(dates: DateSpan) -> str:
    earliest, latest = (taken.partition("T")[0] for taken in (dates.earliest, dates.latest))
    undated = dates.undated > 0 and f"Undated: {counted(dates.undated, 'image')}."
    return joined(f"Taken from {earliest} to {latest}.", undated, by=" ")


def _lacking(result: Scanned) -> str:
    """What earlier scans could not find or read, and this one could not either."""
    missing = result.missing > result.found.missing and f"{result.missing:,} missing"
    unreadable = result.unreadable > result.found.skipped and f"{result.unreadable:,} unreadable"
    words = joined(missing, unreadable, by=", ")
    return f" · {words} in all" if words else ""


def _added_after(event: str) -> str:
    return f'where={{"added_after": "{event}"}}'


def _progress(scan: ScanProgress) -> str:
    line = f"Scanning: {how_far(scan.stage, scan.done, scan.total)}"
    if scan.seconds_left is not None:
        line += f", {scan.rate:,.1f} a second, about {duration(scan.seconds_left)} left"
    return f"{line}. Browsing works meanwhile; unnamed clusters may get new refs when it ends."


def _outline(albums: Sequence[ListedAlbum]) -> Iterator[str]:
    """A line for the albums under each heading."""
    for heading, group in groupby(albums, lambda album: album.heading):
        inside = list(group)
        line = ", ".join(f"{quoted(album.name)} {album.ref} ({album.count:,})" for album in inside)
        way = inside[0].path.removesuffix(f"/{inside[0].name}")
        yield f"In {quoted(way)}: {line}" if heading else line


def _tags(result: Lists) -> str:
    return ", ".join(
        f"{quoted(tag)} ({count:,}, ordered)" if tag in result.ordered_tags else f"{quoted(tag)} ({count:,})"
        for tag, count in list(result.tags.items())[:PAGE]
    )


def _more(what: str, number: int) -> Iterator[str]:
    if number > 0:
        yield f"{number:,} more: status show={what} page=2"


def _files(files: Sequence[SkippedFile]) -> Iterator[str]:
    return (f"  {quoted(file.path, 160)}: {file.reason}" for file in files)


def _some_files(files: Sequence[SkippedFile], total: int) -> Iterator[str]:
    yield from _files(files[:FILES])
    if total > FILES:
        yield "  For all of them: status show=skipped"


def _problems(result: State) -> Iterator[str]:
    if result.problem:
        yield f"Problem: {result.problem}"
    if result.absent_folders:
        yield f"Folders not found: {listed(list(map(quoted, result.absent_folders)))}"
    yield from _privacy(result)
    if result.waiting and not result.scan:
        remedy = "Import vectors for every image." if result.descriptor == "imported" else "Call `scan`."
        yield f"Waiting for vectors of {result.vectors}: {counted(result.waiting, 'image')}. {remedy}"
    for failed in result.unanalysed:
        images = counted(failed.images, "image")
        yield f"{failed.analyser} has yet to analyse {images}: {failed.reason}. Later scans try again."
    if result.outgrown and not result.scan:
        yield "The collection has grown fourfold since its tree was built. `scan` with rebuild=true makes a better one."


def _privacy(result: State) -> Iterator[str]:
    private, ask = result.private, f"The user can see which, and what to do, with `{result.status_command}`."
    if result.hidden:
        yield f"Hidden, and not erased: {counted(result.hidden, 'image')}."
    if result.doubts:
        yield f"PIBE can't tell whether some pictures are excluded, so it hides them: {'; '.join(result.doubt_causes)}."
        yield from [f"  {quoted(folder)}: {remedy}" for folder, remedy in private.doubts[:20]] if private else [ask]
    if result.unmatched_rules and private:
        rules = [joined(quoted(rule), file and quoted(file), by=" in ") for rule, file in private.unmatched_rules]
        yield f"Exclusions that match nothing: {listed(rules, 20)}. Correct or remove any that is a mistake."
    elif result.unmatched_rules:
        yield f"Exclusions that match nothing: {result.unmatched_rules:,}. {ask}"


def _left_out(result: State) -> Iterator[str]:
    if result.albums_to_import and not result.read_only:
        albums = counted(result.albums_to_import, "album")
        ways = '`pibe import albums`, or preview {"do": "import_albums"}'
        yield f"A Takeout or iCloud export has at least {albums} to import: {ways}."
    if result.live_photos:
        yield f"Part of a Live Photo, and so not listed: {counted(result.live_photos, 'video')}."
    if result.other_files:
        yield f"Left alone: {counted(result.other_files, 'other file')}."
    if result.passed:
        yield "Passed over: " + "; ".join(f"{number:,} × {reason}" for reason, number in result.passed.items())
    if result.has_exclusions:
        yield f"Excluded by your rules: {result.excluded:,} files or folders."


def _job(job: JobReport) -> str:
    name = f"Job {job.job} ({job.tool})"
    if job.state == "running":
        return f"{name} is running: {job.done:,} of {job.total:,}." if job.total else f"{name} is running."
    if job.state == "cancelled":
        return f"{name} was cancelled, and left nothing behind."
    if job.error:
        return f"{name} failed: {job.error.text}"
    if job.result:
        return f"{name} is done: {text_of(job.result)}"
    ended = "failed" if job.state == "failed" else "is done"
    return f"{name} {ended}. Its result is not shown, since exclusions have changed."
