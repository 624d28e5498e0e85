"""The steps that settle or dismiss groups of duplicates."""

from collections import defaultdict
from typing import ClassVar, Self

from pibe_mcp.log.steps import Convert, Frozen, UserStep
from pibe_mcp.text import counted
from pibe_mcp.tree.annotations import Edits
from pibe_mcp.tree.draft import Draft
from pibe_mcp.tree.patch import Patch
from pibe_mcp.tree.rulings import Decision, Ruling, Topic, kind_of, text_of
from pibe_mcp.tree.tree import Tree


class RuledGroup(Frozen):
    """`Ruling` explains its fields."""

    topic: Topic
    keeper: int
    others: list[int]
    named: bool
    mark: str
    files: int
    marks: list[str]


class Decide(UserStep):
    ruled: list[RuledGroup]
    decision: ClassVar[Decision]

    def act(self, draft: Draft) -> None:
        edits: Edits = defaultdict(dict)
        for group in self.ruled:
            text = text_of(Ruling(self.decision, group.keeper, group.named, group.mark, group.files, group.marks))
            for image in (group.keeper, *group.others):
                edits[kind_of(group.topic)][f"i{image}"] = text
        draft.apply(Patch(annotations=dict(edits)))

    def with_images(self, convert: Convert) -> Self:
        """Files lie elsewhere in another collection, so only the mark of one that the user picked goes along."""
        ruled = []
        for group in self.ruled:
            keeper = convert([group.keeper])
            others = sorted(set(convert(group.others)) - set(keeper))
            if self.decision == "dismissed" and not keeper:
                keeper, others = others[:1], others[1:]
            if keeper and (others or group.files):
                mark = group.mark if group.named or not group.files else ""
                ruled.append(group.replace(keeper=keeper[0], others=others, mark=mark, marks=[]))
        return self.replace(ruled=ruled)

    def sentence(self, before: Tree, after: Tree) -> str:
        return f"{self.decision.capitalize()} {counted(len(self.ruled), 'group')} of duplicates"


class Settle(Decide, do="settle"):
    decision = "settled"


class Dismiss(Decide, do="dismiss"):
    decision = "dismissed"
