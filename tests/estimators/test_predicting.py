"""The short cuts in predicting and scoring, against SciPy and scikit-learn. The data is synthetic."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse, special
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score

from linsep import LogisticRegression
from linsep.learn.decision import Decision
from tests.logistic_oracle import overlapping


@pytest.mark.parametrize("size", [1, 30, 75, 170, 600, 1e5])
@pytest.mark.parametrize(("link", "outputs"), [("joint", 1), ("joint", 4), ("ovr", 4)])
def test_probabilities_keep_their_digits_at_any_score(link, outputs, size):
    scores = size * np.random.default_rng(0).normal(size=(5000, outputs))
    logits = np.hstack([0 * scores, scores]) if outputs == 1 else scores
    logs = special.log_softmax(special.log_expit(logits) if link == "ovr" else logits, axis=1)
    model = LogisticRegression(multiclass=link)
    model.coef_, model.intercept_, model.n_features_in_ = np.eye(outputs), np.zeros(outputs), outputs
    for found in (Decision(link).probabilities(scores), model.predict_proba(scores)):
        np.testing.assert_allclose(found, np.exp(logs), 1e-10, 1e-290)
    np.testing.assert_allclose(Decision(link).log_probabilities(scores), logs, 1e-10, 1e-15)


@pytest.mark.parametrize("rows", [7, 20_001, 100_003])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "store",
    [
        np.asarray,
        np.float32,
        sparse.csr_array,
        lambda X: sparse.csr_matrix(np.float32(X)),
        lambda X: np.float32(X.T.copy()).T,
    ],
)
def test_scores_are_float64_products_at_any_size_and_storage(store, classes, rows):
    model = LogisticRegression().fit(*overlapping(200, 11, classes))
    rng = np.random.default_rng(0)
    X = np.float64(np.float32(rng.normal(size=(rows, 11)) * (rng.random((rows, 11)) < 0.8)))
    expected = (X @ model.coef_.T + model.intercept_).squeeze()
    np.testing.assert_allclose(model.decision_function(store(X)), expected, rtol=0, atol=1e-11)
    logits = np.column_stack([0 * expected, expected]) if classes == 2 else expected
    np.testing.assert_allclose(model.predict_proba(store(X)), special.softmax(logits, axis=1), 1e-10)
    for value, name in ((np.nan, "NaN"), (-np.inf, "infinity")):
        X[rows - 2, 10] = value
        for method in (model.predict, model.predict_proba):
            with pytest.raises(ValueError, match=f"{name} at row {rows - 2}, column 10"):
                method(store(X))


@pytest.mark.parametrize("copies", [1, 500])
@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frame_must_have_the_fitted_columns(frame, copies):
    columns = {"a": [1, 2, 3, 4] * copies, "b": [0.5, 0.1, 0.9, 0.2] * copies}
    model = LogisticRegression().fit(frame(columns), [0, 0, 1, 1] * copies)
    expected = np.array(list(columns.values())).T @ model.coef_[0] + model.intercept_
    assert model.decision_function(frame(columns)) == pytest.approx(expected)
    with pytest.raises(ValueError, match="feature names"):
        model.predict(frame(dict(reversed(columns.items()))))
    with pytest.raises(ValueError, match="could not convert"):
        model.predict(frame({"a": ["x"], "b": [1.0]}))
    with pytest.warns(UserWarning, match="feature names"):
        model.predict([[1, 2]])


@pytest.mark.parametrize("names", [[3, 5, 9], ["b", "a", "c"], [1.0, 2.0, 0.0]])
def test_score_is_the_accuracy_whichever_classes_are_present(names):
    X, codes = overlapping(300, 4, 3)
    y = np.array(names)[codes]
    model = LogisticRegression().fit(X[codes < 2], y[codes < 2])
    for rows in (codes == 1, codes < 2, codes < 3):
        assert model.score(X[rows], y[rows]) == accuracy_score(y[rows], model.predict(X[rows]))


def test_score_refuses_what_cannot_be_compared():
    X, y = overlapping(50, 2, 2)
    with pytest.raises(NotFittedError):
        LogisticRegression().score(X, y)
    model = LogisticRegression().fit(X, y)
    for labels, message in (
        (y.astype(str), "(?i)mix"),
        ([], "inconsistent|empty input"),
        (y + 0.5, "continuous"),
    ):
        with pytest.raises(ValueError, match=message):
            model.score(X, labels)


def test_score_follows_a_subclass_that_predicts_its_own_way():
    class Contrary(LogisticRegression):
        def predict(self, X):
            return 1 - super().predict(X)

    X, y = overlapping(50, 2, 2)
    assert Contrary().fit(X, y).score(X, y) == pytest.approx(1 - LogisticRegression().fit(X, y).score(X, y))


@pytest.mark.parametrize("method", ["predict", "predict_proba"])
def test_too_few_weights_are_not_spread_over_the_columns(method):
    X, y = overlapping(20_000, 11)
    model = LogisticRegression().fit(X, y)
    model.coef_ = model.coef_[:, :1]
    with pytest.raises(ValueError, match="size 1"):
        getattr(model, method)(X)
