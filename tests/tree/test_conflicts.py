"""A patch is worked out on one tree, and something else is committed first."""

import pytest

from pibe_mcp.tree import actions
from pibe_mcp.tree.conflicts import conflicts, surprises
from pibe_mcp.tree.descent import place
from pibe_mcp.tree.patch import Patch
from tests.tree.tiny import edited, tree


@pytest.mark.parametrize(
    ("planned", "meanwhile", "in_the_way"),
    [
        ((actions.move_image, [90], 6), (actions.rename, 1, "C"), []),
        ((actions.move_image, [90], 6), (actions.move_image, [91], 1), [7]),
        ((actions.dissolve, 1), (actions.move_image, [90], 1), [1, 3]),
        ((actions.set_cover, 5, 51), (actions.rename, 4, "C"), [4, 5]),
        ((actions.rename, 1, "C"), (actions.rename, 7, "c"), [7]),
        ((actions.nest, 1, 4), (actions.nest, 4, 1), [1, 4]),
    ],
    ids=["unrelated", "same leaf", "read whole", "now in an album", "namesake", "circle"],
)
def test_the_clusters_in_the_way_are_named(planned, meanwhile, in_the_way):
    draft, now = edited(tree(), *planned), edited(tree(), *meanwhile).tree
    assert conflicts(draft.base, now, draft.patch(), draft.read) == in_the_way


def test_a_patch_that_fits_but_would_take_a_new_photo_into_an_album_is_a_surprise():
    patch, now = edited(tree(), actions.rename, 4, "C").patch(), edited(tree(), place, {52: 0}, 0).tree
    assert conflicts(tree(), now, patch) == []
    assert surprises(tree(), now, patch) == ([52], [])


@pytest.mark.parametrize(
    ("patch", "meanwhile", "images"),
    [
        (Patch(tagged={"sea": [10, 11]}), Patch(tagged={"sea": [20]}), []),
        (Patch(tagged={"sea": [10, 11]}), Patch(tagged={"sea": [11]}), [11]),
        (Patch(tagged={"sea": [10]}), Patch(tagged={"Sea": [20]}), [20]),
        (Patch(untagged={"old": [90, 91]}), Patch(untagged={"old": [91]}), [91]),
        (edited(tree(), actions.forget, [10]).patch(), Patch(tagged={"sea": [10, 11]}), [10]),
    ],
    ids=["unrelated", "tagged already", "another spelling", "untagged already", "leaving with a new tag"],
)
def test_tags_that_have_changed_since_are_a_surprise(patch, meanwhile, images):
    then = tree().apply(Patch(tagged={"old": [90, 91]}))
    assert surprises(then, then.apply(meanwhile), patch) == (images, [])
