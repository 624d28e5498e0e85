"""The words for work that leaves a collection or enters it."""

from collections.abc import Iterator

from pibe_mcp.presenter.common import first_of
from pibe_mcp.results.exchanging import BackedUp, Exported, ExportSize, Storyboard, VectorsImported
from pibe_mcp.text import counted, listed, quoted


def export(result: Exported) -> Iterator[str]:
    """For a stream, there is text only if something is not as it should be."""
    sentences = []
    if result.size is not None:
        sentences.append(_removable(result, result.size))
    elif result.path:
        what = counted(result.count, result.unit)
        sentences.append(f"Exported {what}, as of {result.at}, to {quoted(result.path)}.")
        if result.in_order_of:
            sentences.append(
                f"They are numbered in the order of {quoted(result.in_order_of)}, and keep their captions."
            )
    if result.left_out:
        pairs = zip(result.left_out, result.left_out_reasons, strict=True)
        sentences.append(f"Left out: {listed([f'{ref} ({reason})' for ref, reason in pairs], 20)}.")
    if result.changed:
        sentences.append(
            f"{counted(result.changed_count, 'file')} changed since the last scan, and went unused: "
            f"{first_of(list(map(quoted, result.changed)), result.changed_count)}. "
            "Scan, check the album, and export again."
        )
    if result.stayed_behind:
        pairs = zip(result.stayed_behind[:10], result.stayed_behind_reasons, strict=False)
        named = first_of([f"{quoted(path)} ({reason})" for path, reason in pairs], result.stayed_behind_count)
        sentences.append(f"{counted(result.stayed_behind_count, 'file')} beside the pictures stayed behind: {named}.")
    yield " ".join(sentences)


def export_size(result: ExportSize) -> Iterator[str]:
    size = "" if result.bytes is None else f", {_megabytes(result.bytes)}"
    yield f"This export would write about {counted(result.files, 'file')}{size}."


def _megabytes(size: int) -> str:
    return f"{size / 10**6:,.1f} MB"


def _removable(result: Exported, size: int) -> str:
    where = f" in {quoted(result.path)}" if result.path else ""
    if not result.count:
        return f"No file is listed{where}. Only the extras of settled groups can be: `duplicates` shows the open ones."
    return (
        f"Listed {counted(result.count, 'file')} ({_megabytes(size)}){where} as safe to remove. "
        "That holds while their keepers stay as they are now. PIBE has removed nothing."
    )


def vectors(result: VectorsImported) -> Iterator[str]:
    yield (
        f"Imported {result.count:,} vectors of {result.dimensions} numbers, "
        f"and rebuilt the tree on them as {result.event}."
    )


def backup(result: BackedUp) -> Iterator[str]:
    yield f"Backed up to {quoted(result.path)}. It is a collection: open it with --collection."


def storyboard(result: Storyboard) -> Iterator[str]:
    yield f"Wrote {quoted(result.path)}: " + ", ".join(f"{words} {value}" for words, value in result.totals.items())
