"""What a whole change does, in words and in counts."""

from pibe_mcp.log.events import Proposal
from pibe_mcp.text import counted, joined, listed, quoted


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
    return proposal.replace(summary=f"{proposal.summary}, which {effect}") if effect else proposal


def counts(proposal: Proposal) -> dict[str, int]:
    """For programs: how many images move, and how many times a tag is added to or removed from an image."""
    return {
        "moved": len(proposal.intent.moved),
        "tagged": sum(map(len, proposal.outcome.tagged.values())),
        "untagged": sum(map(len, proposal.outcome.untagged.values())),
    }
