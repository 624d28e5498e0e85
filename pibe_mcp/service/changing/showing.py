"""A proposal as a user sees it before the commit: its sheet, its counts and all that it changes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pibe_mcp.arrays import as_ids
from pibe_mcp.log.events import Proposal
from pibe_mcp.log.mentions import relocated
from pibe_mcp.log.steps import Create, Split
from pibe_mcp.results.changing import Previewed
from pibe_mcp.results.sheets import ComparedSection
from pibe_mcp.service.call import Call, View
from pibe_mcp.service.changing import wording
from pibe_mcp.service.showing import show
from pibe_mcp.service.sorting.doubts import shown_doubts
from pibe_mcp.service.sorting.suggestions import add_subjects
from pibe_mcp.service.viewing.comparison import Comparison, Cut
from pibe_mcp.tree.albums import refiled
from pibe_mcp.tree.draft import difference
from pibe_mcp.tree.tree import Tree


@dataclass
class Showing:
    call: Call
    number: int
    proposal: Proposal
    before: Tree
    after: Tree
    notes: list[str]
    # The rest is known only to the call that worked the proposal out.
    cuts: Sequence[Cut] = ()
    left: set[int] = field(default_factory=set)
    left_in_other_albums: int = 0

    def page(self, page: int) -> Previewed:
        call, proposal, before, after = self.call, self.proposal, self.before, self.after
        outcome, intent = proposal.outcome, proposal.intent
        view, title = View(after, intent.base, self.number), f"Preview p{self.number}: {proposal.summary}"
        comparison, report = self._comparison(), None
        sections: list[ComparedSection] = []
        if proposal.doubts and page == 1:
            sheet, ranking, report = shown_doubts(before, after, proposal.doubts, as_ids(intent.moved), title)
            shown = show(call, view, sheet, images=ranking)
            add_subjects(call, after, shown.tiles)
        else:
            sheet, sections = comparison.arranged(title, self.cuts)
            shown = show(call, view, sheet)
        shuffled = relocated(outcome, difference(after, before, outcome.clusters)).keys() - intent.moved
        counts = wording.counts(proposal)
        return Previewed(
            **vars(shown),
            preview=f"p{self.number}",
            summary=proposal.summary,
            notes=self.notes,
            digest=after.digest,
            moved=counts["moved"],
            tagged=counts["tagged"],
            untagged=counts["untagged"],
            changed_album=len(refiled(before, after, outcome.clusters).images),
            regrouped=len(shuffled),
            left_in_other_albums=self.left_in_other_albums,
            clusters_touched=len(outcome.clusters),
            clusters_added=sum(not before.find(cluster) for cluster in outcome.clusters),
            clusters_removed=sum(not after.find(cluster) for cluster in outcome.clusters),
            created=[f"c{step.cluster}" for step in intent.steps if isinstance(step, Create)],
            left=[f"i{image}" for image in sorted(self.left)],
            sections=sections,
            sort=report,
        )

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
        return Comparison(meaning, before, after, marked, focus, "Moved" if moved else "Tags change on")
