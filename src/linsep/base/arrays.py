"""Names for the array types that the layers pass to each other."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
# A (rows, columns) design: a float32 or float64 array, or a SciPy CSR matrix.
Matrix: TypeAlias = Any


def is_sparse(X: Matrix) -> bool:
    """Whether a design is CSR. This spares dense work the import of SciPy."""
    return not isinstance(X, np.ndarray)
