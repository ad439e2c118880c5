"""Frames and Fortran arrays give the fit of the same values in rows, without a copy of them."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.model_selection import KFold

from linsep import LinearDiscriminant, LogisticRegression, LogisticRegressionCV, Perceptron
from linsep.base.errors import LinsepError
from linsep.estimators.base import LinearClassifier
from linsep.estimators.in_place import lazy_rows


def table(rows, columns, classes=2):
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, columns))
    X[:, 1], X[:, 2] = (4 * X[:, 1]).round(), X[:, 2] > 1
    return X, (X @ random.normal(size=(columns, classes)) + 9 * random.random((rows, classes))).argmax(axis=1)


def mixed_pandas(X):
    return pd.DataFrame(X).add_prefix("c").astype({"c1": "int16", "c2": bool})


def chunked_polars(X):
    frame = pl.concat([pl.DataFrame(part, orient="row") for part in np.array_split(X, 2)], rechunk=False)
    return frame.cast({"column_1": pl.Int64, "column_2": pl.Boolean})


STORES = [np.asfortranarray, lambda X: pd.DataFrame(X).add_prefix("c"), mixed_pandas, chunked_polars]


@pytest.fixture
def at_any_size(monkeypatch):
    monkeypatch.setattr("linsep.estimators.in_place._LEAST_PIECE_ROWS", 1)
    for estimator in (LinearClassifier, Perceptron):
        monkeypatch.setattr(estimator, "_most_values_copied", lambda self, rows: 0)


@pytest.mark.parametrize("store", STORES)
@pytest.mark.parametrize("model", [Perceptron(max_iter=2), LogisticRegression(), LinearDiscriminant()])
def test_a_fit_needs_under_a_quarter_of_the_data_more(store, model):
    X, y = table(40_000, 150)
    stored, expected = store(X), clone(model).fit(X, y)
    clone(model).fit(stored, y)  # compiling is not counted
    tracemalloc.start()
    found = clone(model).set_params(n_jobs=2).fit(stored, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 4
    assert np.allclose(found.coef_, expected.coef_, rtol=1e-9, atol=1e-12)
    assert np.array_equal(found.predict(stored), expected.predict(X))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"shuffle": False, "rule": "batch"},
        {"rule": "batch", "penalty": "elasticnet", "keep": "average"},
        {"multiclass": "ovr", "keep": "pocket"},
        {"early_stopping": True, "class_weight": {0: 2}},
        {"penalty": "elasticnet", "alpha": 1e-3, "standardize": False},
    ],
)
def test_a_perceptron_takes_the_same_steps(options, at_any_size):
    X, y = table(1501, 80, 3)
    X[:, 3:] *= abs(X[:, 3:]) > 1.5  # so that a penalty is paid for several rows at once
    weights = np.arange(len(y)) % 3
    expected, found = (
        Perceptron(max_iter=12, **options).fit(rows, y, sample_weight=weights)
        for rows in (X, mixed_pandas(X))
    )
    assert (found.n_iter_, found.stop_reason_) == (expected.n_iter_, expected.stop_reason_)
    assert np.array_equal(found.history_["mistakes"], expected.history_["mistakes"])
    assert np.array_equal(found.coef_, expected.coef_)


def test_partial_fit_goes_on_between_storages(at_any_size):
    X, y = table(900, 5)
    expected, found = Perceptron(), Perceptron()
    for rows in (np.asfortranarray(X), X, np.asfortranarray(X)):
        expected.partial_fit(X, y, [0, 1])
        found.partial_fit(rows, y, [0, 1])
    assert np.array_equal(found.coef_, expected.coef_)


class ByFirstColumn:
    def split(self, X, y, groups):
        yield np.flatnonzero(X[:, 0] > 0), np.flatnonzero(X[:, 0] <= 0)


@pytest.mark.parametrize(
    ("model", "shape"),
    [
        (LogisticRegression(C=np.inf), (30_000, 12, 3)),
        (LogisticRegression(firth=True), (200, 4)),
        (LogisticRegression(), (60, 5000)),
        (LogisticRegression(l1_ratio=1), (300, 1000)),
        (LogisticRegressionCV(Cs=2, cv=KFold(2)), (30_000, 12)),
        (LogisticRegressionCV(Cs=2, cv=ByFirstColumn(), scoring="roc_auc"), (300, 4)),
        (LinearDiscriminant(), (60, 9000, 3)),
    ],
)
def test_every_solver_reads_in_place(model, shape, at_any_size):
    X, y = table(*shape)
    found = clone(model).fit(np.asfortranarray(X), y)
    assert np.allclose(found.coef_, clone(model).fit(X, y).coef_, atol=1e-8)


@pytest.mark.parametrize("model", [Perceptron(standardize=False), LogisticRegression(), LinearDiscriminant()])
@pytest.mark.parametrize(("frame", "name"), [(mixed_pandas, "c4"), (chunked_polars, "column_4")])
def test_a_gap_is_named(model, frame, name, at_any_size):
    X, y = table(900, 5)
    X[777, 4] = np.nan
    with pytest.raises(LinsepError, match=rf"NaN at row 777, column 4 \('{name}'\)"):
        model.fit(frame(X), y)


@pytest.mark.parametrize("store", STORES[1:3])
def test_a_summary_outlives_changes_to_the_frame(store, at_any_size):
    X, y = table(900, 5)
    frame, expected = store(X), LogisticRegression(C=np.inf).fit(X, y).summary().std_error
    model = LogisticRegression(C=np.inf).fit(frame, y)
    frame.iloc[:, 0] = 5.0
    assert np.allclose(pickle.loads(pickle.dumps(model)).summary().std_error, expected)


@pytest.mark.parametrize(
    "X",
    [
        np.ones((3, 2)),
        np.ones((3, 2), ">f8", order="F"),
        np.ones((3, 2), np.float16, order="F"),
        np.ones((3, 2), object),
        pd.DataFrame({"a": [1.0], "b": ["x"]}),
        pd.DataFrame({"a": [1.0], "b": pd.to_datetime(["2020-01-01"])}),
        pl.DataFrame({"a": [1.0], "b": ["x"]}),
        pl.DataFrame({"a": [1]}, {"a": pl.Int128}),
        pl.DataFrame({"a": [1.0, 2.0], "b": [True, None]}),
    ],
)
def test_anything_else_is_left_to_the_usual_checks(X, at_any_size):
    assert lazy_rows(X, lambda rows: 0) is None
