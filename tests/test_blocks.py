import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import dask.array as da
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from threadpoolctl import threadpool_info, threadpool_limits

from rbflab import Network, RBFRegressor, distributed
from rbflab.blocks import for_each_block, map_blocks, one_blas_thread, thread_count
from rbflab.learning.centers import kmeans_centers


@given(st.integers(1, 300), st.integers(1, 40), st.integers(1, 500))
def test_blocks_cover_the_rows_once_and_in_order(n_rows, n_columns, entries):
    rows = np.arange(n_rows)
    blocks = list(map_blocks(lambda block: rows[block], n_rows, n_columns, entries))
    assert_array_equal(np.concatenate(blocks), rows)


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.fixture
def two_threads():
    """Give BLAS two threads, and own no limit: an owner makes other threads' limits do nothing."""
    if not blas_threads():
        pytest.skip("threadpoolctl cannot see this BLAS.")
    with ThreadPoolExecutor(1) as pool:  # a thread that has ended owns nothing
        limit = pool.submit(threadpool_limits, 2, "blas").result()
    yield
    with limit:
        pass


def test_the_number_of_threads_changes_no_result(rng):
    network, X = Network(rng.random((500, 2)), 0.2, rng.random(500)), rng.random((9000, 2))
    with threadpool_limits(1):
        alone = network(X)
    with threadpool_limits(2):
        assert_array_equal(network(X), alone)
    with ThreadPoolExecutor(4) as pool:
        for result in pool.map(network, [X] * 8):
            assert_allclose(result, alone, rtol=1e-13)


def test_the_limit_nests_and_holds_in_every_block(two_threads):
    with one_blas_thread as outer:
        with one_blas_thread as inner:
            assert outer == inner == thread_count() == 2
        assert blas_threads() == {1}
    assert list(map_blocks(lambda _: blas_threads(), 20, 1, 1)) == [{1}] * 20
    assert blas_threads() == {2}


@pytest.mark.parametrize("first_out", [0, 1])
def test_overlapping_threads_may_leave_in_either_order(two_threads, first_out):
    with ThreadPoolExecutor(1) as a, ThreadPoolExecutor(1) as b:
        threads = [a, b]
        for thread in threads:
            assert thread.submit(one_blas_thread.__enter__).result() == 2
        for thread in threads[first_out], threads[1 - first_out]:
            thread.submit(one_blas_thread.__exit__).result()
        assert blas_threads() == {2}
        with threadpool_limits(1):  # neither thread has kept control of BLAS
            assert blas_threads() == {1}


def test_a_library_that_restores_our_limit_does_not_keep_it(two_threads):
    with ThreadPoolExecutor(1) as other:
        with one_blas_thread:
            other.submit(one_blas_thread.__enter__).result()
            theirs = other.submit(lambda: threadpool_limits(1).__enter__()).result()  # as KMeans
        other.submit(theirs.__exit__, None, None, None).result()
        other.submit(one_blas_thread.__exit__).result()
        assert blas_threads() == {2}


def test_a_consumer_that_stops_early_holds_no_limit(two_threads):
    blocks = map_blocks(lambda rows: rows, 100, 1, 1)
    next(blocks)  # a traceback keeps such a generator alive, and Jupyter keeps the traceback
    assert blas_threads() == {2}


def test_an_error_in_a_block_reaches_the_caller(two_threads):
    with pytest.raises(ZeroDivisionError):
        list(map_blocks(lambda block: 1 / (block.start - 50), 100, 1, 10))
    assert blas_threads() == {2}


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_ctrl_c_stops_the_job_and_lifts_the_limit(two_threads):
    done = []

    def work(rows):
        done.append(rows)
        if rows.start == 50:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs have none
    with pytest.raises(KeyboardInterrupt):
        for_each_block(work, 10_000, 1, 1)
    signal.signal(signal.SIGINT, handler)
    assert len(done) < 1_000
    assert blas_threads() == {2}


def test_k_means_on_several_threads(two_threads, rng):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda N: kmeans_centers(rng.random((N, 2)), 10), [200, 1000, 3000] * 3))
        assert blas_threads() == {2}


def test_dask_on_threads(two_threads, rng):
    X = da.from_array(rng.random((60_000, 2)), chunks=((6_000, 24_000) * 2, 2))
    model = RBFRegressor(rng.random((200, 2)), width=0.1, alpha=0.01)
    distributed.predict(distributed.fit(model, X, X[:, 0]), X).compute()
    assert blas_threads() == {2}
