"""The tree, suggested names and gathering, through MCP, on sets whose innermost folder is each photo's label."""

import math
import shutil
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from benchmarks.common import Race, Table, exported, median, served
from benchmarks.model_names import fits
from benchmarks.tree_baseline import best_f1

SETS = ("caltech", "grocery")
MOST_SHEETS = 12


class Labelled:
    def __init__(self, setting, name, *options):
        shutil.rmtree(copy := setting.work / "labelled", ignore_errors=True)
        self.folder = shutil.copytree(setting.scanned(name, *options), copy)
        self.state = exported(self.folder)
        self.paths = {image["id"]: Path(image["paths"][0]) for image in self.state["images"]}
        self.labels = {ref: path.parent.name for ref, path in self.paths.items()}
        self.members = defaultdict(list)
        for cluster in reversed(self.state["clusters"]):
            self.members[cluster["id"]] += cluster["images"]
            self.members[cluster["parent"]] += self.members[cluster["id"]]
        del self.members[None]

    def classes(self):
        return {
            label: {ref for ref, own in self.labels.items() if own == label}
            for label in sorted(set(self.labels.values()))
        }


def words_of(label):
    return label.replace("_", " ").replace("-", " ")


async def tree(setting):
    table = Table(
        "The default tree", "set", "best F1", "leaves of one image", "clusters with a suggested name", "names that fit"
    )
    for name in SETS:
        data = Labelled(setting, name)
        row = {ref: number for number, ref in enumerate(data.labels)}
        score = best_f1(
            (np.array([row[ref] for ref in refs]) for refs in data.members.values()),
            np.array(list(data.labels.values())),
        )
        leaves = [len(cluster["images"]) for cluster in data.state["clusters"] if cluster["images"]]
        async with served(data.folder) as call:
            parents = [cluster["id"] for cluster in data.state["clusters"] if not cluster["images"]]
            tiles = [tile for parent in parents for tile in (await call("browse", cluster=parent))["tiles"]]
        verdicts = [
            fits(t["guess"], Counter(map(data.labels.get, data.members[t["ref"]])).most_common(1)[0][0])
            for t in tiles
            if "guess" in t
        ]
        table.row(
            name,
            f"{score:.3f}",
            f"{leaves.count(1) / len(leaves):.1%}",
            f"{len(verdicts)} of {len(tiles)}",
            f"{np.mean(verdicts):.0%}",
        )


async def keep(call, wanted, **selection):
    """Make the album, read back what it holds, and undo it. Returns the user's costs, recall and precision."""
    preview = await call("preview", actions=[{"do": "create", "name": "Gathered", **selection}])
    event = (await call("commit", preview=preview["preview"]))["event"]
    costs, album, page = (call.calls, call.tiles, call.tokens), set(), {"page": 0, "pages": 1}
    while page["page"] < page["pages"]:
        page = await call("browse", cluster="Gathered", subtree=True, limit=100, page=page["page"] + 1)
        album |= {tile["ref"] for tile in page["tiles"]}
    await call("undo", event=event)
    return (*costs, len(album & wanted) / len(wanted), len(album & wanted) / max(len(album), 1))


async def gather(call, wanted, query, *, feedback):
    """The user does not know the class's size, and stops when the last 24 tiles of a sheet are all wrong."""
    call.reset()
    right, wrong, sheets = list(query.get("like", ())), [], []
    for turn in range(MOST_SHEETS):
        marks = {"like": right, "unlike": wrong, "exclude": sheets} if feedback else {"start": 1 + 48 * turn}
        sheet = await call("search", **query | marks)
        sheets.append(sheet["sheet"])
        shown = [tile["ref"] for tile in sheet["tiles"]]
        right += [ref for ref in shown if ref in wanted and ref not in right]
        wrong += [ref for ref in shown if ref not in wanted]
        if right and wanted.isdisjoint(shown[-24:]):
            break
    return await keep(call, wanted, images=right)


async def gather_large(call, wanted, text):
    """Skim the ranking, then mark the stretch around the suggested cut until the cut stands still."""
    call.reset()
    marks, view, cut = {}, {"skim": True}, 0
    for _ in range(6):
        like, unlike = ([ref for ref in marks if marks[ref] == side] for side in (True, False))
        sheet = await call("search", text=text, like=like, unlike=unlike, **view)
        marks |= {tile["ref"]: tile["ref"] in wanted for tile in sheet["tiles"]}
        previous, cut = cut, sheet["cut"] or 0
        if cut and "start" in view and abs(cut - previous) <= 0.02 * cut:
            break
        view = {"start": max(1, cut - 23)} if cut and like else {"skim": True}
    like, unlike = ([ref for ref in marks if marks[ref] == side] for side in (True, False))
    return await keep(call, wanted, images=[sheet["sheet"], *like], top=cut or 48, **{"except": unlike})


async def gathering(setting):
    table = Table(
        "Gathering every class (medians)",
        "set",
        "user",
        "classes at ≥ 98% recall and precision",
        "calls",
        "tiles seen",
        "tokens",
        "recall",
    )
    for name in SETS:
        for options, users in (
            ((), [("one example", True), ("class name", True), ("one example", False), ("class name", False)]),
            (("--preset", "paper"), [("one example", True)]),
        ):
            data, rng = Labelled(setting, name, *options), np.random.default_rng(0)
            starts = {label: (refs, str(rng.choice(sorted(refs)))) for label, refs in data.classes().items()}
            async with served(data.folder) as call:
                for start, feedback in users:
                    runs = []
                    for label, (refs, example) in starts.items():
                        query = {"like": [example]} if start == "one example" else {"text": words_of(label)}
                        runs.append(await gather(call, refs, query, feedback=feedback))
                    # A class that ends short of the mark counts as never gathered.
                    calls = [run[0] if min(run[3:]) >= 0.98 else math.inf for run in runs]
                    user = f"{start}, " + (
                        "paper preset" if options else "with marks" if feedback else "paging a plain ranking"
                    )
                    tiles, tokens, recall = (median(run[column] for run in runs) for column in (1, 2, 3))
                    reached = f"{sum(map(math.isfinite, calls))} of {len(calls)}"
                    table.row(
                        name,
                        user,
                        reached,
                        f"{median(calls):g}".replace("inf", "not reached"),
                        f"{tiles:.0f}",
                        f"{tokens:,.0f}",
                        f"{recall:.2f}",
                    )


async def large_subjects(setting):
    data = Labelled(setting, "grocery")
    table = Table("Large subjects, with `top`", "subject", "images", "calls", "tiles seen", "recall", "precision")
    async with served(data.folder) as call:
        for folder in ("Fruit", "Vegetables", "Packages"):
            wanted = {ref for ref, path in data.paths.items() if folder in path.parts}
            calls, tiles, _, recall, precision = await gather_large(call, wanted, folder.lower())
            table.row(folder.lower(), len(wanted), calls, tiles, f"{recall:.3f}", f"{precision:.3f}")
        texts = list(map(words_of, data.classes()))
        new, again = zip(*[[await call.timed("search", text=text) for _ in range(2)] for text in texts], strict=True)
        views = [{"cluster": cluster["id"]} for cluster in data.state["clusters"]]
        first, warm = zip(*[[await call.timed("browse", **view) for _ in range(2)] for view in views], strict=True)
    race = Race("Text search, with the model loaded")
    race.at_most("A new text", median(new), "a first `browse` of a cluster", median(first), 4)
    race.at_most("A new text", median(new), "a warm `browse`", median(warm), 4)
    race.at_most("The same text again", median(again), "a warm `browse`", median(warm), 4)
