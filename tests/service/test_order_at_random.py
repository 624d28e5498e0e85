"""Random work on one ordered tag, against a model that works the order out from the changes that are in effect."""

import random
import re
import shutil
from dataclasses import dataclass, field, replace

import pytest

from pibe_mcp.errors import PibeError
from pibe_mcp.service.api import Pibe
from tests import samples
from tests.service.going_back import client, meant, paths_of, replay_onto, revert
from tests.stress.inline import scan_inline

pytestmark = pytest.mark.anyio
IMAGES = [f"i{number}" for number in range(1, 8)]


@dataclass(frozen=True)
class Deed:
    """One image that an event tagged, untagged or only named, or a whole order. `time` counts actions."""

    event: str
    time: int
    what: str
    images: tuple


@dataclass(frozen=True)
class Model:
    tagged: frozenset = frozenset()
    # Those in effect, the oldest first.
    deeds: tuple = ()

    def after(self, actions, event, time, hidden):
        tagged, had_a_place, deeds = set(self.tagged), set(self.tagged), []
        for now, action in enumerate(actions, time):
            do, images = action["do"], action["images"]
            lost = tagged - hidden - set(images) if do == "order" else set()
            for image in [*images, *lost]:
                is_new = do != "untag" and image not in tagged | had_a_place
                deeds.append(Deed(event, now, "tagged" if is_new else "named", (image,)))
            tagged = tagged - set(images) if do == "untag" else (tagged | set(images)) - lost
            if do == "order":
                had_a_place &= set(images)
                deeds.append(Deed(event, now, "ordered", tuple(images)))
        deeds += [Deed(event, time, "gained", (image,)) for image in tagged - self.tagged]
        deeds += [Deed(event, time, "lost", (image,)) for image in self.tagged - tagged]
        return Model(frozenset(tagged), (*self.deeds, *deeds))

    def due(self, event, images):
        """What a revert takes back, or None if a later change in effect has a say in any of it."""
        own = [deed for deed in self.deeds if deed.event == event]
        if images:
            own = [deed for deed in own if deed.what != "ordered" and deed.images[0] in images]
        later = {subject(deed) for deed in self.deeds if int(deed.event[1:]) > int(event[1:])}
        changing = [deed for deed in own if deed.what != "named"]
        if images:
            own = [deed for deed in own if subject(deed) in map(subject, changing)]
        return own if changing and later.isdisjoint(map(subject, changing)) else None

    def without(self, deeds):
        gained, lost = ({deed.images[0] for deed in deeds if deed.what == what} for what in ("gained", "lost"))
        return replace(self, tagged=self.tagged - gained | lost, deeds=tuple(d for d in self.deeds if d not in deeds))

    def order(self, hidden):
        order = [deed for deed in self.deeds if deed.what == "ordered"][-1]
        times = {deed.images[0]: deed.time for deed in self.deeds if deed.what == "tagged"}
        shown = self.tagged - hidden
        placed = [image for image in order.images if image in shown and times.get(image, 0) <= order.time]
        late = sorted(shown - set(placed), key=lambda image: (times[image], image))
        return placed + late if placed else None


def subject(deed):
    return "the order" if deed.what == "ordered" else deed.images[0]


@dataclass
class Walk:
    pibe: Pibe
    chance: random.Random
    model: Model = field(default_factory=Model)
    time: int = 1
    hidden: set = field(default_factory=set)
    events: list = field(default_factory=list)
    undoable: list = field(default_factory=list)
    redoable: list = field(default_factory=list)

    def images(self, most):
        return self.chance.sample([image for image in IMAGES if image not in self.hidden], self.chance.randint(1, most))

    def action(self):
        do = self.chance.choice(["order", "tag", "tag", "tag", "untag", "untag"])
        return {"do": do, "tag": "x", "images": self.images(6 if do == "order" else 2)}

    async def call(self, tool, **arguments):
        reply = await self.pibe.call(tool, **arguments)
        assert self.hidden.isdisjoint(re.findall(r"\bi\d+\b", f"{reply.text} {reply.facts}"))
        return reply.facts

    async def commit(self, preview):
        event = (await self.call("commit", preview=preview["preview"]))["event"]
        self.undoable.append(self.model)
        self.redoable.clear()
        return event

    async def act(self, actions, preview):
        self.events.append(event := await self.commit(preview))
        self.model = self.model.after(actions, event, self.time, self.hidden)
        self.time += len(actions)

    async def change(self):
        actions = [self.action() for _ in range(self.chance.choice([1, 1, 2]))]
        await self.act(actions, await self.call("preview", actions=actions))

    async def amend(self):
        actions, dropped = [self.action() for _ in range(3)], self.chance.randrange(2)
        first = await self.call("preview", actions=actions[:2])
        amended = await self.call("preview", preview=first["preview"], drop=[dropped + 1], actions=actions[2:])
        await self.act([actions[1 - dropped], actions[2]], amended)

    async def revert(self):
        images = self.images(3) if self.chance.random() < 0.4 else []
        if possible := [(event, due) for event in self.events[1:] if (due := self.model.due(event, images))]:
            event, due = self.chance.choice(possible)
            await self.commit(await self.call("preview", actions=[revert(event=event, images=images)]))
            self.model = self.model.without(due)

    async def undo(self):
        if len(self.undoable) > 1:
            await self.call("undo")
            self.redoable.append(self.model)
            self.model = self.undoable.pop()

    async def redo(self):
        if self.redoable:
            await self.call("redo")
            self.undoable.append(self.model)
            self.model = self.redoable.pop()

    async def exclude_or_lift(self):
        if self.hidden:
            await scan_inline(self.pibe, forget=self.paths)
            self.hidden = set()
        else:
            self.hidden = {self.chance.choice(IMAGES)}
            self.paths = await paths_of(self.pibe, *self.hidden)
            await scan_inline(self.pibe, exclude=self.paths)

    async def check(self, pibe):
        now = await meant(pibe)
        assert now.tags.get("x", set()) == self.model.tagged - self.hidden
        assert now.orders.get("x") == self.model.order(self.hidden)


@pytest.mark.parametrize("seed", range(6))
async def test_an_order_is_what_the_changes_in_effect_make_it(tmp_path, seed):
    samples.library(tmp_path / "photos", len(IMAGES))
    async with Pibe.open(tmp_path / "one") as opened:
        await scan_inline(opened, [tmp_path / "photos"], descriptor="color")
    shutil.copytree(tmp_path / "one", tmp_path / "other")
    async with Pibe.open(tmp_path / "one") as opened, Pibe.open(tmp_path / "other") as other:
        walk = Walk(client(opened, "user"), random.Random(seed))
        first = [{"do": "order", "tag": "x", "images": IMAGES[4::-1]}]
        await walk.act(first, await walk.call("preview", actions=first))
        moves = [walk.change] * 4 + [walk.revert] * 3 + [walk.amend, walk.undo, walk.undo, walk.redo, walk.redo]
        # A replay has no excluded image to spare, so its orders would take the tag from more images.
        excluding = seed % 2
        for move in walk.chance.choices(moves + [walk.exclude_or_lift] * 2 * excluding, k=40):
            try:
                await move()
            except PibeError as error:
                assert error.code == "no_change"
                assert walk.hidden.isdisjoint(re.findall(r"\bi\d+\b", str(error)))
            await walk.check(opened)
        for event in walk.events[-3:]:
            await walk.call("history", event=event)
        await opened.verify(recompute=True)
        if not excluding:
            await replay_onto(other, opened, tmp_path)
            await walk.check(other)
