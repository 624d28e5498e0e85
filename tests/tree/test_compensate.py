"""A change is made, others follow, and the first is taken back."""

import pytest

from pibe_mcp.tree import actions, compensate
from pibe_mcp.tree.albums import refiled
from pibe_mcp.tree.descent import place
from pibe_mcp.tree.membership import Spared, plan_taking_back, settle
from pibe_mcp.tree.recluster import rebuild
from tests.tree.tiny import albums, edited, inverse, tree

A, B = {10, 11, 20, 21}, {60, 61}
AS_BEFORE = {"A": A, "B": B}
CHANGES = [
    (actions.move_image, [10, 60, 90], 5),
    (actions.move_cluster, 1, 6),
    (actions.create, "C", [10, 90], 1),
    (actions.nest, 4, 1),
    (actions.rename, 4, "C"),
    (actions.dissolve, 1),
    (actions.dissolve, 6),
    (actions.split, 1, [("C", [10, 20]), ("D", [11])]),
]


def taken_back(change, *later):
    """The tree afterwards, and the notes."""
    first = edited(tree(), *change)
    before, after = first.base, first.tree
    today = after
    for step in later:
        today = edited(today, *step).tree
    images, altered = refiled(before, after, first.touched)
    moves = {i: (before.album_of(before.leaf_of(i)), after.album_of(after.leaf_of(i))) for i in images.tolist()}
    plan = plan_taking_back(before, after, today, altered, moves, Spared())
    draft = edited(today, compensate.take_back, compensate.Change(before, after, inverse(first), list(moves)), ())
    settle(draft, plan, before)
    return draft.tree, " ".join(plan.notes)


@pytest.mark.parametrize("change", CHANGES)
def test_with_nothing_in_between_the_tree_is_as_it_was(change):
    assert taken_back(change)[0].digest == tree().digest


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("rebuilt", [[], [(rebuild, 0)]], ids=["scanned", "scanned and rebuilt"])
def test_photos_that_were_scanned_in_between_stay_out_of_albums(change, rebuilt):
    result, notes = taken_back(change, (place, dict.fromkeys([12, 22, 52, 62], 0), 0), *rebuilt)
    assert albums(result) == AS_BEFORE and result[0].count == 14 and not notes


@pytest.mark.parametrize(
    ("change", "later", "expected", "note"),
    [
        ((actions.dissolve, 1), (actions.move_image, [90], 2), AS_BEFORE, ""),
        ((actions.dissolve, 1), (actions.move_image, [10], 6), {"A": A - {10}, "B": B | {10}}, ""),
        ((actions.rename, 1, "C"), (actions.rename, 1, "D"), {"D": A, "B": B}, "keeps the name"),
        ((actions.rename, 1, "C"), (actions.dissolve, 1), {"B": B}, "stays removed"),
        ((actions.rename, 4, "C"), (actions.move_image, [90], 4), AS_BEFORE | {"C": {90}}, "“C” (c4) stays"),
        ((actions.nest, 6, 1), (actions.rename, 6, "C"), {"A": A, "C": B}, ""),
        ((actions.move_image, [60], 1), (actions.dissolve, 6), {"A": A | {60}}, ""),
        ((actions.create, "C", [90], 0), (actions.nest, 6, 107), {"A": A, "C": set(), "C/B": B}, "“C” (c107) stays"),
    ],
)
def test_later_work_is_kept(change, later, expected, note):
    result, notes = taken_back(change, later)
    assert albums(result) == expected and note in notes and bool(note) == bool(notes)


def test_a_return_keeps_new_photos_and_leaves_out_excluded_ones():
    today = edited(edited(edited(tree(), actions.dissolve, 1).tree, place, {12: 0}, 0).tree, actions.forget, [20]).tree
    result = edited(today, compensate.restore, tree(), range(8), 0).tree
    assert albums(result) == {"A": A - {20}, "B": B} and result.holds(12)


def test_a_return_in_another_space_keeps_albums_and_builds_the_rest_anew():
    result = edited(edited(tree(), actions.dissolve, 1).tree, compensate.restore, tree(), range(8), 5).tree
    assert albums(result) == AS_BEFORE and result.space_id == 5
    assert not any(map(result.find, (2, 3, 4, 5, 7)))
