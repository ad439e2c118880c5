import numpy as np
import pytest
from numpy.testing import assert_array_equal

from linsep.estimators.labels import encode_labels


@pytest.mark.parametrize(
    "classes",
    [
        np.array([False, True]),
        np.array([-1, 1]),
        np.array([-128, 0, 127], np.int8),
        np.array([3, 7, 255], np.uint8),
        np.array([0, 2**63 + 5], np.uint64),
        np.array([-(2**62), 5, 2**62]),
        np.array([-2.0, 0.0, 9.0], np.float32),
        np.array(["a", "b", "zebra", "é"]),
        np.array(["", "no", "yes"], dtype=object),
    ],
)
def test_codes_equal_numpys_even_with_a_class_of_one_row(classes):
    rng = np.random.default_rng(0)
    for rare in range(len(classes)):
        y = rng.choice(np.delete(classes, rare), 9000)
        y[4001] = classes[rare]
        found, codes = encode_labels(y)
        assert found.dtype == classes.dtype
        assert_array_equal(found, classes)
        assert_array_equal(codes, np.unique(y, return_inverse=True)[1])
