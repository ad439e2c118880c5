"""The estimators on Dask arrays and frames."""

import pickle

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from linsep import LinearDiscriminant, LogisticRegression, LogisticRegressionCV, Perceptron
from linsep.base.errors import LinsepError
from linsep.cluster.store import ClusterStore
from tests.logistic_oracle import objective, optimum
from tests.streams import classified


def by_class(X, y):
    """Dask arrays in which each partition holds a single class."""
    order, chunks = np.argsort(y, kind="stable"), tuple(np.bincount(y))
    return da.from_array(X[order], (chunks, -1)), da.from_array(y[order], (chunks,))


@pytest.fixture(params=["workers", "no client"])
def anywhere(request):
    if request.param == "workers":
        request.getfixturevalue("client")


@pytest.mark.parametrize("classes", [2, 4])
def test_logistic_reaches_the_optimum(classes, anywhere):
    X, y = classified(4000, 6, classes)
    model = LogisticRegression().fit(*by_class(X, y))
    best = objective(X, y, *optimum(X, y))
    assert objective(X, y, model.coef_, model.intercept_) <= best * (1 + 1e-6)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_start_from_one_odd_partition_does_no_harm(classes, client):
    X, y = classified(6000, 3, classes, noise=4)
    y[:1000], X[:1000, 0] = np.arange(1000) % classes, np.arange(1000) % classes * 50
    model = LogisticRegression().fit(da.from_array(X, (1000, -1)), y)
    assert objective(X, y, model.coef_, model.intercept_) <= objective(X, y, *optimum(X, y)) * (1 + 1e-6)


@pytest.mark.filterwarnings("ignore:Sending large graph")
def test_rounds_are_few_and_no_row_travels(client, monkeypatch):
    X, y = classified(200_000, 10)
    arrays = da.from_array(X, (10_000, -1)).persist(), da.from_array(y, 10_000).persist()
    rounds, fold, run = [], ClusterStore.fold, ClusterStore.run
    monkeypatch.setattr(ClusterStore, "fold", lambda *given: rounds.append(fold(*given)) or rounds[-1])
    monkeypatch.setattr(
        ClusterStore, "run", lambda *given: rounds.append(list(run(*given))) or iter(rounds[-1])
    )
    model = LogisticRegression().fit(*arrays)
    np.testing.assert_allclose(model.coef_, LogisticRegression().fit(X, y).coef_, rtol=1e-3, atol=1e-6)
    assert len(rounds) <= 8 and len(pickle.dumps(rounds)) < X.nbytes / 100


@pytest.mark.parametrize(
    ("classes", "options"), [(2, {}), (4, {}), (3, {"multiclass": "ovr"}), (3, {"early_stopping": True})]
)
def test_a_perceptron_is_as_accurate_with_one_class_in_each_partition(classes, options, anywhere):
    X, y = classified(40_000, 8, classes)
    whole, parted = Perceptron(**options).fit(X, y), Perceptron(**options).fit(*by_class(X, y))
    assert parted.score(X, y) >= whole.score(X, y) - 0.005
    assert parted.stop_reason_ == whole.stop_reason_ and parted.n_iter_ < 30
    assert {len(values) for values in parted.history_.values()} == {parted.n_iter_}


def test_a_mixed_perceptron_separates_what_is_separable(client):
    X, y = classified(3000, 3, noise=0)
    margin = LogisticRegression().fit(X, y).decision_function(X)
    X, y = X[abs(margin) > 2], y[abs(margin) > 2]
    model = Perceptron().fit(*by_class(X, y))
    assert (model.stop_reason_, model.score(X, y), model.history_["mistakes"][-1]) == ("converged", 1.0, 0)


@pytest.mark.parametrize("estimator", [LogisticRegression, LinearDiscriminant])
def test_frames_with_named_classes_and_weights(estimator, anywhere):
    X, y = classified(900, 3, 3)
    frame = pd.DataFrame(X, columns=list("abc")).assign(
        label=np.array(["p", "q", "r"])[y], weight=y + X[:, 0] // 3
    )
    frame = frame[(frame.index < 300) | (frame.index >= 450)]
    lazy = dd.from_pandas(frame.reindex(range(900)), npartitions=6).dropna()  # one partition is empty
    whole = estimator(class_weight="balanced").fit(frame[list("abc")], frame.label, frame.weight)
    model = estimator(class_weight="balanced").fit(lazy[list("abc")], lazy.label, lazy.weight)
    np.testing.assert_allclose(model.coef_, whole.coef_, rtol=1e-3, atol=1e-6)
    assert model.classes_.tolist() == ["p", "q", "r"] and model.feature_names_in_.tolist() == list("abc")
    assert model.score(lazy[list("abc")], lazy.label) == model.score(frame[list("abc")], frame.label)
    for method in (model.predict, model.predict_proba, model.decision_function):
        result = method(lazy[list("abc")])
        assert isinstance(result, da.Array)
        assert result.compute().ravel().tolist() == pytest.approx(method(frame[list("abc")]).ravel().tolist())


def test_labels_in_memory_or_in_other_chunks_and_sparse_partitions():
    X, y = classified(1000, 4)
    expected = LogisticRegression().fit(X, y).coef_
    dense = da.from_array(X, (300, 2))
    for data in (
        (dense, y),
        (dense, da.from_array(y, 170)),
        (dense.rechunk({1: -1}).map_blocks(sparse.csr_array), y),
    ):
        np.testing.assert_allclose(LogisticRegression().fit(*data).coef_, expected, rtol=1e-3)


def test_cross_validation_scores_as_in_memory(anywhere):
    X, y = classified(3000, 5, 3)
    options = {"Cs": [1.0, 1e-7, 1e-4], "cv": 3, "scoring": "balanced_accuracy"}
    whole, parted = (
        LogisticRegressionCV(**options).fit(X, y),
        LogisticRegressionCV(**options).fit(*by_class(X, y)),
    )
    assert parted.C_ == whole.C_ == 1.0
    np.testing.assert_allclose(parted.scores_.mean(axis=0), whole.scores_.mean(axis=0), atol=0.01)
    np.testing.assert_allclose(parted.coef_, whole.coef_, rtol=1e-2, atol=1e-5)


def test_faults_name_their_partition(anywhere):
    X, y = classified(600, 3)
    frames = [pd.DataFrame(X[:300], columns=list("abc")), pd.DataFrame(X[300:], columns=list("abd"))]
    lazy = dd.from_map(lambda place: frames[place], [0, 1], meta=frames[0], enforce_metadata=False)
    with pytest.raises(LinsepError, match=r"Partition 1.*its columns are 'a', 'b', 'd'"):
        LogisticRegression().fit(lazy, y)
    with pytest.raises(LinsepError, match="600 rows, but 599"):
        LogisticRegression().fit(da.from_array(X, 200), y[1:])
    with pytest.raises(LinsepError, match="only one class"):
        Perceptron().fit(da.from_array(X, 200), 0 * y)
    X[450, 2] = np.nan
    for estimator in (Perceptron(), LogisticRegression()):
        with pytest.raises(LinsepError, match=r"Partition 2.*NaN at row 50, column 2"):
            estimator.fit(da.from_array(X, 200), y)
