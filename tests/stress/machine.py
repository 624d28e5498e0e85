"""Random histories, with albums, tags and counts checked against a plain model after every operation.

python -m tests.stress.machine --operations 10000 [--seed S]

Each history has a seed of its own, counted up from S. A failure names it, and `--seed` with it runs that history first.
"""

import argparse
import asyncio
import random
import re
import secrets
import sys
import tempfile
import time
from collections import Counter
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path

from pibe_mcp.errors import PibeError
from pibe_mcp.service.api import Pibe
from pibe_mcp.service.call import Caller
from pibe_mcp.sheets.canvas import Canvas
from tests.stress.machine_actions import Planned, plan
from tests.stress.machine_world import Seen, World, check_tree, small_and_fast
from tests.stress.model import Model

HISTORY = 250
# Operations, and how often each is drawn. Runs of several make it likely that something comes between a change and
# its undo, or between an exclusion and its end.
WEIGHTS = {
    "change": 30,
    "go_back": 18,
    "undo": 7,
    "redo": 3,
    "undo undo undo": 1,
    "undo undo redo redo": 1,
    "change add_photos undo": 3,
    "change undo add_photos redo": 1,
    "exclude change lift undo": 1,
    "change exclude undo lift redo": 1,
    "change exclude undo go_back lift": 1,
    "rebuild add_photos undo": 0.5,
    "preview_only": 3,
    "commit_later": 3,
    "preview_only change commit_later": 2,
    "preview_only add_photos commit_later": 1,
    "commit_again": 1,
    "add_photos": 1,
    "change_files": 1,
    "exclude": 3,
    "lift": 3,
    "rebuild": 1,
    "model_arrives": 0.7,
    "mark": 0.5,
    "diff": 1,
    "reopen": 1,
}
OPERATIONS = sorted({name for run in WEIGHTS for name in run.split()})


@dataclass
class Event:
    kind: str
    # The author's place in `Machine.users`.
    user: int | None = None
    session: str = ""
    method: tuple = ()
    # The model before and after, if a scan switched it by itself.
    switch: tuple | None = None


@dataclass
class Machine:
    """With `albums_only`, it checks no counts, authors or methods."""

    world: World
    rng: random.Random
    albums_only: bool = False
    model: Model = field(default_factory=Model)
    events: list = field(default_factory=lambda: [Event("start")])
    # Each entry is a change's event, and the last event that applied it or took it back.
    done: list = field(default_factory=list)
    undone: list = field(default_factory=list)
    digests: dict = field(default_factory=dict)
    waiting: list = field(default_factory=list)
    committed: list = field(default_factory=list)
    story: list = field(default_factory=list)
    tally: Counter = field(default_factory=Counter)
    stack: AsyncExitStack = field(default_factory=AsyncExitStack)

    async def open(self):
        self.collection = (await self.stack.enter_async_context(Pibe.open(self.world.collection))).collection
        # A caller with a canvas is sent no picture, which saves most of the time.
        key = secrets.token_hex(4)
        callers = (
            Caller("a person", "python", f"{key} 0", Canvas()),
            Caller("an assistant", "mcp", f"{key} 1", Canvas()),
        )
        self.users = [Pibe(self.collection, caller) for caller in callers]
        self.sessions = [(await user.call("status")).facts["session"] for user in self.users]

    @property
    def head(self):
        return self.collection.timeline.head

    async def run(self, operations, allowed):
        weights = {run: weight for run, weight in WEIGHTS.items() if set(run.split()) <= set(allowed)}
        drawn = " ".join(self.rng.choices(list(weights), list(weights.values()), k=operations)).split()
        self.may_go_back = "go_back" in allowed
        await self.open()
        async with self.stack:
            await self.scan(self.world.photos, descriptor=self.rng.choice(["color", "semantic", "semantic"]))
            for name in drawn[:operations]:
                self.story.append(f"at e{self.head.seq}: {name}")
                await getattr(self, name)()
                self.check()
            for rule in list(self.world.rules):
                await self.lift(rule)
            self.check()
            check_tree(self.head.tree, statistics=True)
            await self.users[0].verify(recompute=True)

    def check(self):
        assert self.head.seq == len(self.events) - 1, "an event was written that nobody asked for"
        Seen(self.head.tree).check(self.model.now, self.model.present)
        check_tree(self.head.tree, statistics=self.rng.random() < 0.03)

    def happened(self, kind, state, user=None):
        seq = len(self.events)
        if kind in ("change", "rebuild"):
            state.in_effect.add(seq)
            self.done.append((seq, seq))
            self.undone.clear()
        self.model.states.append(state)
        self.events.append(Event(kind, user, "" if user is None else self.sessions[user], self.method()))
        self.digests[seq] = self.head.tree.digest
        self.tally[kind] += 1
        return seq

    def method(self, space=None):
        spaces = self.collection.spaces
        recipe = spaces.recipe(self.head.tree.space_id if space is None else space)
        return recipe.model, recipe.distance, bool(recipe.k)

    # Changes

    async def change(self, going_back=False):
        if planned := await self.preview(going_back):
            await self.commit(planned)

    async def go_back(self):
        await self.change(going_back=True)

    async def preview_only(self):
        if planned := await self.preview(going_back=self.rng.random() < 0.4):
            self.waiting = [*self.waiting[-2:], planned]

    async def commit_later(self):
        if self.waiting:
            planned = self.waiting.pop()
            try:
                await self.commit(planned)
                self.tally["late commits"] += 1
            except PibeError as error:
                assert "is stale" in str(error) and planned.base != self.head.seq, error
                self.tally["stale previews"] += 1

    async def preview(self, going_back):
        events = self.events if self.may_go_back else []
        planned = plan(self.rng, self.model, Seen(self.head.tree), events, self.world.families, going_back)
        planned.user, planned.base = self.rng.randrange(2), self.head.seq
        self.story.append(f"  user {planned.user} previews {planned.actions}")
        try:
            planned.reply = await self.users[planned.user].call("preview", actions=planned.actions)
        except PibeError as error:
            self.story.append(f"  refused: {error}")
            self.check_refusal(planned, str(error))
            self.tally["refusals"] += 1
            return None
        self.story.append(f"  {planned.reply.facts['preview']}: {planned.reply.facts['summary']}")
        # A revert with nothing to take back is no part of the preview, whatever happens before its commit.
        if planned.goes_back and not self.model.after(planned.edits({("new", 0): 10**9})).inverted:
            planned.steps = [step for step in planned.steps if step[0] != "revert"]
        return planned

    def check_refusal(self, planned, message):
        if planned.goes_back and len(planned.actions) == 1 and not self.albums_only:
            now, wanted = self.model.now, self.model.after(planned.edits({}))
            if "beside" in message:
                assert wanted.has_namesakes(), message
            elif "deep" not in message:
                assert "would change nothing" in message, message
                assert (wanted.names, wanted.headings, wanted.tags) == (now.names, now.headings, now.tags), message
                assert not self.refiled(now, wanted, {*now.album_of, *wanted.album_of}), message

    async def commit(self, planned: Planned):
        facts, before, old = planned.reply.facts, self.head, self.model.now
        self.story.append(f"  commit {facts['preview']}")
        await self.users[planned.user].call("commit", preview=facts["preview"])
        assert planned.base != before.seq or self.head.tree.digest == facts["digest"]
        edits = planned.edits(Seen(self.head.tree).new_albums(old, facts["created"]))
        seq = self.happened("change", self.model.after(edits), planned.user)
        if planned.chosen is not None:
            self.model.choices[seq] = planned.chosen
        self.committed.append((facts["preview"], seq))
        self.tally.update(planned.kinds)
        if not self.albums_only:
            self.check_counts(facts, planned.reply.text, before.tree, old)
            planned.check_summary(facts, old, self.model.now, self.model.present)
            planned.check_local(before.tree, self.head.tree)
            self.check_method(next((edit[1] for edit in edits if edit[0] == "return"), None), planned.reply.text)

    async def commit_again(self):
        if self.committed and not self.albums_only:
            preview, seq = self.rng.choice(self.committed[-8:])
            try:
                assert (await self.users[0].call("commit", preview=preview)).facts["event"] == f"e{seq}"
                assert seq in self.model.now.in_effect
            except PibeError as error:
                assert seq not in self.model.now.in_effect and "no longer in effect" in str(error), error

    def refiled(self, old, new, images):
        return {image for image in images if old.album(image) != new.album(image)}

    def check_counts(self, facts, text, tree_before, old):
        new, present = self.model.now, self.model.present
        refiled = self.refiled(old, new, present)
        leaves_before, leaves = Seen(tree_before).leaf, Seen(self.head.tree).leaf
        elsewhere = refiled | {image for image in present if leaves[image] != leaves_before[image]}
        assert facts.get("changed_album", len(refiled)) == len(refiled)
        assert len(refiled) <= facts["moved"] <= len(elsewhere), (facts["moved"], len(refiled), len(elsewhere))
        assert {int(count) for count in re.findall(r"moves (\d+) image", text.partition("\n")[2][:40])} <= {
            facts["moved"]
        }
        # A tag that changes its spelling is removed and added again.
        added, removed = (sum(i in present for _, i in pairs) for pairs in (new.tags - old.tags, old.tags - new.tags))
        assert facts["tagged"] - added == facts["untagged"] - removed >= 0
        if {*tree_before.tags} <= {*self.head.tree.tags} or {*tree_before.tags} >= {*self.head.tree.tags}:
            assert facts["tagged"] == added

    def check_method(self, point, text):
        """Only a return changes the method, and only by as much as someone asked for."""
        was, is_now = self.events[-2].method, self.events[-1].method
        states, wanted = self.model.states, was
        if point and (states[point].in_effect ^ states[-2].in_effect) & self.model.rebuilds:
            model, distance, paper = self.events[point].method
            for event in self.events[point + 1 :]:
                if event.switch and event.switch[0] == model and not paper:
                    model = event.switch[1]
            wanted = was if "keeps today's vectors" in text else (model, distance, paper)
        assert is_now == wanted, (was, is_now, wanted)
        assert ("The method changes" in text) == (was != is_now)
        self.tally["methods taken back"] += was != is_now

    async def undo(self):
        await self.turn("undo", self.done, self.undone)

    async def redo(self):
        await self.turn("redo", self.undone, self.done)

    async def turn(self, tool, source, destination):
        user = 0 if self.albums_only else self.rng.randrange(2)
        if not source:
            await self.refused(user, tool, f"nothing to {tool}")
            return
        (change, last), before, old = source[-1], self.head, self.model.now
        arguments = {"event": f"e{change}"} if self.rng.random() < 0.3 else {}
        if user == 1 and not arguments and {self.events[change].user, self.events[last].user} != {1}:
            await self.refused(user, tool, f"call {tool} event=e{change}.")
            arguments = {"event": f"e{change}"}
        reply = await self.users[user].call(tool, **arguments)
        self.story.append(f"  {reply.text}")
        assert reply.facts["target"] == f"e{change}"
        source.pop()
        # Whatever happened in between, all is as it was before that event.
        destination.append((change, self.happened(tool, self.model.states[last - 1].copy(), user)))
        if self.albums_only:
            return
        scanned = any(event.kind == "scan" for event in self.events[last:])
        if not scanned and self.digests[last] == before.tree.digest and self.events[change].kind == "change":
            assert self.head.tree.digest == self.digests[last - 1] or "built anew" in reply.text
        assert ("was made by" in reply.text) == (self.events[change].user != user)
        self.check_counts(reply.facts, "", before.tree, old)
        self.check_method(last - 1, reply.text)

    async def refused(self, user, tool, words):
        try:
            await self.users[user].call(tool)
        except PibeError as error:
            assert words in str(error), error
        else:
            raise AssertionError(f"{tool} was not refused with: {words}")

    async def mark(self):
        await self.users[0].call("mark", name=f"point {self.head.seq}")
        self.happened("mark", self.model.now.copy())

    async def diff(self):
        if not self.albums_only:
            events = [self.rng.randint(1, self.head.seq) for _ in range(2)]
            facts = (await self.users[1].call("history", diff=[f"e{event}" for event in events])).facts
            first, second = [Seen(await self.collection.tree_at(event)).leaf.keys() for event in events]
            refiled = self.refiled(*(self.model.states[event] for event in events), first & second)
            assert (facts["added"], facts["changed_album"]) == (len(second - first), len(refiled))

    # Scans

    async def scan(self, *folders, **choices):
        self.story.append(f"  scan {choices}")
        await self.scanning(self.users[0].scan(*folders, **choices), may_exclude="exclude" in choices)

    async def scanning(self, work, *, may_exclude=False):
        """No scan changes an album or a tag, and only a rebuild that was asked for can be undone."""
        await work
        for seq in range(len(self.events), self.head.seq + 1):
            header, tree = await self.collection.store.header(seq), await self.collection.timeline.tree_at(seq)
            self.story.append(f"  e{seq}: {header.summary}")
            self.happened(header.kind, self.model.now.copy(), 0 if header.kind == "rebuild" else None)
            event, earlier = self.events[-1], self.events[-2]
            event.method, self.digests[seq] = self.method(tree.space_id), tree.digest
            if header.kind == "rebuild":
                self.model.rebuilds.add(seq)
            elif earlier.method and event.method != earlier.method:
                assert self.world.is_model(self.collection, event.method[0]), "a scan changed the method by itself"
                event.switch = earlier.method[0], event.method[0]
                self.tally["switches"] += 1
            elif seq > 1 and tree.space_id != (await self.collection.timeline.tree_at(seq - 1)).space_id:
                self.tally["regrowths"] += 1
        present = set(Seen(self.head.tree).leaf)
        assert may_exclude or self.world.rules or present >= self.model.present
        self.tally["images let in again"] += len((present - self.model.present) & self.world.families.keys())
        self.model.present = present
        await self.world.note_families(self.users[0], present)

    async def add_photos(self):
        self.world.add(self.rng.choice([1, 3, 12]))
        await self.scan()

    async def change_files(self):
        self.story.append(f"  {self.world.change_files(self.rng)}")
        await self.scan()

    async def exclude(self):
        if len(self.world.rules) < 3:
            await self.scan(exclude=[self.world.new_rule(self.rng)])

    async def lift(self, rule=None):
        if self.world.rules:
            rule = rule or self.rng.choice(self.world.rules)
            self.world.rules.remove(rule)
            await self.scan(forget=[rule])

    async def rebuild(self):
        choices = self.rng.choice(
            [
                {"rebuild": True},
                {"preset": "default", "distance": self.rng.choice(["euclidean", "minkowski"])},
                {"preset": "default", "descriptor": self.rng.choice(["color", "semantic"])},
                {"preset": "paper"},
                None,
            ]
        )
        if choices:
            await self.scan(**choices)
        else:
            await self.scanning(self.world.import_vectors(self.users[0], self.rng))

    async def model_arrives(self):
        self.world.has_model = True
        await self.scan()

    async def reopen(self):
        digest = self.head.tree.digest
        if self.rng.random() < 0.5:
            await self.collection.timeline.snapshot()
        await self.stack.aclose()
        await self.open()
        assert self.head.tree.digest == digest


def run_history(seed, operations, *, allowed=OPERATIONS, albums_only=False):
    """One history on a new collection. Returns how often each thing happened."""
    rng = random.Random(seed)
    with tempfile.TemporaryDirectory() as folder:
        # Most histories get their depth from tiny leaves, and some from more pictures.
        large = seed % 10 == 9
        world = World(Path(folder).resolve(), 420 if large else rng.choice([24, 60, 90]))
        machine = Machine(world, rng, albums_only)
        with small_and_fast(world, small_leaves=not large, repack_often=seed % 3 == 0):
            try:
                asyncio.run(machine.run(operations, allowed))
            except BaseException as error:
                error.add_note("\n".join([*machine.story[-400:], f"This is the history of seed {seed}."]))
                raise
    return machine.tally


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--operations", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**9))
    parser.add_argument(
        "--only", nargs="+", choices=OPERATIONS, default=OPERATIONS, help="leave out the other operations"
    )
    parser.add_argument("--albums-only", action="store_true", help="check no counts, authors or methods")
    options = parser.parse_args()
    began, tally = time.monotonic(), Counter()
    for number, start in enumerate(range(0, options.operations, HISTORY)):
        count = min(HISTORY, options.operations - start)
        tally += run_history(options.seed + number, count, allowed=options.only, albums_only=options.albums_only)
        print(f"seed {options.seed + number}: {start + count:,} operations hold", file=sys.stderr)
    rate = options.operations / (time.monotonic() - began)
    print(f"{options.operations:,} operations from seed {options.seed} hold, at {rate:.0f} a second.")
    print(", ".join(f"{name} {count:,}" for name, count in sorted(tally.items())))


if __name__ == "__main__":
    main()
