import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from pibe_mcp import cores
from pibe_mcp.cores import side_by_side


@pytest.fixture(autouse=True)
def helper(monkeypatch):
    """One, whatever the machine has."""
    with ThreadPoolExecutor(1) as helper:
        monkeypatch.setattr(cores, "HELPERS", 1)
        monkeypatch.setattr(cores, "_helpers", helper)
        yield helper


def test_items_are_worked_on_together_and_come_back_in_order():
    both = threading.Barrier(2, timeout=60)
    assert side_by_side(lambda item: (both.wait(), -item)[1], range(6)) == [0, -1, -2, -3, -4, -5]
    assert side_by_side(abs, []) == []


def test_a_busy_helper_is_not_waited_for(helper):
    done = threading.Event()
    busy = helper.submit(done.wait, 60)
    assert side_by_side(abs, [-1, -2]) == [1, 2] and not busy.done()
    done.set()


@pytest.mark.parametrize("in_caller", [False, True])
def test_an_error_in_either_thread_is_raised(in_caller):
    both, caller = threading.Barrier(2, timeout=60), threading.current_thread()

    def work(_):
        both.wait()
        if (threading.current_thread() is caller) == in_caller:
            raise KeyError("lost")

    with pytest.raises(KeyError, match="lost"):
        side_by_side(work, range(2))
