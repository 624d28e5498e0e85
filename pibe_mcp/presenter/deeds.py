"""The words for what was done to an album, an image or a text, which `preview` and every form of `history` use."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from pibe_mcp.results.auditing import AlbumChange, Effect, Flow, ImageGroup, TextChange
from pibe_mcp.results.common import Cluster
from pibe_mcp.text import counted, joined, listed, quoted

ROOT = "c0"
FLOWS = 3
ORDERED = 12
# A text is cut to this length, unless it is asked for in full.
SHORT = 100
EFFECTS = {
    "regrouped": "regrouped by automatic re-clustering",
    "excluded": "excluded",
    "nested": "moved along with {cluster}",
    "named": "its album was named {cluster}",
    "cover": "made the cover of {cluster}",
    "edited": "its file was edited",
    "tagged": "tagged {tag}",
    "untagged": "lost the tag {tag}",
    "ordered": "given its place in the order of {tag}",
    "captioned": "captioned {text}",
    "uncaptioned": "its caption was removed",
    "confirmed": "its place was confirmed",
    "unconfirmed": "its place is no longer confirmed",
    "held": "left to review, as it may belong in {album}",
}
GROUPS = {
    "tagged": "Tagged {tag}",
    "untagged": "Lost the tag {tag}",
    "confirmed": "Confirmed",
    "unconfirmed": "No longer confirmed",
    "held": "Left to review",
    "added": "Scanned in",
}


def _place(album: Cluster | None) -> str:
    return album.label if album else "no album"


def _move(source: Cluster | None, target: Cluster | None) -> str:
    if (source and source.ref) != (target and target.ref):
        return f"from {_place(source)} to {_place(target)}"
    return f"within {target.label}" if target else "between unnamed clusters"


def album(change: AlbumChange) -> str:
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


def album_with_flows(change: AlbumChange, subject: str | None = None) -> str:
    """The album that the whole reply is about, `subject`, is not named again."""
    heading = change.new_heading
    under = heading and ("to the top" if heading.ref == ROOT else f"under {heading.label}")
    gained, lost = (sum(flow.count for flow in flows) for flows in (change.came_from, change.went_to))
    is_explained = (gained, lost) == (change.gained, change.lost)
    words = joined(
        joined("made", under, by=" ") if change.state == "new" else under and f"moved {under}",
        change.state == "gone" and "removed",
        change.former_name and f"renamed from {quoted(change.former_name)} to {quoted(change.album.name or '')}",
        change.new_cover and "new cover",
        change.rearranged and "rearranged inside",
        _flows("+", "from", change.came_from),
        _flows("−", "to", change.went_to),
        not is_explained and _totals(change),
        change.confirmed and f"{change.confirmed:,} confirmed",
        change.unconfirmed and f"{change.unconfirmed:,} no longer confirmed",
        by=", ",
    )
    return words if change.album.ref == subject else f"{change.album.label}: {words}"


def _totals(change: AlbumChange) -> str:
    if change.gained == change.lost:
        return f"gained and lost {change.gained:,} in all" if change.gained else ""
    count = change.album.count
    return f"{count - change.gained + change.lost:,} → {counted(count, 'image')}"


def _flows(sign: str, word: str, flows: list[Flow]) -> str:
    shown = flows if len(flows) <= FLOWS + 1 else flows[:FLOWS]
    phrases = [f"{sign}{flow.count:,} {word} {_place(flow.album)}" for flow in shown]
    if rest := flows[len(shown) :]:
        phrases.append(f"{sign}{sum(flow.count for flow in rest):,} {word} {len(rest):,} others")
    return ", ".join(phrases)


def is_note(change: TextChange) -> bool:
    return bool(change.album and change.album.ref == ROOT)


def text(change: TextChange, subject: str | None = None, *, in_full: bool = False) -> str:
    album = change.album
    if change.what == "rule":
        words = {"new": "set to collect", "gone": "stopped collecting", "changed": "its rule changed"}[change.state]
    elif change.what == "order":
        words = f"ordered {listed(change.images, ORDERED)}" if change.images else "its order was removed"
    else:
        noun = "standing note" if is_note(change) else change.what
        new, old = (
            text and (quoted(text) if in_full else quoted(text, SHORT)) for text in (change.text, change.former)
        )
        words = joined(f"{noun} {new or 'removed'}", old and f"was {old}", by=", ")
    if album and album.ref in (subject, ROOT):
        return words
    if change.tag:
        return f"the tag {quoted(change.tag)}: {words}"
    return f"{album.label if album else change.image}: {words}"


def filer(effect: Effect, who: str = "") -> str:
    """The rule or the sort that filed an image, and how sure it was."""
    by = f"the rule of {_place(effect.album)}" if effect.by == "rule" else joined("a sort", who, by=" of ")
    return by if effect.sureness is None else f"{by}, {effect.sureness}% sure"


def effect(effect: Effect) -> str:
    if effect.what == "moved":
        return f"moved on purpose, {_move(effect.former_album, effect.album)}"
    if effect.what == "filed":
        return f"filed {_move(effect.former_album, effect.album)} by {filer(effect)}"
    if effect.what == "added":
        return f"let in again, to {effect.album.label}" if effect.album else "scanned in"
    is_album = effect.album and effect.album.ref == effect.cluster
    return EFFECTS[effect.what].format(
        cluster=_place(effect.album) if is_album else f"the cluster {effect.cluster}",
        album=_place(effect.album),
        tag=quoted(effect.tag or ""),
        text=quoted(effect.text or "", SHORT),
    )


def tags(added: Mapping[str, int], removed: Mapping[str, int]) -> Iterator[str]:
    for words, counts in (("Tags added", added), ("Tags removed", removed)):
        if counts:
            yield f"{words}: {listed([f'{quoted(tag)} on {count:,}' for tag, count in counts.items()], 20)}"


def groups(rows: Iterable[ImageGroup]) -> Iterator[str]:
    for words, alike in groupby(rows, _group):
        yield f"{words}: {' '.join(image for row in alike for image in row.images)}"


def _group(group: ImageGroup) -> str:
    if group.what == "moved":
        return f"Moved {_move(group.former_album, group.album)}"
    return GROUPS[group.what].format(tag=quoted(group.tag or ""))
