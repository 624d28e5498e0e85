"""Search through MCP: marks, absent subjects, `without`, `varied`, and the length of a reply."""

import csv
import itertools
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.common import Table, median, served
from benchmarks.quality import SETS, Labelled, words_of

ABSENT = Path(__file__).with_name("absent_subjects.txt")


class Subjects(Labelled):
    """`labelled` has the images of each keyword of stock, or class of another set. `wanted` are searched for."""

    def __init__(self, setting, name):
        super().__init__(setting, name)
        self.labelled = self.wanted = {words_of(label): refs for label, refs in self.classes().items()}
        if name == "stock":
            with open(setting.data / name / "LABELS.csv", encoding="utf-8") as file:
                keywords = {row["file"]: row["keywords"].split() for row in csv.DictReader(file)}
            self.labelled = defaultdict(set)
            for ref, path in self.paths.items():
                for keyword in keywords[path.name]:
                    self.labelled[keyword].add(ref)
            self.wanted = {word: refs for word, refs in sorted(self.labelled.items()) if 30 <= len(refs) <= 150}

    def absent(self):
        def stems(text):
            return {word.rstrip("s") for word in text.lower().split()}

        known = stems(" ".join(self.labelled))
        lines = ABSENT.read_text(encoding="utf-8").splitlines()
        return [line for line in lines if not line.startswith("#") and known.isdisjoint(stems(line))]


def refs_of(sheet):
    return [tile["ref"] for tile in sheet["tiles"]]


def share(flags):
    return f"{np.mean(flags):.1%} of {len(flags)}"


async def recall_after_three(call, text, wanted, first):
    sheets = [first]
    seen = refs_of(first)
    while len(sheets) < 3:
        like, unlike = [ref for ref in seen if ref in wanted], [ref for ref in seen if ref not in wanted]
        exclude = [sheet["sheet"] for sheet in sheets]
        sheets.append(await call("search", text=text, like=like, unlike=unlike, exclude=exclude))
        seen += refs_of(sheets[-1])
    return len(wanted.intersection(seen)) / len(wanted)


async def marks(setting):
    """A mark harms if the top 48 then hold three right images fewer. A cut collapses if less than half is left."""
    data, recalls, harms, collapses = Subjects(setting, "stock"), {}, defaultdict(list), []
    async with served(data.folder) as call:
        for text, wanted in data.wanted.items():
            first = await call("search", text=text)
            recalls[text] = await recall_after_three(call, text, wanted, first)
            if not (right := [ref for ref in refs_of(first) if ref in wanted]):
                continue
            for which, mark in (("first", right[0]), ("middle", right[len(right) // 2]), ("last", right[-1])):
                marked = await call("search", text=text, like=[mark])
                harms[which].append(len(wanted.intersection(refs_of(marked))) <= len(right) - 3)
                if first["cut"]:
                    collapses.append((marked["cut"] or 0) < first["cut"] / 2)
    table, found = Table("Marks, on the keywords of stock", "measure", "result"), list(recalls.values())
    table.row(f"Found after three sheets, {len(found)} keywords", f"{np.mean(found):.3f}")
    table.row("The same, every second keyword from the first", f"{np.mean(found[::2]):.3f}")
    table.row("The same, the others", f"{np.mean(found[1::2]):.3f}")
    for which, flags in harms.items():
        table.row(f"Harmed by a like on the {which} right image of the sheet", share(flags))
    table.row("Cuts that one like collapses", share(collapses))


async def absence(setting):
    table = Table("Subjects that are called absent", "set", "searched", "absent ones", "present ones")
    for name in ("stock", *SETS):
        data, rng = Subjects(setting, name), np.random.default_rng(0)
        few = set(rng.choice(sorted(data.paths), 30, replace=False).tolist())
        tops = [cluster["id"] for cluster in data.state["clusters"] if cluster["parent"] == "c0"]
        largest = max(tops, key=lambda ref: len(data.members[ref]))
        scopes = {
            "everything": ({}, set(data.paths)),
            "`within` the largest cluster": ({"within": largest}, set(data.members[largest])),
            "`where` leaves 30 at random": ({"where": {"tag": "few"}}, few),
        }
        async with served(data.folder) as call:
            preview = await call("preview", actions=[{"do": "tag", "tag": "few", "images": sorted(few)}])
            await call("commit", preview=preview["preview"])
            for title, (scope, images) in scopes.items():
                present = [text for text, wanted in data.wanted.items() if wanted & images]
                denied = [
                    [(await call("search", text=text, limit=1, **scope))["cut"] == 0 for text in texts]
                    for texts in (data.absent(), present)
                ]
                table.row(name, title, *map(share, denied))


async def exceptions(setting):
    """Every pair of keywords where the second is on a fifth to 70% of the first's photos, and on ten or more."""
    data = Subjects(setting, "stock")
    pairs = [
        (text, other)
        for text, wanted in data.wanted.items()
        for other, unwanted in sorted(data.labelled.items())
        if max(10, 0.2 * len(wanted)) <= len(wanted & unwanted) <= 0.7 * len(wanted)
    ]
    ways = {
        "A alone": lambda text, other: {"text": text},
        "the text “A without B”": lambda text, other: {"text": f"{text} without {other}"},
        "A, with B in `without`": lambda text, other: {"text": text, "without": other},
    }
    table = Table(f"The top 24 for {len(pairs)} pairs of keywords", "query", "A and not B", "B")
    async with served(data.folder) as call:
        for title, query in ways.items():
            counts = []
            for text, other in pairs:
                shown = set(refs_of(await call("search", **query(text, other), limit=24)))
                unwanted = data.labelled[other]
                counts.append((len(shown & data.wanted[text] - unwanted), len(shown & unwanted)))
            table.row(title, *(f"{mean / 24:.0%}" for mean in np.mean(counts, axis=0)))


async def variety(setting):
    """Photos that share a leaf of the tree resemble each other."""
    table = Table("Twelve photos of a subject", "set", "`varied`", "right", "pairs in one leaf")
    for name in ("stock", "caltech"):
        data = Subjects(setting, name)
        leaves = {ref: cluster["id"] for cluster in data.state["clusters"] for ref in cluster["images"]}
        async with served(data.folder) as call:
            for varied in (False, True):
                right, alike = [], []
                for text, wanted in data.wanted.items():
                    shown = refs_of(await call("search", text=text, varied=varied, limit=12))
                    right += [ref in wanted for ref in shown]
                    alike += [leaves[one] == leaves[other] for one, other in itertools.combinations(shown, 2)]
                table.row(name, "yes" if varied else "no", f"{np.mean(right):.0%}", f"{np.mean(alike):.0%}")


async def replies(setting):
    data = Subjects(setting, "stock")
    tops = [cluster["id"] for cluster in data.state["clusters"] if cluster["parent"] == "c0"]
    naming = [{"do": "rename", "cluster": ref, "name": f"Family album {number}"} for number, ref in enumerate(tops)]
    table = Table("The text of a reply with 48 results (median)", "stock", "characters")
    async with served(data.folder) as call:

        async def length():
            results = [await call.client.call_tool("search", {"text": text}) for text in list(data.wanted)[::3]]
            return f"{median(len(result.content[0].text) for result in results):,.0f}"

        table.row("with no albums", await length())
        await call("commit", preview=(await call("preview", actions=naming))["preview"])
        table.row("all in albums", await length())


async def searching(setting):
    for measure in (marks, absence, exceptions, variety, replies):
        await measure(setting)
