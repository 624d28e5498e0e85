"""How often a suggested name fits its cluster's main label, in the default trees of labelled sets.

    python -m benchmarks.model_names DATA/caltech DATA/grocery --vectors vectors

The rule: a name fits if it, or any of its subjects, is in WordNet 3.0 the same noun as the label, or a broader
or a narrower one, in any sense. Plurals count as singulars, and a number is ignored. A phrase that
WordNet lacks stands for each of its words; "bell pepper" and "red bell pepper" also fit by their common ending.
WordNet is read from $WNSEARCHDIR, or from where Debian's wordnet-base puts it.
"""

import os
import re
import time
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.model_data import int8, labelled, parser, vectors
from benchmarks.tree_baseline import clusters_of
from pibe_mcp.arrays import evenly
from pibe_mcp.collection.meaning import SAMPLE
from pibe_mcp.descriptors.projection import Projection, quantize
from pibe_mcp.descriptors.siglip.names import suggest
from pibe_mcp.tree.clusterers.ward import Ward

WORDNET = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))
PLURALS = [("", ""), ("s", ""), ("es", ""), ("ies", "y"), ("ves", "f")]


@cache
def wordnet():
    """The senses of each noun, and the senses directly above each sense."""
    senses, above = defaultdict(set), {}
    for line in (WORDNET / "data.noun").read_text().splitlines():
        if not line.startswith(" "):
            fields = line.split()
            for noun in fields[4 : 4 + 2 * int(fields[3], 16) : 2]:
                senses[noun.lower().replace("-", "_")].add(fields[0])
            above[fields[0]] = re.findall(r" @i? (\d{8}) n", line)
    return senses, above


def words_of(phrase):
    return re.findall(r"[a-z']+", phrase.lower())


def senses_of(words):
    phrase = "_".join(words)
    forms = [phrase.removesuffix(plural) + singular for plural, singular in PLURALS if phrase.endswith(plural)]
    senses = set().union(*(wordnet()[0][form] for form in forms))
    return senses if senses or len(words) < 2 else set().union(*(senses_of([word]) for word in words))


def with_broader(senses):
    return senses.union(*(with_broader(set(wordnet()[1][sense])) for sense in senses))


def fits(name, label):
    """Whether a suggested name fits a class label, by the rule at the top of this file."""
    theirs = words_of(label)
    for ours in map(words_of, name.split(", ")):
        named, meant = senses_of(ours), senses_of(theirs)
        if theirs[-len(ours) :] == ours or named & with_broader(meant) or meant & with_broader(named):
            return True
    return False


def families(branch, level=1):
    """Each set of siblings in a tree, as their rows in the tree's order."""
    if isinstance(branch, list):
        yield level, [list(clusters_of(child))[-1] for child in branch]
        for child in branch:
            yield from families(child, level + 1)


def report(points, labels, show):
    stored = quantize(points)
    tree = Ward().grow(Projection.fit(stored).apply(stored).astype(np.float32), 0)
    tallies, seconds = defaultdict(Counter), []
    for level, children in families(tree):
        groups = [points[child[evenly(len(child), SAMPLE)]] for child in children]
        start = time.process_time()
        names = suggest(groups)
        seconds.append((time.process_time() - start) / len(groups))
        for child, name in zip(children, names, strict=True):
            label, count = Counter(labels[child]).most_common(1)[0]
            fit = name is not None and fits(name, label)
            for row in (f"level {level}", "all"):
                tallies[row].update(clusters=1, named=int(name is not None), fit=int(fit))
            if show and name:
                print(f"  {level} {'fits  ' if fit else 'MISSES'} {name}: {label}, {count} of {len(child)}")
    for row, tally in sorted(tallies.items()):
        print(f"  {row}: {tally['clusters']} clusters, {tally['named']} named, {tally['fit']} of those fit")
    if seconds:
        print(f"  {1000 * np.median(seconds):.1f} ms of CPU a cluster")


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--show", action="store_true", help="list every name beside its cluster's main label")
    options = arguments.parse_args()
    for folder in options.folders:
        print(folder.name)
        paths, labels = labelled(folder)
        report(vectors(paths, int8, options.vectors), labels, options.show)


if __name__ == "__main__":
    main()
