import threading
import time

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from linsep.base.arrays import c_order
from linsep.base.threads import limit_threads, serial_blas, thread_map


def test_nested_maps_keep_their_order_and_do_not_deadlock():
    with limit_threads(2):
        table = list(thread_map(lambda row: list(thread_map(lambda cell: row * cell, range(9))), range(30)))
    assert table == [[row * cell for cell in range(9)] for row in range(30)]


def test_one_job_means_the_callers_thread():
    with limit_threads(1):
        assert set(thread_map(lambda _: threading.get_ident(), range(5))) == {threading.get_ident()}


def test_a_tasks_error_reaches_the_caller():
    with limit_threads(2), pytest.raises(ZeroDivisionError):
        list(thread_map(lambda number: 1 / number, range(-20, 20)))


def test_the_first_error_in_order_is_raised_whichever_came_first_in_time():
    later_failed = threading.Event()

    def task(number):
        if number:
            later_failed.set()
        later_failed.wait(10)
        raise ValueError(number)

    with limit_threads(2), pytest.raises(ValueError, match="0"):
        list(thread_map(task, range(2)))


def test_blas_gets_its_threads_back():
    before = [library["num_threads"] for library in threadpool_info()]
    with serial_blas, serial_blas:
        pass
    assert [library["num_threads"] for library in threadpool_info()] == before


@pytest.mark.parametrize("shape", [(30_001, 70), (9, 5000)])
def test_c_order_copies_only_when_it_must(shape):
    X = np.random.default_rng(0).normal(size=shape)
    copy = c_order(np.asfortranarray(X))
    assert c_order(X) is X
    assert copy.flags.c_contiguous
    assert np.array_equal(copy, X)


@pytest.mark.parametrize("error", [KeyboardInterrupt, ValueError])
def test_a_long_task_gives_up_after_ctrl_c_or_an_earlier_tasks_error(error):
    begun, started, passes = threading.Event(), threading.Event(), []

    def tasks():
        yield 0
        begun.wait(10)  # so the pool has the first task, and the caller the second
        yield 1

    def task(number):
        begun.set()
        if number == (error is KeyboardInterrupt):
            started.wait(10)
            raise error
        started.set()
        for _ in range(10_000):
            passes.extend(thread_map(time.sleep, [0.001]))

    with limit_threads(2), pytest.raises(error):
        list(thread_map(task, tasks()))
    assert len(passes) < 10_000
