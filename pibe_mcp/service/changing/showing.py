"""A proposal as a user sees it before the commit: its sheet, its counts and all that it changes."""

from dataclasses import dataclass, field
from itertools import chain

from pibe_mcp.arrays import as_ids
from pibe_mcp.log.events import Proposal
from pibe_mcp.log.mentions import relocated
from pibe_mcp.log.steps import Create, Split
from pibe_mcp.results.auditing import AlbumChange, ImageGroup, TextChange
from pibe_mcp.results.changing import Previewed
from pibe_mcp.results.sheets import ComparedSection
from pibe_mcp.service.call import Call, View
from pibe_mcp.service.changing import wording
from pibe_mcp.service.showing import show
from pibe_mcp.service.sorting.doubts import shown_doubts, subjects_of_strays
from pibe_mcp.service.sorting.suggestions import add_subjects
from pibe_mcp.service.viewing import differences
from pibe_mcp.service.viewing.comparison import Comparison
from pibe_mcp.service.viewing.legends import id_of
from pibe_mcp.service.viewing.rows import Page, Row, image_groups, in_pages, in_rows
from pibe_mcp.service.viewing.tiling import paged
from pibe_mcp.sheets.layout import Section, arrange
from pibe_mcp.sheets.sheet import Tile
from pibe_mcp.text import quoted
from pibe_mcp.tree.albums import album_path
from pibe_mcp.tree.change import Change
from pibe_mcp.tree.draft import difference
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree


@dataclass
class Showing:
    call: Call
    number: int
    proposal: Proposal
    before: Tree
    after: Tree
    # The rest is known only to the call that worked the proposal out.
    left: set[int] = field(default_factory=set)
    left_in_other_albums: int = 0

    def page(self, page: int) -> Previewed:
        call, proposal, before, after = self.call, self.proposal, self.before, self.after
        outcome, intent = proposal.outcome, proposal.intent
        view, title = View(after, intent.base, self.number), f"Preview p{self.number}: {proposal.summary}"
        change = differences.as_shown(Change(before, after, difference(after, before, outcome.clusters), intent.moved))
        pages, report = self._pages(change), None
        albums, texts, groups = Page.of(pages[paged(len(pages), 1, page)[0]][0])
        sections: list[ComparedSection] = []
        if page > 1:
            shown = show(call, view, arrange(f"{title} · page {page}", [_first_images(groups)]))
        elif proposal.doubts:
            sheet, ranking, report = shown_doubts(before, after, proposal.doubts, as_ids(intent.moved), title)
            shown = show(call, view, sheet, images=ranking)
            add_subjects(call, after, shown.tiles)
            report.nowhere_subjects = subjects_of_strays(call.collection.meaning, after, proposal.doubts)
        else:
            comparison = self._comparison()
            if outcome.clusters:
                sheet, sections = comparison.arranged(title, proposal.cuts)
            else:
                sheet, sections = comparison.of_annotations(title, change, proposal.cuts)
            shown = show(call, view, sheet)
        shuffled = relocated(outcome, change.inverse).keys() - intent.moved
        counts = wording.counts(proposal)
        return Previewed(
            **vars(shown),
            preview=f"p{self.number}",
            summary=proposal.summary,
            notes=[*chain(*proposal.action_notes), *proposal.closing_notes],
            digest=after.digest,
            moved=counts["moved"],
            tagged=counts["tagged"],
            untagged=counts["untagged"],
            changed_album=len(change.refiled.images),
            regrouped=len(shuffled),
            left_in_other_albums=self.left_in_other_albums,
            clusters_touched=len(outcome.clusters),
            clusters_added=sum(not before.find(cluster) for cluster in outcome.clusters),
            clusters_removed=sum(not after.find(cluster) for cluster in outcome.clusters),
            created=[f"c{step.cluster}" for step in intent.steps if isinstance(step, Create)],
            left=[f"i{image}" for image in sorted(self.left)],
            sections=sections,
            sort=report,
            actions=len(proposal.action_sizes),
            albums=albums,
            texts=texts,
            tags_added={tag: len(images) for tag, images in outcome.tagged.items()},
            tags_removed={tag: len(images) for tag, images in outcome.untagged.items()},
            groups=groups,
            page=page,
            pages=len(pages),
        )

    def _pages(self, change: Change) -> list[list[Row]]:
        """The images' refs start on a page of their own. A sort's report speaks for the albums that it fills."""
        before, after, images = self.before, self.after, change.refiled.images
        covered = (c for c in change.inverse.clusters if c in before.names and c in after.names)
        albums = {*change.refiled.albums, *before.albums_of(images).tolist(), *after.albums_of(images).tolist()}
        albums.update(c for c in covered if before[c].shape.cover != after[c].shape.cover)
        first: list[Row] = [*differences.album_changes(before, after, sorted(albums - {ROOT}), images)]
        first += differences.text_changes(before, after)
        later: list[Row] = []
        if doubts := self.proposal.doubts:
            told = {f"c{c}" for album in doubts.albums if album in after.names for c in album_path(after, album)}
            later = [row for row in first if _is_told(row, told)]
            first = [row for row in first if not _is_told(row, told)]
        return (in_pages(first) or [[]]) + in_pages(later + in_rows(image_groups(change)))

    def _comparison(self) -> Comparison:
        before, after, outcome, intent = self.before, self.after, self.proposal.outcome, self.proposal.intent
        steps, moved = intent.steps, intent.moved
        tagged = sorted({i for images in (*outcome.tagged.values(), *outcome.untagged.values()) for i in images})
        focus = [c for step in steps for c in step.clusters().values()]
        focus += [c for c in outcome.clusters if before.names.get(c) != after.names.get(c)]
        split = [step.cluster for step in steps if isinstance(step, Split) and after.find(step.cluster)]
        focus += [child for cluster in split for child in after[cluster].children]
        marked = as_ids(() if all(isinstance(step, Split) for step in steps) else moved or tagged)
        meaning = self.call.collection.meaning
        if moved:
            return Comparison(meaning, before, after, marked, focus)
        retagged = {f"+{quoted(tag)}": set(images) for tag, images in outcome.tagged.items()}
        retagged |= {f"−{quoted(tag)}": set(images) for tag, images in outcome.untagged.items()}
        return Comparison(meaning, before, after, marked, focus, "Tags change on", retagged)


def _is_told(row: Row, albums: set[str]) -> bool:
    """Whether a row says only that one of these albums is made, described or filled."""
    if isinstance(row, AlbumChange):
        return row.album.ref in albums and not (row.went_to or row.former_name or row.new_cover)
    if isinstance(row, TextChange) and row.album:
        return row.album.ref in albums and (row.what, row.state) == ("description", "new")
    return False


def _first_images(groups: list[ImageGroup]) -> Section:
    """The first of each row of refs."""
    images = dict.fromkeys(id_of(group.images[0]) for group in groups)
    return Section([Tile(f"i{image}", image) for image in images])
