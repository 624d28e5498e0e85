"""What to tell someone who repeats a write that a later event has turned round."""

from pibe_mcp.errors import PibeError
from pibe_mcp.log.effects import Effects
from pibe_mcp.service.call import Call
from pibe_mcp.service.changing.authors import who
from pibe_mcp.text import revert_call


async def check_stands(call: Call, change: int, lead: str, *, in_effect: bool) -> None:
    """Refuse if a change does not stand as expected. After `lead`, the refusal names the event that turned it."""
    store, head = call.collection.store, call.collection.timeline.head.seq
    effects = await Effects.of(store, change, head)
    if (change in effects.in_effect) == in_effect:
        return
    event = await store.header(effects.turned_by[change])
    stacks = await call.collection.stacks.caught_up(store, head)
    way = revert_call(f"e{event.seq}")
    if event.kind == "undo" and stacks.redoable[-1:] == [event.target]:
        way = f"call redo event=e{event.target}"
    did, wish = ("took it back", "bring it back") if in_effect else ("brought it back", "take it back again")
    message = f"{lead} e{event.seq} by {who(event)} {did} ({event.summary}). Nothing changed now."
    raise PibeError(message, f"To {wish}, {way}.", "stale")
