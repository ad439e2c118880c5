"""Synthetic tables for the tests of streaming and clusters, and a way to compare two runs of a command."""

import json

import numpy as np
import pytest

from tests.tables import text_of

TINY = ("--memory", "20KB")  # parts of 200 rows
HEADER = ["id", "length", "mass", "site", "member", "label"]


def classified(rows, columns=4, classes=2, seed=0, noise=1.0):
    """(X, y), with classes that overlap by the `noise`."""
    random = np.random.default_rng(seed)
    X = random.standard_normal((rows, columns))
    scores = X @ random.standard_normal((columns, classes)) * 2
    return X * np.logspace(0, 2, columns) + 5, (scores + noise * random.gumbel(size=scores.shape)).argmax(
        axis=1
    )


def mixed_rows(count=1500, classes=("cat", "dog"), seed=0):
    """Rows under HEADER: an ID, decimals with gaps, whole numbers, a category, a boolean and the class."""
    X, y = classified(count, 4, len(classes), seed)
    sites, answers = ["Köln", "Ulm", "Bonn"], ["no", "yes"]
    return [
        [
            row + 1,
            "" if row % 97 == 50 else round(x[0], 3),
            round(abs(x[3])) + 1,
            sites[int(x[1] > 3) + int(x[1] > 7)],
            answers[int(x[2] > 5)],
            classes[code],
        ]
        for row, (x, code) in enumerate(zip(X.tolist(), y, strict=True))
    ]


def numbers_text(X, y):
    names = [*(f"x{place}" for place in range(X.shape[1])), "label"]
    return text_of([names, *([*x, code] for x, code in zip(X.tolist(), y.tolist(), strict=True))])


def rounded(value):
    """JSON with its floats made comparable: sums in another order differ in their last digits."""
    if isinstance(value, dict):
        return {key: rounded(one) for key, one in value.items()}
    if isinstance(value, list):
        return list(map(rounded, value))
    return pytest.approx(value, rel=1e-9, abs=1e-12) if isinstance(value, float) else value


def assert_same_fit(cli, folder, source, *options, scaled=TINY, twin=None):
    """`fit` with the `scaled` options gives the encoding, the scores and the weights that it does without."""
    whole = cli("fit", twin or source, *options, "--json", "--out", "whole.json")
    parted = cli("fit", source, *options, *scaled, "--json", "--out", "parted.json")
    assert parted.code == 0, parted.err
    assert "is streamed" in parted.err or "The workers read" in parted.err
    for key in ("description", "target", "classes", "columns", "train", "test"):
        assert parted.json[key] == whole.json[key]
    for key in ("coef", "intercept"):
        np.testing.assert_allclose(parted.json[key], whole.json[key], rtol=2e-3, atol=1e-4)
    encodings = [
        json.loads((folder / name).read_text())["encoding"] for name in ("parted.json", "whole.json")
    ]
    assert encodings[0] == rounded(encodings[1])
    return whole, parted
