"""What a change does, in words. Every count is taken from the trees before and after."""

from pibe_mcp.log.events import Proposal, Step
from pibe_mcp.text import counted, joined, listed, quoted
from pibe_mcp.tree.actions import label
from pibe_mcp.tree.patch import ROOT
from pibe_mcp.tree.tree import Tree


def sentence(step: Step, before: Tree, after: Tree) -> str:
    images = counted(len(step.images), "image")
    source = label(after if step.do == "create" else before, step.cluster)
    target = label(before, step.to)
    size = counted(before[step.cluster].count, "image") if before.find(step.cluster) else ""
    retagged = counted(tags_changed(step, before, after), "image")
    created = f"Created {source} with {images}" if step.images else f"Created the heading {source}"
    events = listed([f"e{event}" for event in step.events])
    return {
        "move_image": f"Moved {images} to {target}",
        "move_cluster": f"Merged {source}, {size}, into {target}",
        "create": created if step.to == ROOT else f"{created} under {target}",
        "nest": f"Nested {source}, {size}, under {target}",
        "split": f"Split {source} into {counted(len(step.groups) or step.parts, 'part')}",
        "rename": f"Renamed {source} to {quoted(step.name)}",
        "dissolve": f"Dissolved {source}, {size}",
        "set_cover": f"Set the cover of {source}",
        "tag": f"Tagged {retagged} {quoted(step.name)}",
        "untag": f"Removed the tag {quoted(step.name)} from {retagged}",
        "revert": f"Reverted {events}",
        "return": f"Returned to {events}",
    }[step.do]


def tags_changed(step: Step, before: Tree, after: Tree) -> int:
    """How many images a `tag` or `untag` changed. Those that it found as it would leave them do not count."""
    return abs(len(after.tagged(step.name)) - len(before.tagged(step.name)))


def with_effect(proposal: Proposal) -> Proposal:
    """Going back quotes what an event did then. This adds what happens now, which may be less or more."""
    moved, outcome = proposal.intent.moved, proposal.outcome
    added, removed = (
        listed([f"{quoted(tag)} {word} {counted(len(images), 'image')}" for tag, images in tags.items()], 3)
        for word, tags in (("to", outcome.tagged), ("from", outcome.untagged))
    )
    effect = joined(
        bool(moved) and f"moves {counted(len(moved), 'image')}",
        added and f"adds the tag {added}",
        removed and f"removes the tag {removed}",
        by="; ",
    )
    return proposal.model_copy(update={"summary": f"{proposal.summary}, which {effect}"}) if effect else proposal


def counts(proposal: Proposal) -> dict[str, int]:
    """For programs: how many images move, and how many times a tag is added to or removed from an image."""
    return {
        "moved": len(proposal.intent.moved),
        "tagged": sum(map(len, proposal.outcome.tagged.values())),
        "untagged": sum(map(len, proposal.outcome.untagged.values())),
    }
