"""NumPy and SciPy each keep their own BLAS threads, which on thin matrices mostly wait for each other."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache

import scipy.linalg  # noqa: F401 (its BLAS must be loaded before the controller looks)
from threadpoolctl import ThreadpoolController

_THIN = 200  # columns
_controller = cache(ThreadpoolController)


def threads_for(columns: int) -> AbstractContextManager[object]:
    """Use one BLAS thread within this block, unless the matrices are wide enough to gain from more."""
    return _controller().limit(limits=1, user_api="blas") if columns <= _THIN else nullcontext()
