"""One thread for linear algebra.

numpy and SciPy each bring a BLAS whose idle threads spin. On matrices as small as a head's, they
only take the cores from each other and from OpenCV, and double the time.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import scipy.linalg  # noqa: F401  (loads its BLAS, so that the controller finds it)
from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with _controller().limit(limits=1, user_api="blas"):
        yield
