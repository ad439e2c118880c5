"""The rows of each class, for studies that go through many pairs of classes."""

from collections.abc import Sequence

import numpy as np

from linsep.base.arrays import Ints


class Members:
    def __init__(self, y: Ints, n_classes: int) -> None:
        self.sizes = np.bincount(y, minlength=n_classes)
        order = np.argsort(y.astype(np.min_scalar_type(n_classes)), kind="stable")  # a radix sort
        self._rows, self._n_rows = np.split(order, self.sizes.cumsum()[:-1]), len(y)

    def of(self, codes: Sequence[int]) -> Ints:
        """The rows of these classes, in file order."""
        if len(codes) == len(self._rows):
            return np.arange(self._n_rows)
        return np.sort(np.concatenate([self._rows[code] for code in codes]))
