"""On a first run, compiles the perceptron in a second process while this one compiles the other learners."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from linsep.base.arrays import Matrix
from linsep.base.threads import thread_count

_TINY_FIT = """
import numpy as np
from linsep.learn.perceptron.fit import PerceptronSettings, fit_perceptron
X, index = np.ones((6, 1)), {index!r}
if index:
    from scipy.sparse import csr_array
    X = csr_array(X)
    X.indices, X.indptr = X.indices.astype(index), X.indptr.astype(index)
fit_perceptron(X, np.arange(6) % {classes}, {classes}, PerceptronSettings())
"""
_compilers: list[subprocess.Popen[bytes]] = []


@contextmanager
def compiling_meanwhile(n_classes: int, sparse: Matrix | None) -> Iterator[None]:
    """For rows like `sparse`, or else dense ones.

    The result comes back through the cache; if it does not, the fit compiles as usual.
    """
    from linsep.kernels.compiler import awaits_first_compile
    from linsep.kernels.perceptron import run_epochs

    if thread_count() == 1 or not awaits_first_compile(run_epochs):
        yield
        return
    index = None if sparse is None else sparse.indices.dtype.name
    command = [sys.executable, "-P", "-c", _TINY_FIT.format(classes=min(n_classes, 3), index=index)]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as compiler:
        _compilers.append(compiler)
        try:
            yield
        finally:
            _compilers.remove(compiler)
            compiler.terminate()


def wait_for_compilers() -> None:
    for compiler in list(_compilers):
        compiler.wait()
