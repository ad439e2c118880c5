from collections import Counter

import numpy as np
from sklearn.datasets import load_iris

from linsep.data.bundled import bundled_text
from linsep.data.patterns import parse_patterns


def cells(name):
    return np.array([line.split(",") for line in bundled_text(name).splitlines()[1:]])


def test_iris_is_scikit_learns():
    iris = load_iris()
    assert (cells("iris")[:, :4].astype(float) == iris.data).all()
    assert (cells("iris")[:, 4] == iris.target_names[iris.target]).all()


def test_letters_are_seven_in_three_distinct_fonts():
    letters = parse_patterns(bundled_text("letters"), "letters")
    assert letters.labels == tuple(f"{letter}{font}" for font in "123" for letter in "ABCDEJK")
    assert (letters.grid, letters.notes) == ((9, 7), ())
    assert len(np.unique(letters.inputs, axis=0)) == 21


def test_medicines_are_balanced_signed_and_separable():
    table = cells("medicines")
    X = table[:, :2].astype(float)
    assert Counter(table[:, 2].tolist()) == {"A": 200, "B": 200}
    assert (X.min(axis=0) < 0).all() and (X.max(axis=0) > 0).all()
    assert ((X @ [-0.1, 1] > 3.3) == (table[:, 2] == "A")).all()
