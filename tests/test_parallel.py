import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import threadpoolctl

from seint_core import parallel
from seint_core.parallel import thread_map


def test_threads_keep_order_nest_and_pass_errors_on():
    nested = thread_map(lambda i: sum(thread_map(lambda j: i * j, range(5), 3)), range(20), 4)
    assert nested == [10 * i for i in range(20)]
    with pytest.raises(ZeroDivisionError):
        thread_map(lambda i: 1 / i, range(-9, 9), 4)


def test_a_thread_may_outlive_the_main_one():
    code = (
        "import threading; from seint_core.parallel import thread_map;"
        "threading.Thread(target=lambda: (threading.main_thread().join(), print(thread_map(abs, [-1, -2], 2)))).start()"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[1, 2]"


def blas_threads(blas):
    return {library["num_threads"] for library in blas._controller.info()}


@pytest.fixture
def blas():
    """With two threads, even if a test of the app has left it one."""
    blas = parallel._Blas()
    limit = blas._controller.limit(limits=2)
    blas._hand_over()
    yield blas
    limit.restore_original_limits()
    blas._hand_over()


def test_blas_gets_its_threads_back_from_whichever_thread_is_last(blas):
    if (before := blas_threads(blas)) != {2}:
        pytest.skip("this BLAS cannot be given two threads")
    first, second = blas.single_threaded(), blas.single_threaded()
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        one.submit(first.__enter__).result()
        other.submit(second.__enter__).result()
        one.submit(first.__exit__, None, None, None).result()
        assert blas_threads(blas) == {1}
        other.submit(second.__exit__, None, None, None).result()
        assert blas_threads(blas) == before
        with threadpoolctl.threadpool_limits(1):
            assert blas_threads(blas) == {1}


def test_two_objects_work_out_a_cached_property_at_once():
    both = threading.Barrier(2, timeout=10)

    class Slow:
        @parallel.cached_property
        def place(self):
            return both.wait()

    objects = Slow(), Slow()
    with ThreadPoolExecutor(2) as threads:
        assert sorted(threads.map(lambda one: one.place, objects)) == [0, 1]
    assert sorted(one.place for one in objects) == [0, 1]
