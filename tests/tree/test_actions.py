import pytest

from pibe_mcp.errors import PibeError
from pibe_mcp.tree import actions
from pibe_mcp.tree.albums import refiled
from pibe_mcp.tree.descent import place
from pibe_mcp.tree.draft import Draft
from tests.tree.tiny import albums, edited, tree

A, B = {10, 11, 20, 21}, {60, 61}


@pytest.mark.parametrize(
    ("action", "arguments", "expected", "images", "altered"),
    [
        (actions.move_image, ([50, 60], 1), {"A": A | {50, 60}, "B": {61}}, [50, 60], []),
        (actions.move_image, ([60, 61], 0), {"A": A, "B": set()}, [60, 61], []),
        (actions.move_cluster, (6, 1), {"A": A | B}, [60, 61], [6]),
        (actions.move_cluster, (4, 1), {"A": A | {50, 51}, "A/B": B}, [50, 51], [6]),
        (actions.create, ("C", [10, 90], 6), {"A": A - {10}, "B": B, "B/C": {10, 90}}, [10, 90], [107]),
        (actions.nest, (4, 1), {"A": A | {50, 51}, "A/B": B}, [50, 51], [6]),
        (actions.nest, (1, 6), {"B": B, "B/A": A}, [], [1]),
        (actions.rename, (4, "C"), {"A": A, "C": {50, 51}, "C/B": B}, [50, 51], [4, 6]),
        (actions.rename, (1, "C"), {"C": A, "B": B}, [], [1]),
        (actions.dissolve, (1,), {"B": B}, [10, 11, 20, 21], [1]),
        (actions.dissolve, (4,), {"A": A, "B": B}, [], []),
        (actions.split, (1, [("C", [10, 20])]), {"A": {11, 21}, "A/C": {10, 20}, "B": B}, [10, 20], [107]),
        (actions.split, (0, [("b", [90])]), {"A": A, "B": B | {90}}, [90], []),
        (actions.forget, ([10, 60],), {"A": A - {10}, "B": {61}}, [], []),
    ],
)
def test_what_each_action_does_to_albums(action, arguments, expected, images, altered):
    draft = edited(tree(), action, *arguments)
    found = refiled(draft.base, draft.tree, draft.touched)
    assert albums(draft.tree) == expected
    assert (found.images.tolist(), found.albums) == (images, altered)
    assert draft.base.apply(draft.patch()).digest == draft.tree.digest


def test_a_moved_image_descends_to_the_nearest_leaf_and_an_emptied_leaf_goes():
    after = edited(tree(), actions.move_image, [50, 51], 1).tree
    assert after[3].shape.images == (20, 21, 50, 51)
    assert not after.find(5) and after[4].children == (6,)


def test_merging_an_empty_album_into_the_cluster_that_held_only_it_leaves_neither():
    emptied = edited(tree(), actions.move_image, [50, 51, 60, 61], 1).tree
    assert edited(emptied, actions.move_cluster, 6, 4).tree[0].children == (1, 7)


def test_descent_passes_an_album_by_though_it_is_nearer():
    assert edited(tree(), place, {62: 0}, 4).tree.leaf_of(62) == 5


def test_an_overflowing_leaf_is_divided():
    after = edited(tree(), place, dict.fromkeys([92, 93, 200], 0), 7).tree
    assert sorted(after[child].shape.images for child in after[7].children) == [(90, 91, 92, 93), (200,)]


def test_a_move_into_an_unnamed_cluster_bonds_the_images_to_its_representative():
    bonds = edited(tree(), actions.move_image, [10], 7).tree[7].shape.held()
    assert bonds[10] == bonds[90] != bonds[91] == 0


def test_a_forgotten_image_leaves_its_tags():
    tagged = edited(tree(), actions.tag, [10, 11], "sea", present=True).tree
    assert edited(tagged, actions.forget, [10]).tree.tagged("sea").tolist() == [11]


def test_only_images_outside_the_targets_own_album_count_as_moving():
    assert actions.outside(Draft(tree(), 100), [10, 50, 60], 4) == [10, 60]


@pytest.mark.parametrize(
    ("action", "arguments", "message"),
    [
        (actions.move_cluster, (4, 6), "its own subtree"),
        (actions.nest, (1, 1), "into itself"),
        (actions.dissolve, (0,), "is the root"),
        (actions.rename, (7, "b"), "“B” .* already exists"),
        (actions.set_cover, (1, 50), "i50 is not in “A”"),
        (actions.parts_by_look, (6, 3), "at most 2 parts"),
    ],
)
def test_an_action_that_makes_no_sense_is_refused(action, arguments, message):
    with pytest.raises(PibeError, match=message):
        edited(tree(), action, *arguments)
