import itertools
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from pibe_mcp.errors import PibeError
from pibe_mcp.pictures import pool_worker
from pibe_mcp.pictures.pool import Failed, LocalPool
from tests.pictures import pool_tasks as tasks

REPOSITORY = Path(__file__).parents[2]


@pytest.fixture
def pool():
    with closing(LocalPool(2, background=False)) as pool:
        yield pool


def test_results_come_in_order_and_input_is_read_lazily(pool):
    source = itertools.count()
    assert list(itertools.islice(pool.map(tasks.decode, source), 200)) == list(range(0, 400, 2))
    assert next(source) < 300
    assert list(pool.map(tasks.decode, [])) == []


def test_items_larger_than_a_pipe_pass_both_ways(pool):
    items = [bytes([index]) * 1_000_000 for index in range(12)]
    assert list(pool.map(tasks.decode, items)) == [item * 2 for item in items]


def test_a_crash_or_a_hang_costs_only_that_item():
    with closing(LocalPool(2, timeout=1.5, background=False)) as pool:
        results = list(pool.map(tasks.decode, [1, "crash", "hang", *range(40), "crash"]))
    crashed = Failed("the decoder crashed")
    assert results == [2, crashed, Failed("the decoder took longer than 1.5 s"), *range(0, 80, 2), crashed]


def test_a_crash_that_does_not_recur_costs_nothing(pool, tmp_path):
    assert list(pool.map(tasks.crash_once, [tmp_path / "marker"])) == ["survived"]


def test_an_exception_is_raised_in_its_place_and_the_pool_goes_on(pool):
    results = pool.map(tasks.decode, [1, "raise", 3])
    assert next(results) == 2
    with pytest.raises(KeyError, match="no such thing"):
        next(results)
    assert list(pool.map(tasks.decode, [4])) == [8]


def test_one_item_at_a_time_needs_one_worker_which_keeps_its_state(pool):
    results = [result for _ in range(3) for result in pool.map(tasks.count_calls, [0])]
    assert results == [(results[0][0], count) for count in (1, 2, 3)]
    assert len({pid for pid, _ in pool.map(tasks.count_calls, range(50))}) == 2


def test_several_threads_can_map_at_once(pool):
    jobs = [range(start, start + 100) for start in range(0, 600, 100)]
    with ThreadPoolExecutor(6) as threads:
        results = list(threads.map(lambda job: list(pool.map(tasks.decode, job)), jobs))
    assert results == [[2 * item for item in job] for job in jobs]


def test_closing_ends_a_map_without_blaming_any_item(pool):
    results = pool.map(time.sleep, [0, 100, 100])
    next(results)
    pool.close()
    with pytest.raises(PibeError, match="stopped"):
        next(results)


def test_a_worker_that_cannot_start_is_not_blamed_on_the_item(pool, monkeypatch, tmp_path):
    monkeypatch.setattr(pool_worker, "__file__", str(tmp_path / "absent.py"))
    with pytest.raises(PibeError, match="could not be started"):
        list(pool.map(abs, [1]))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has priority classes instead")
def test_background_workers_have_the_lowest_priority_and_one_blas_thread(monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS")
    with closing(LocalPool(1)) as pool:
        assert next(pool.map(os.nice, [0])) >= 19
        assert list(pool.map(os.getenv, ["OPENBLAS_NUM_THREADS"])) == ["1"]


def test_a_script_needs_no_main_guard_and_keeps_its_streams_to_itself(tmp_path):
    (tmp_path / "script.py").write_text(
        f"import sys; sys.path.append({str(REPOSITORY)!r})\n"
        "from pibe_mcp.pictures.pool import LocalPool\n"
        "from tests.pictures.pool_tasks import make_noise\n"
        "print(*LocalPool(background=False).map(make_noise, 'ab'), sys.stdin.read())\n"
    )
    run = subprocess.run([sys.executable, tmp_path / "script.py"], input="mine", capture_output=True, text=True)
    assert (run.stdout, run.stderr, run.returncode) == ("a b mine\n", "", 0)


def test_busy_workers_end_when_their_parent_is_killed():
    script = (
        "import time; from pibe_mcp.pictures.pool import LocalPool\n"
        "for _ in LocalPool(2, background=False).map(time.sleep, [0, 0, 100, 100]): print('working', flush=True)"
    )
    parent = subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    assert parent.stdout.readline() == "working\n"
    parent.kill()
    # Workers share the parent's stderr, so it ends only when the last of them has.
    assert parent.communicate(timeout=60)[1] == ""
