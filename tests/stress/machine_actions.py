"""The state machine's previews: random actions, each with what it should do to the model."""

import calendar
import re
from dataclasses import dataclass, field

from tests.samples import FAMILIES
from tests.stress.model import NO_ALBUM

FORWARD = (
    *("create",) * 4,
    *("move_image",) * 4,
    *("move_cluster", "nest", "rename", "dissolve", "tag") * 2,
    *("split", "set_cover", "untag"),
)
TAGS = ("sea", "Sea", "25", "best")


@dataclass
class Planned:
    actions: list = field(default_factory=list)
    # As for `Model.after`. A new album's id is not known yet, and a pair ("new", key) stands in for it.
    steps: list = field(default_factory=list)
    kinds: list = field(default_factory=list)
    # None if it only goes back.
    chosen: set | None = None
    goes_back: bool = False
    # For the first action: the number that its sentence should give, and the clusters that it may rearrange.
    count: int | None = None
    moved: int | None = None
    reach: set = field(default_factory=set)
    ends: set = field(default_factory=set)
    user: int = 0
    base: int = 0
    digest: str = ""
    reply: object = None

    def edits(self, ids):
        def known(value):
            if isinstance(value, list):
                return [*map(known, value)]
            return ids.get(value, value) if isinstance(value, tuple) else value

        return [(verb, *map(known, arguments)) for verb, *arguments in self.steps]

    def check_summary(self, facts, old, new, present):
        first = re.sub(r"“[^”]*”|\bc\d+", "", facts["summary"].split("; ")[0])
        if self.count is not None:
            assert re.findall(r"(\d+) image", first)[:1] == [str(self.count)], (first, self.count)
        if len(self.actions) == 1 and self.moved is not None:
            assert facts["moved"] == self.moved, (facts["moved"], self.moved)
        if (new.inverted or "revert to" in self.kinds) and facts["moved"]:
            assert re.findall(r"which moves (\d+) image", facts["summary"])[-1] == str(facts["moved"])
        for ref in facts["left"] if len(self.steps) == 1 and len(new.inverted) < 2 else ():
            assert int(ref[1:]) in present and old.album(int(ref[1:])) == new.album(int(ref[1:])), ref

    def check_local(self, before, after):
        """An action leaves alone every cluster that is neither on the way to what it names, nor below its target."""
        if len(self.actions) == 1 and not self.goes_back and before.digest == self.digest:
            ways = {cluster for end in self.ends | self.reach for cluster in before.path(end)}
            for node in before.walk():
                if node.id not in ways and self.reach.isdisjoint(before.path(node.id)):
                    assert (after[node.id].shape, after[node.id].digest) == (node.shape, node.digest)


def plan(rng, model, seen, events, families, going_back):
    planned = Planned(digest=seen.digest)
    if going_back:
        _go_back(rng, planned, events, first=True)
    else:
        _act(rng, planned, model, seen, families)
    while len(planned.actions) < 3 and rng.random() < 0.2 and planned.actions[0]["do"] != "split":
        if rng.random() < 0.3:
            _go_back(rng, planned, events, first=False)
        else:
            _act_on_albums(rng, planned, model)
    return planned


def _go_back(rng, planned, events, first):
    by_users = [seq for seq, event in enumerate(events) if event.kind in ("change", "undo", "redo")]
    recent = rng.choice([2, 6, 20, 1_000])
    way = rng.choices(["event", "session", "to"], [6, 3, 3 if first else 0])[0]
    if not by_users or way == "to":
        if not first:
            return
        point = rng.choice(range(1, len(events))[-recent:])
        way, action, steps = "to", {"to": f"e{point}"}, [("return", point)]
    elif way == "event":
        event = rng.choice(by_users[-recent:])
        action, steps = {"event": f"e{event}"}, [("revert", [event])]
    else:
        session = events[rng.choice(by_users[-recent:])].session
        action = {"session": session}
        steps = [("revert", [seq for seq in by_users if events[seq].session == session])]
    planned.actions.append({"do": "revert", **action})
    planned.kinds.append(f"revert {way}")
    planned.steps += steps
    planned.goes_back = True


def _add(planned, do, fields, steps):
    planned.actions.append({"do": do, **fields})
    planned.kinds.append(do)
    planned.steps += steps
    planned.chosen = planned.chosen or set()


def _some_images(rng, model):
    return sorted(
        rng.sample(
            sorted(model.present), min(len(model.present), rng.choice([1, 3, 10, 40, len(model.present) // 2 + 1]))
        )
    )


def _refs(images):
    return [f"i{image}" for image in images]


def _name(rng):
    return f"{rng.choice(['name', 'Name'])} {rng.randrange(30)}"


def _retag(rng, planned, state, do, images):
    """Returns how many images it changes."""
    tag = rng.choice(TAGS)
    pairs = {(tag.lower(), image) for image in images}
    changed = pairs - state.tags if do == "tag" else pairs & state.tags
    _add(planned, do, {"tag": tag, "images": _refs(images)}, [(do, changed)])
    planned.chosen |= pairs
    return len(changed)


def _act(rng, planned, model, seen, families):
    """A first action, which may name any cluster."""

    def some_cluster():
        return rng.choice(sorted(seen.names) if seen.names and rng.random() < 0.6 else sorted(seen.parent))

    now, do, source, target = model.now, rng.choice(FORWARD), some_cluster(), some_cluster()
    images, name, album = _some_images(rng, model), _name(rng), seen.album[target]
    loose, inner = seen.outside_albums(source)
    named, size = source in seen.names, len(seen.members(source))
    carried = [("file", loose, album), ("nest", inner, album)]
    planned.ends = {source, target, *(seen.leaf[image] for image in images)}
    if do == "create":
        target = target if rng.random() < 0.5 else NO_ALBUM
        new, fields = ("new", 0), {"name": name, "under": f"c{target}", "images": _refs(images)}
        if rng.random() < 0.15:
            images, fields["images"] = [], []
        elif rng.random() < 0.3 and size:
            # A cluster stands for its images, less those in other albums.
            allowed = {NO_ALBUM, seen.album[source], *now.upwards(seen.album[target])}
            images, fields["images"] = [i for i in seen.members(source) if now.album(i) in allowed], [f"c{source}"]
        steps = [("name", new, name), ("nest", [new], seen.album[target]), ("file", images, new)]
        _add(planned, do, fields, steps)
        planned.count, planned.moved = len(images) or None, len(images)
        planned.ends |= {target, *(seen.leaf[image] for image in images)}
    elif do == "move_image":
        target = target if rng.random() < 0.85 else NO_ALBUM
        album = seen.album[target]
        moving = [i for i in images if now.album(i) != album or target not in seen.upwards(seen.leaf[i])]
        _add(planned, do, {"images": _refs(images), "to": f"c{target}"}, [("file", moving, album)])
        planned.count, planned.moved, planned.reach = len(moving) or None, len(moving), {target}
        # A needless move is left out of a batch, and is no choice.
        planned.chosen = planned.chosen if moving else None
    elif do == "move_cluster":
        _add(
            planned,
            do,
            {"cluster": f"c{source}", "to": f"c{target}"},
            [("remove", source, album)] if named else carried,
        )
        planned.count, planned.reach = size, {source, target}
    elif do == "nest":
        steps = [("nest", [source], album)] if named else carried
        _add(planned, do, {"cluster": f"c{source}", "under": f"c{target}"}, steps)
        planned.count, planned.moved = size, 0 if named or seen.album[source] == album else len(loose)
    elif do == "rename":
        made = [("nest", [source], seen.album[source]), ("file", loose, source), ("nest", inner, source)]
        _add(planned, do, {"cluster": f"c{source}", "name": name}, [("name", source, name), *([] if named else made)])
        planned.moved = 0 if named else len(loose)
    elif do == "dissolve":
        _add(planned, do, {"cluster": f"c{source}"}, [("remove", source)] if named else [])
        planned.count, planned.reach = size, {max(seen.parent[source], 0)}
        planned.moved = len(loose) if named else None
    elif do == "set_cover":
        cover = rng.choice(seen.members(source) or images or [1])
        _add(planned, do, {"cluster": f"c{source}", "image": f"i{cover}"}, [])
        planned.moved = 0
    elif do == "split":
        _split(rng, planned, now, seen, source, families)
    else:
        planned.count, planned.moved = _retag(rng, planned, now, do, images), 0


def _split(rng, planned, now, seen, source, families):
    by, heading, steps = rng.choice(["look", "look", "date", "folder"]), seen.album[source], []
    planned.reach = {source}
    loose, _ = seen.outside_albums(source)
    for month, family in enumerate(FAMILIES if by != "look" else (), 1):
        if images := [image for image in loose if families[image] == family]:
            name = family if by == "folder" else f"10 {calendar.month_abbr[month]} 2021"
            album = next((other for other in now.albums_in(heading) if now.names[other] == name), None)
            if album is None:
                album = ("new", name)
                steps += [("name", album, name), ("nest", [album], heading)]
            else:
                planned.reach.add(album)
            steps.append(("file", images, album))
    parts = {"parts": rng.randint(2, 4)} if by == "look" else {}
    _add(planned, "split", {"cluster": f"c{source}", "by": by, **parts}, steps)


def _act_on_albums(rng, planned, model):
    """A further action. It names only albums, since unnamed clusters may have changed by then."""
    try:
        state = model.after(planned.edits({("new", 0): 10**9}))
    except (KeyError, RecursionError):
        return  # An earlier action makes no sense, and will be refused.
    albums = [album for album in sorted(state.names) if album != 10**9]
    do, images = (
        rng.choice(["move_image", "move_cluster", "nest", "dissolve", "tag", "untag"]),
        _some_images(rng, model),
    )
    if do in ("tag", "untag"):
        _retag(rng, planned, state, do, images)
    elif len(albums) > 1:
        source, target = rng.sample(albums, 2)
        if do == "dissolve":
            _add(planned, do, {"cluster": f"c{source}"}, [("remove", source)])
        elif do == "move_cluster":
            _add(planned, do, {"cluster": f"c{source}", "to": f"c{target}"}, [("remove", source, target)])
        elif do == "nest":
            _add(planned, do, {"cluster": f"c{source}", "under": f"c{target}"}, [("nest", [source], target)])
        elif moving := [image for image in images if state.album(image) != target]:
            _add(planned, do, {"images": _refs(images), "to": f"c{target}"}, [("file", moving, target)])
