"""The words for a sort, for sheets of suggestions, and for what albums have collected."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence

from pibe_mcp.presenter.common import first_of
from pibe_mcp.presenter.sheets import heading
from pibe_mcp.results.sheets import ShownTile
from pibe_mcp.results.sorting import AlbumRule, Collecting, SortReport, Suggested
from pibe_mcp.text import counted, joined, printable, quoted

NONE = {
    "misfiled": "Nothing looks misfiled. order=outliers shows what is least like its album.",
    "unsure": "Nothing waits for review. Only what a sort or a rule left out of albums does.",
}


def suggestions(result: Suggested) -> Iterator[str]:
    yield heading(result)
    if not result.ranked:
        yield NONE[result.order]
        return
    subjects = {tile.ref: tile.subject for tile in result.tiles}
    for group in result.groups:
        home = quoted(group.home.name or "") if group.home else "No album"
        way = f"in {home}" if group.home == group.to else f"{home} → {quoted(group.to.name or '')}"
        count = joined(f"{len(group.images):,}", group.in_all > len(group.images) and f"{group.in_all:,}", by=" of ")
        yield f"{group.ref} {way}, {count}: {_by_subject([(ref, subjects[ref]) for ref in group.images])}"
    more = f"{result.remaining:,} more remain after these." if result.remaining else "No more remain after these."
    how = f"preview preview={result.preview} with" if result.preview else "preview"
    yield (
        f"{more} To accept, {how} move_image with images=[{result.sheet}] or a group, except=[wrong refs] and no `to`. "
        "confirm keeps an image where it is, and off this list."
    )
    if result.order == "misfiled" and not result.remaining:
        yield (
            "Moving these may bring more to light. It can miss a group that was misfiled together, and a stray "
            "that fits no other album. "
            "order=outliers shows strays."
        )


def _by_subject(images: Sequence[tuple[str, str | None]]) -> str:
    """Refs, with each guess said once for all that share it."""
    refs = defaultdict(list)
    for ref, subject in images:
        refs[subject].append(ref)
    return ", ".join(joined(*some, subject, by=" ") for subject, some in refs.items())


def sort_report(report: SortReport, tiles: Sequence[ShownTile], sheet: str) -> Iterator[str]:
    left_out = joined(
        report.unsure > 0 and f"{report.unsure:,} unsure",
        report.nowhere > 0 and f"{report.nowhere:,} that fit nowhere",
        by=" and ",
    )
    yield f"Filed {counted(report.filed, 'image')}." + (f" Left out: {left_out}." if left_out else "")
    if report.nowhere_subjects:
        examples = ", ".join(f"{subject} {image}" for subject, image in report.nowhere_subjects.items())
        yield f"Commonest in what fits nowhere, with an example each: {examples}."
    if report.headings:
        yield f"In all: {', '.join(f'{quoted(path)} {count:,}' for path, count in report.headings.items())}."
    for album in report.albums:
        on_sheet = [tile for tile in tiles if tile.to == album.ref]
        unsure = [(tile.ref, tile.subject) for tile in on_sheet if tile.section == "unsure"]
        least = [(tile.ref, tile.subject) for tile in on_sheet if tile.section != "unsure"]
        yield joined(
            f"{quoted(album.path)} {album.count:,}" + (f" (+{album.filed:,})" if 0 < album.filed < album.count else ""),
            album.least_sure and f"least sure {_by_subject(least) or ' '.join(album.least_sure)}",
            album.unsure > 0 and joined(f"{album.unsure:,} unsure", _by_subject(unsure), by=": "),
        )
    yield joined(
        report.remaining > 0 and f"More doubtful images: search sheet={sheet} start={len(tiles) + 1}.",
        "move_image corrects an image, and a second sort learns from that:",
        left_out and "all=true files the rest, and",
        "images=[c0] with take=true reconsiders what is filed.",
        by=" ",
    )


def rules(given: Sequence[AlbumRule]) -> Iterator[str]:
    if given:
        yield f"Collecting new photos: {'; '.join(f'{rule.album.label}, {_test(rule)}' for rule in given)}."


def _test(rule: AlbumRule) -> str:
    condition = printable(json.dumps(rule.where, ensure_ascii=False))
    return joined(rule.learns and "by look", rule.where and f"where={condition}", by=" and ")


def collected(result: Collecting) -> Iterator[str]:
    if result.collected:
        albums = [
            f"{each.album.label}, as {each.event}: {first_of(each.images, each.filed)}"
            for each in result.collected
            if each.filed
        ]
        counts = f"Albums' rules: {result.filed:,} filed, {result.unsure:,} unsure."
        yield joined(counts, albums and f"Filed in {'; '.join(albums[:20])}.", "The rest stay in no album.", by=" ")
    if result.waiting:
        yield f"Waiting for review: {counted(result.waiting, 'unsure image')}. See search order=unsure."
