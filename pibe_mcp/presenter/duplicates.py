"""The words for `duplicates`."""

from collections.abc import Iterator

from pibe_mcp.presenter.sheets import heading
from pibe_mcp.results.duplicates import DUPLICATE_KINDS, DuplicatesFound
from pibe_mcp.text import joined, listed, quoted


def duplicates(result: DuplicatesFound) -> Iterator[str]:
    yield heading(result)
    for group in result.groups:
        files = zip(group.images, group.sizes, group.paths, group.albums, strict=True)
        best, *others = (
            joined(f"{ref} {width}×{height} {quoted(path, 90)}", album and f"in {album.label}", by=" ")
            for ref, (width, height), path, album in files
        )
        kind = DUPLICATE_KINDS[group.kind]
        yield f"Group {group.group}, {kind}: best {best} ({group.reason}); also {listed(others, 12)}"
    if result.total:
        more = f"page={result.page + 1} for more; " if result.page < result.pages else ""
        yield f"Next: {more}look compares; preview tag marks the extras. PIBE never deletes a file."
    else:
        yield "None found."
