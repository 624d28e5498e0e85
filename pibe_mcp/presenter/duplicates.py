"""The words for `duplicates`."""

from collections.abc import Iterator

from pibe_mcp.presenter.sheets import heading
from pibe_mcp.results.duplicates import DUPLICATE_KINDS, DuplicateGroup, DuplicatesFound
from pibe_mcp.text import counted, joined, listed, quoted

LISTING = "`export` with format=removable lists the settled extras that are safe to remove."


def duplicates(result: DuplicatesFound) -> Iterator[str]:
    yield heading(result)
    if result.leaks and result.total:
        first, second = (f"{counted(side.files, 'file')} in {quoted(side.folder, 80)}" for side in result.leaks)
        yield f"The same pictures are in both: {first}, and {second}."
    for group in result.groups:
        yield _leak(group) if result.leaks else _group(group)
    if not (result.total or result.unchecked):
        yield "None left to decide." if result.settled or result.dismissed else "None found."
    if result.settled or result.dismissed:
        yield f"{result.settled:,} settled and {result.dismissed:,} dismissed; all=true lists those too."
    if result.unchecked:
        yield f"Not compared yet: {counted(result.unchecked, 'image')} that may be duplicates. Call again to go on."
    if result.unread:
        yield f"Left out: {counted(result.unread, 'image')} whose files are away, have changed or can't be read. Scan."
    yield from _next(result)


def _files(group: DuplicateGroup) -> list[str]:
    """Exact copies are one image, so its ref stands before the group and not before each file."""
    if group.kind == "exact":
        return [quoted(path, 90) for path in group.paths]
    return [
        joined(f"{ref} {width}×{height} {quoted(path, 90)}", album and f"in {album.label}", by=" ")
        for ref, (width, height), path, album in zip(group.images, group.sizes, group.paths, group.albums, strict=True)
    ]


def _lead(group: DuplicateGroup) -> str:
    kind = DUPLICATE_KINDS[group.kind]
    if group.kind == "exact":
        (width, height), album = group.sizes[0], group.albums[0]
        kind = joined(f"{kind} of {group.best} {width}×{height}", album and f"in {album.label}", by=" ")
    return joined(f"Group {group.group}", kind, group.decision, by=", ")


def _group(group: DuplicateGroup) -> str:
    best, *others = _files(group)
    extras, kept = [], []
    for file, role, why in zip(others, group.roles[1:], group.kept_because[1:], strict=True):
        if role == "extra":
            extras.append(file)
        else:
            kept.append(f"{file} ({why})" if why else file)
    return joined(
        f"{_lead(group)}: best {best} ({group.reason})",
        extras and f"extra: {listed(extras, 12)}",
        kept and f"also to keep: {listed(kept, 12)}",
        by="; ",
    )


def _leak(group: DuplicateGroup) -> str:
    files = list(zip(_files(group), group.roles, strict=True))
    first, second = (listed([f for f, role in files if role == side], 6) for side in ("first folder", "second folder"))
    return f"{_lead(group)}: {first} and {second}"


def _next(result: DuplicatesFound) -> Iterator[str]:
    more = f"page={result.page + 1} for more; " if result.page < result.pages else ""
    if result.leaks and result.total:
        yield f"Next: {more}look compares."
    elif result.total:
        sheet, group = result.sheet, f"{result.sheet}.{result.groups[0].group}"
        yield (
            f'Next: {more}look compares. Preview {{"do": "settle", "images": ["{sheet}"]}} to agree with this sheet, '
            f"or dismiss to keep every file; {group} is one group, and c0 is all. To keep another, add `image`, or "
            f"its file or folder as `text`. Then {LISTING} PIBE never deletes a file."
        )
        if any(group.kind == "exact" for group in result.groups):
            yield "Don't tag or move an exact copy: it is one image with its original, which would get the tag too."
    elif result.settled:
        yield f"Next: {LISTING}"
