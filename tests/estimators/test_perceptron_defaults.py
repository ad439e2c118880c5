"""What the defaults promise, and properties that hold for any input."""

import multiprocessing
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_iris, load_wine
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from linsep import LinsepError, Perceptron
from linsep.learn.perceptron.settings import KEEPS

REPEATS_DIFFER = "A row of weight 2 makes one double step; two copies are each judged, and may make only one."


def weights(model):
    return np.c_[model.coef_, model.intercept_]


def noisy(seed=0, rows=300, columns=10, classes=3, density=1.0, noise=1.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns)) * (rng.uniform(size=(rows, columns)) < density)
    return X, (X @ rng.normal(size=(columns, classes)) + noise * rng.normal(size=(rows, classes))).argmax(
        axis=1
    )


@parametrize_with_checks(
    [Perceptron()],
    expected_failed_checks=lambda _: {
        f"check_sample_weight_equivalence_on_{storage}_data": REPEATS_DIFFER
        for storage in ("dense", "sparse")
    },
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("name", "accuracy", "reason"),
    [
        ("nand", 1.0, "converged"),
        ("eight_points", 1.0, "converged"),
        ("three_intervals", 1.0, "converged"),
        ("xor", 0.75, "plateau"),
        ("one_wrong_label", 20 / 21, "plateau"),
    ],
)
def test_known_answers_at_every_seed(case, name, accuracy, reason):
    X, y = case(name)
    models = [Perceptron(random_state=seed).fit(X, y) for seed in range(50)]
    assert {(model.score(X, y), model.stop_reason_) for model in models} == {(accuracy, reason)}


@pytest.mark.parametrize("columns", [1, 2, 5, 30])
def test_the_plateau_stop_spares_a_reasonable_margin(columns):
    for seed in range(15):
        rng = np.random.default_rng(seed)
        X, normal = rng.normal(size=(150, columns)), rng.normal(size=columns)
        distance = X @ normal / np.linalg.norm(normal) - 0.4
        X, y = X[abs(distance) > 0.04], distance[abs(distance) > 0.04] > 0
        assert Perceptron(random_state=seed).fit(X * 100 + 7, y).stop_reason_ == "converged"


def test_a_large_noisy_fit_ends_early_with_a_good_line():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60_000, 10))
    y = X[:, 0] + X[:, 1] + rng.logistic(size=len(X)) > 0
    model = Perceptron().fit(X, y)
    assert model.stop_reason_ == "plateau"
    assert model.n_iter_ <= 8
    assert model.score(X, y) > np.mean((X[:, 0] + X[:, 1] > 0) == y) - 0.005


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("multiclass", ["joint", "ovr"])
def test_the_learning_rate_only_rescales(seed, multiclass):
    X, y = noisy(seed, 40, 3, 2 + seed % 2)
    X, probes = X.round(), np.random.default_rng(0).integers(-3, 4, (500, 3))
    for more in ({}, {"standardize": False, "keep": "last"}):
        unit, tenth = (Perceptron(eta0=eta, multiclass=multiclass, **more).fit(X, y) for eta in (1, 0.1))
        assert_allclose(weights(tenth), 0.1 * weights(unit), rtol=1e-12)
        assert_array_equal(tenth.history_["mistakes"], unit.history_["mistakes"])
        assert_array_equal(tenth.predict(probes), unit.predict(probes))


@pytest.mark.parametrize("settings", [{}, {"standardize": False}, {"early_stopping": True}])
def test_rows_of_weight_zero_act_as_absent(settings):
    X, y = noisy()
    kept = np.random.default_rng(0).uniform(size=len(y)) < 0.7
    X[~kept], y[~kept] = 1e6, 7
    weighted = Perceptron(**settings).fit(X, y, sample_weight=kept)
    assert_allclose(weights(weighted), weights(Perceptron(**settings).fit(X[kept], y[kept])), atol=1e-9)


def test_class_weights_equal_row_weights():
    X, y = noisy()
    by_class = Perceptron(class_weight={0: 3, 2: 0.5}).fit(X, y)
    assert_array_equal(
        weights(by_class), weights(Perceptron().fit(X, y, sample_weight=np.array([3, 1, 0.5])[y]))
    )


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    "settings",
    [
        *({"keep": keep} for keep in KEEPS),
        {"multiclass": "ovr"},
        {"rule": "batch", "init": "ones"},
        {"fit_intercept": False},
        {"penalty": "elasticnet", "alpha": 0.01},
        {"early_stopping": True},
    ],
)
def test_dense_and_csr_agree(classes, settings):
    X, y = noisy(1, classes=classes, density=0.3)
    X[:, 0] += 1.7e6
    dense, csr = (Perceptron(max_iter=20, **settings).fit(design, y) for design in (X, sparse.csr_array(X)))
    assert_allclose(csr.decision_function(X), dense.decision_function(X), atol=1e-5)
    assert_array_equal(csr.history_["mistakes"], dense.history_["mistakes"])


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
def test_any_number_of_threads_gives_the_same_model(storage):
    X, y = noisy(0, 6000, 40, 5, noise=0.2)
    one, *others = (Perceptron(multiclass="ovr", n_jobs=n).fit(storage(X), y) for n in (1, 2, 3, 8))
    for other in others:
        assert_array_equal(weights(other), weights(one))
        for name in one.history_:
            assert_allclose(other.history_[name], one.history_[name], rtol=1e-12)


def test_so_does_a_partial_fit_after_some_outputs_have_stopped():
    X, y = noisy(0, 6000, 40, 4, noise=0.2)
    X[:, :2] += 100 * (y[:, None] == [0, 1])
    one, two = (Perceptron(multiclass="ovr", n_jobs=n).fit(X, y).partial_fit(X, y[::-1]) for n in (1, 2))
    assert_array_equal(weights(two), weights(one))


@pytest.mark.parametrize("rows", [50, 20_000])
@pytest.mark.parametrize("standardize", [True, False])
def test_a_refused_batch_leaves_the_training_as_it_was(rows, standardize):
    X, y = noisy(0, rows, 40, 3)
    spoiled = 2 * X
    spoiled[rows // 2, 5] = np.nan
    found, expected = (Perceptron(standardize=standardize).partial_fit(X, y, [0, 1, 2]) for _ in range(2))
    with pytest.raises(ValueError, match=f"NaN at row {rows // 2}, column 5"):
        found.partial_fit(spoiled, y)
    assert_array_equal(weights(found.partial_fit(X, y)), weights(expected.partial_fit(X, y)))


def test_one_vs_rest_equals_separate_fits():
    X, y = load_iris(return_X_y=True)
    apart = [Perceptron().fit(X, y == label) for label in range(3)]
    together = Perceptron(multiclass="ovr").fit(X, y)
    assert_allclose(weights(together), np.vstack([weights(model) for model in apart]))
    assert together.n_iter_ == max(model.n_iter_ for model in apart)


@pytest.mark.parametrize("keep", KEEPS)
@pytest.mark.parametrize("multiclass", ["joint", "ovr"])
@pytest.mark.parametrize("noise", [0.0, 1.0])
def test_partial_fits_equal_epochs(keep, multiclass, noise):
    X, y = noisy(rows=300 if noise else 12, noise=noise)
    stepped = Perceptron(keep=keep, multiclass=multiclass, tol=None)
    for _ in range(9):
        stepped = pickle.loads(pickle.dumps(stepped.partial_fit(X, y, classes=[0, 1, 2])))
    whole = Perceptron(keep=keep, multiclass=multiclass, tol=None, max_iter=9).fit(X, y)
    assert_allclose(weights(stepped), weights(whole))
    assert_array_equal(stepped.history_["mistakes"][: whole.n_iter_], whole.history_["mistakes"])


@pytest.mark.parametrize("batch", [1, 50])
def test_a_stream_of_small_batches_learns_a_good_line(batch):
    X, y = noisy(rows=1500, columns=4, noise=0.5)
    X = X * [1e-3, 1, 1e3, 1] + 50
    model = Perceptron()
    for first in range(0, len(X), batch):
        storage = sparse.csr_array if first % 200 == 100 else np.asarray
        model.partial_fit(storage(X[first : first + batch]), y[first : first + batch], classes=[0, 1, 2])
    assert model.score(X, y) > Perceptron().fit(X, y).score(X, y) - 0.03


def test_warm_start_goes_on_from_the_last_weights():
    X, y = noisy()
    plain = {"keep": "last", "shuffle": False, "tol": None}
    twice = Perceptron(warm_start=True, max_iter=3, **plain).fit(X, y).fit(X, y)
    assert_allclose(weights(twice), weights(Perceptron(max_iter=6, **plain).fit(X, y)), atol=1e-7)


@pytest.mark.parametrize("seed", range(12))
def test_units_and_offsets_change_no_prediction(seed):
    X, y = noisy(seed, 60, 3, 2 + seed % 3)
    X = X.round() if seed % 2 else X  # whole numbers make ties
    moved = X * [5e-170, 1e9, 0.3048] + [0, -4e10, 1000]
    assert_array_equal(Perceptron().fit(moved, y).predict(moved), Perceptron().fit(X, y).predict(X))


def test_sorted_rows_and_constant_or_duplicated_columns_do_no_harm():
    X, y = load_wine(return_X_y=True)
    X = np.c_[X, X[:, 0], np.full(len(X), 0.1)]
    model = Perceptron().fit(X, y)
    assert model.score(X, y) == 1
    assert not model.coef_[:, -1].any()


def test_rare_sparse_columns_do_not_drown_the_rest():
    rng = np.random.default_rng(0)
    signal = rng.integers(0, 2, (6000, 9))
    rare = sparse.random_array((6000, 20_000), density=3e-4, rng=rng, data_sampler=lambda size: np.ones(size))
    X, y = sparse.hstack([signal, rare], format="csr"), signal.sum(axis=1) > 4
    assert Perceptron().fit(X[:5000], y[:5000]).score(X[5000:], y[5000:]) > 0.97


def test_early_stopping_watches_held_out_rows():
    X, y = noisy(rows=2000)
    model = Perceptron(early_stopping=True, validation_fraction=0.5).fit(X, y)
    assert model.stop_reason_ == "early_stopping"
    assert_allclose(model.history_["mistakes"], 1000 * (1 - model.history_["accuracy"]), atol=3)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_fit_makes_no_copy(dtype):
    X, y = noisy(rows=20_000, columns=200, classes=2)
    X = X.astype(dtype)
    Perceptron().fit(X[:50], y[:50])
    tracemalloc.start()
    Perceptron().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 4


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array, pd.DataFrame])
@pytest.mark.parametrize(
    "settings", [{}, {"standardize": False}, {"standardize": False, "multiclass": "ovr"}]
)
def test_a_cell_that_is_not_finite_is_named(bad, storage, settings):
    X, y = noisy()
    fitted = Perceptron(**settings).fit(storage(X), y)
    X[17, 2] = bad
    with pytest.raises(LinsepError, match="row 17, column 2"):
        Perceptron(**settings).fit(storage(X), y)
    with pytest.raises(LinsepError, match="row 17, column 2"):
        fitted.predict(storage(X))


@pytest.mark.parametrize(
    ("y", "settings", "message"),
    [
        ([1, 1, 1], {}, "only one class"),
        ([0.5, 1, 2], {}, "continuous"),
        (["a", None, "b"], {}, "row 1 holds None"),
        ([0, 1], {}, "3 rows and 2 labels"),
        ([0, 1, 1], {"rule": "delta"}, "rule must be one of"),
        ([0, 1, 1], {"eta0": 0}, "eta0 must be"),
        ([0, 1, 1], {"class_weight": {"1": 2}}, "class_weight names '1'"),
        ([[0, 1], [1, 0], [1, 0]], {}, "only -1 and"),
    ],
)
def test_mistakes_get_a_sentence(y, settings, message):
    with pytest.raises(LinsepError, match=message):
        Perceptron(**settings).fit([[0], [1], [2]], y)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_frames_and_text_labels(frame):
    X, y = noisy(columns=3)
    table, names = frame(dict(zip("abc", X.T, strict=True))), np.array(["ash", "birch", "cedar"])
    model = Perceptron().fit(table, frame({"tree": names[y].tolist()})["tree"])
    assert model.feature_names_in_.tolist() == ["a", "b", "c"]
    assert_array_equal(model.predict(table), names[Perceptron().fit(X, y).predict(X)])


def test_grid_search_over_a_pipeline():
    X, y = load_wine(return_X_y=True)
    search = GridSearchCV(make_pipeline(StandardScaler(), Perceptron()), {"perceptron__theta": [0, 50]})
    alone = [cross_val_score(Perceptron(theta=theta), X, y).mean() for theta in (0, 50)]
    assert search.fit(X, y).cv_results_["mean_test_score"].tolist() == pytest.approx(alone)
    assert 0.9 < alone[0] < alone[1]


def threaded_fit(_=None):
    return weights(Perceptron(multiclass="ovr").fit(*noisy(0, 6000, 40, 5)))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_threads_and_forked_children():
    expected = threaded_fit()
    with ThreadPoolExecutor(3) as threads:
        results = list(threads.map(threaded_fit, range(3)))
    if "fork" in multiprocessing.get_all_start_methods():
        with multiprocessing.get_context("fork").Pool(1) as children:
            results.append(children.apply_async(threaded_fit).get(timeout=60))
    for result in results:
        assert_array_equal(result, expected)


def test_csr_entries_may_be_out_of_order_or_repeated():
    X, y = noisy(columns=4)
    expected = Perceptron().fit(X, y).decision_function(X)
    for values, columns in ((X[:, ::-1], [3, 2, 1, 0]), (np.c_[X, X] / 2, [0, 1, 2, 3] * 2)):
        starts = np.arange(len(X) + 1) * len(columns)
        stored = sparse.csr_array((values.ravel(), np.tile(columns, len(X)), starts), X.shape)
        assert_allclose(Perceptron().fit(stored, y).decision_function(X), expected, atol=1e-6)
        assert stored.nnz == values.size
