"""The words for `status` and `scan`."""

from collections.abc import Iterator

from pibe_mcp.presenter.common import first_of
from pibe_mcp.presenter.reply import text_of
from pibe_mcp.results.status import JobReport, ScanProgress, StatusReport
from pibe_mcp.text import counted, duration, joined, listed, quoted

NAMED = 40


def status(result: StatusReport) -> Iterator[str]:
    tree = joined(
        f"{counted(result.images, 'image')} in a {result.descriptor} tree", result.k and "paper preset", by=", "
    )
    yield joined(tree, f"head {result.head}", result.read_only and "read-only")
    folders = listed(list(map(quoted, result.folders)), 20) or f"none; add one with `{result.scan_command}`"
    yield f"Folders: {folders}"
    yield _scan(result.scan) if result.scan else "No scan is running."
    if result.added_after:
        yield f'To select what the latest scans added: where={{"added_after": "{result.added_after}"}}'
    if result.scan_stopped:
        yield "The last scan stopped early. Call `scan` to resume it."
    if result.problem:
        yield f"Problem: {result.problem}"
    yield from _privacy(result)
    if albums := [f"{quoted(album.path)} {album.ref} ({album.count:,})" for album in result.albums[:NAMED]]:
        yield f"Albums: {first_of(albums, result.album_count)}"
    if tags := [f"{quoted(name)} ({count:,})" for name, count in result.tags.items()][:NAMED]:
        yield f"Tags: {first_of(tags, result.tag_count)}"
    yield from _not_shown(result)
    if result.outgrown and not result.scan:
        yield "The collection has grown fourfold since its tree was built. `scan` with rebuild=true makes a better one."
    yield from map(_job, result.jobs)
    if turns := joined(result.undo and f"undo: {result.undo}", result.redo and f"redo: {result.redo}", by=", to "):
        yield f"Next to {turns}"


def _scan(scan: ScanProgress) -> str:
    line = f"Scanning: {scan.stage}"
    if scan.total:
        line += f", {scan.done:,} of {scan.total:,}"
    if scan.rate:
        line += f", {scan.rate:,.1f} a second, about {duration((scan.total - scan.done) / scan.rate)} left"
    return f"{line}. Browsing works meanwhile; unnamed clusters may get new refs when it ends."


def _privacy(result: StatusReport) -> Iterator[str]:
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


def _not_shown(result: StatusReport) -> Iterator[str]:
    if result.waiting and not result.scan:
        remedy = "Import vectors for every image." if result.descriptor == "imported" else "Call `scan`."
        yield f"Waiting for vectors of {result.vectors}: {counted(result.waiting, 'image')}. {remedy}"
    for failed in result.unanalysed:
        images = counted(failed.images, "image")
        yield f"{failed.analyser} has yet to analyse {images}: {failed.reason}. Later scans try again."
    if result.missing:
        yield f"Missing: {counted(result.missing, 'image')}. They keep their places, and return with their files."
    if result.absent_folders:
        yield f"Folders not found: {listed(list(map(quoted, result.absent_folders)))}"
    if result.skipped:
        yield f"Skipped {counted(result.unreadable, 'unreadable file')} (`export json` lists all):"
        yield from (f"  {quoted(file.path, 160)}: {file.reason}" for file in result.skipped)
    if result.videos or result.other_files:
        yield f"Left alone: {counted(result.videos, 'video')}, {counted(result.other_files, 'other file')}."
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
