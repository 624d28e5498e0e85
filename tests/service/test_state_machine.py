"""A few seeded histories of the state machine. `python -m tests.stress.machine` runs as many as you like."""

import pytest

from tests.stress.machine import run_history


@pytest.mark.parametrize("seed", [3, 4, 5, 9], ids=["repacked often", "small leaves", "small leaves too", "420 photos"])
def test_albums_tags_and_counts_match_a_plain_model_under_any_history(seed):
    tally = run_history(seed, 120)
    assert tally["change"] > 20 and tally["undo"] and tally["images let in again"] and tally["revert session"]


def test_changes_of_method_are_undone_and_redone_across_scans():
    """The histories above draw a rebuild too seldom to go back over one that changed the method."""
    tally = run_history(4, 80, allowed=["rebuild", "undo", "redo", "add_photos"])
    assert tally["methods taken back"]
