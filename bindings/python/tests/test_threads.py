"""Threads, signals and forks. These wait on events, and their time limits only end a hang."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from bits import assert_same

import truecast
from truecast import Shape, transform

ORIGIN, X = [0, 0, 0], [1, 0, 0]
posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and POSIX signals")


def test_the_thread_count_changes_no_bit(courtyard, rays):
    answers = []
    for count in (1, 5):
        truecast.set_threads(count)
        assert truecast.get_threads() == count
        answers.append((courtyard.cast(*rays), courtyard.cast_all(*rays)))
    for one, many in zip(*answers, strict=True):
        assert_same(one, many)


def test_one_thread_means_one(row):
    truecast.set_threads(1)
    threads = set()
    row.cast(np.zeros((20_000, 3)), X, predicate=lambda _: threads.add(threading.get_ident()) or True)
    assert len(threads) == 1


@posix
@pytest.mark.parametrize("query", ["cast_any", "cast_all", "contains"])
def test_ctrl_c_ends_a_batch_that_would_take_minutes(courtyard, query):
    """The timer can fire only if the GIL is free, and the handler can run only if the batch polls for
    signals.
    """
    points = np.broadcast_to([0, 9.0, 0], (2_000_000_000, 3))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    started = os.times().elapsed
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        getattr(courtyard, query)(points, *([] if query == "contains" else [X]))
    assert os.times().elapsed - started < 10
    assert courtyard.cast([0, 5, 0], [0, -1, 0])


def test_a_query_holds_up_neither_edits_nor_other_queries(row):
    truecast.set_threads(1)
    entered, edited = threading.Event(), threading.Event()

    def wait(_):
        entered.set()
        return edited.wait(60)

    with ThreadPoolExecutor() as pool:
        slow = pool.submit(row.cast, np.zeros((5000, 3)), X, predicate=wait)
        assert entered.wait(60)
        del row["near"]
        assert row.cast(ORIGIN, X).distance == 5.5
        edited.set()
        assert (slow.result().distance == 2.5).all()


def test_each_query_sees_one_state_of_a_scene_that_threads_change(row):
    def work(turn):
        row["near"].transform = transform([2 + turn % 2, 0, 0])
        del row[row.add(Shape.sphere(1), transform=transform([0, 9, 0]))]
        return set(row.cast(np.zeros((5000, 3)), X).distance)

    with ThreadPoolExecutor(6) as pool:
        assert all(seen in ({1.5}, {2.5}) for seen in pool.map(work, range(120)))
    assert len(row) == 3


@posix
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_forked_child_can_build_and_query(courtyard, samples, rays):
    truecast.set_threads(3)
    wanted = courtyard.cast(*rays)

    def child():
        assert_same(courtyard.cast(*rays), wanted)
        assert_same(truecast.Scene.load(samples / "courtyard.toml").cast(*rays), wanted)

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(60)
    assert process.exitcode == 0


@posix
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_fork_during_the_first_query_of_a_mesh_leaves_the_child_able_to_ask_it() -> None:
    """The first `contains` finds out whether the mesh is closed, and the forks fall within that."""
    side = 300
    x, z = np.divmod(np.arange(side * side), side)
    corners = np.flatnonzero((x < side - 1) & (z < side - 1))[:, None]
    triangles = np.concatenate([np.add(corners, [0, 1, side]), np.add(corners, [1, side + 1, side])])
    scene = truecast.Scene()
    scene.add(Shape.mesh(np.column_stack([x, x % 2, z]), triangles))
    scene.cast(ORIGIN, X)
    point, children = [9.5, 0.25, 9.5], []
    first = threading.Thread(target=scene.contains, args=(point,))
    first.start()
    while first.is_alive() and len(children) < 4:
        children.append(multiprocessing.get_context("fork").Process(target=scene.contains, args=(point,), daemon=True))
        children[-1].start()
    first.join()
    for child in children:
        child.join(60)
    assert [child.exitcode for child in children] == [0] * len(children)


@posix
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_recorder_that_was_in_use_at_a_fork_raises_in_the_child(row):
    recorder, inside, release = truecast.Recorder(row), threading.Event(), threading.Event()

    def wait(_):
        inside.set()
        return release.wait(60)

    def refused():
        for call in (recorder.capture, lambda: recorder.cast(ORIGIN, X)):
            with pytest.raises(RuntimeError, match="forked"):
                call()

    def exit_code(child):
        process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
        process.start()
        process.join(60)
        return process.exitcode

    busy = threading.Thread(target=lambda: recorder.cast(ORIGIN, X, predicate=wait))
    busy.start()
    assert inside.wait(60)
    during = exit_code(refused)
    release.set()
    busy.join()
    assert (during, exit_code(lambda: recorder.cast(ORIGIN, X))) == (0, 0)
