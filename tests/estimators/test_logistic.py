import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor
from inspect import signature

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import linear_model
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, GroupKFold, StratifiedKFold, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from linsep import LinsepError, LogisticRegression, LogisticRegressionCV
from tests.logistic_oracle import optimum, overlapping

pytestmark = pytest.mark.filterwarnings(
    "error::sklearn.exceptions.ConvergenceWarning", "error::RuntimeWarning"
)
# The first takes the compiled small solver, the second the one for blocks.
both_sizes = pytest.mark.parametrize("rows", [200, 15_000])


def rule(model):
    return np.column_stack([model.coef_, model.intercept_])


def assert_same(one, other, tolerance=1e-5):
    np.testing.assert_allclose(rule(one), rule(other), rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize(
    ("name", "C", "answer", "accuracy"),
    [
        ("timestamps", 1, [2.313625e-05, -1.05443, -39331.63], 0.8),
        ("mixed_scales", np.inf, [2.407658e08, -1.396067, 1.031101e-08, -0.09858138], 0.8),
        ("years", 1, [0.6695121, -1346.054], 0.9),
    ],
)
def test_known_answers(case, store, name, C, answer, accuracy):
    X, y = case(name)
    model = LogisticRegression(C=C).fit(store(X), y)
    np.testing.assert_allclose(rule(model)[0], answer, rtol=5e-6)
    assert model.score(X, y) == accuracy


def test_rare_positives_as_weights_and_as_repeats(case):
    table, y = case("rare_positives")
    X, counts = table[:, :1], table[:, 1].astype(int)
    weighted = LogisticRegression(C=np.inf).fit(X, y, counts)
    repeated = LogisticRegression(C=np.inf).fit(X.repeat(counts, axis=0), y.repeat(counts))
    for model in (weighted, repeated):
        assert np.exp(model.coef_[0, 0]) == pytest.approx(40.1566, abs=1e-4)
        assert model.summary().std_error[1] == pytest.approx(0.866634, abs=1e-6)


def test_quasi_separation_is_reported_and_firth_mends_it(case):
    X, y = case("quasi_separated")
    for tol in (1e-3, 1e-8, 0):
        with pytest.warns(ConvergenceWarning, match="no finite optimum"):
            assert LogisticRegression(C=np.inf, tol=tol).fit(X, y).stop_reason_ == "no_finite_optimum"
    assert LogisticRegression(firth=True).fit(X, y).coef_[0, 0] == pytest.approx(np.log(7))


def test_stopping_short_is_reported():
    with pytest.warns(ConvergenceWarning, match="raise max_iter"):
        model = LogisticRegression(max_iter=2).fit(*load_iris(return_X_y=True))
    assert (model.stop_reason_, model.n_iter_[0]) == ("max_iter", 2)


@both_sizes
@pytest.mark.parametrize("classes", [2, 3])
def test_weights_mean_repeats_and_zero_means_absent(rows, classes):
    X, y = overlapping(rows, 5, classes)
    counts = np.random.default_rng(0).integers(0, 3, rows)
    X[counts == 0] *= 1e6
    options = {"standardize": True, "tol": 1e-11}
    repeated = LogisticRegression(**options).fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert_same(LogisticRegression(**options).fit(X, y, counts), repeated)


def test_class_weights_equal_row_weights():
    X, y = overlapping(200, 4, 3)
    by_class = LogisticRegression(class_weight={0: 3, 2: 0.5}).fit(X, y)
    assert_same(by_class, LogisticRegression().fit(X, y, np.array([3, 1, 0.5])[y]), 1e-12)


@both_sizes
def test_storage_and_row_order_change_nothing(rows):
    X, y = overlapping(rows, 5, 3)
    X[abs(X) < 1] = 0
    model, order = LogisticRegression().fit(X, y), np.argsort(y)
    for same_X, same_y in [(sparse.csc_array(X), y), (np.asfortranarray(X), y), (X[order], y[order])]:
        assert_same(LogisticRegression().fit(same_X, same_y), model, 1e-4 if rows > 200 else 1e-9)


@both_sizes
@pytest.mark.parametrize("l1_ratio", [0, 1])
def test_standardize_ignores_units_and_offsets(rows, l1_ratio):
    X, y = overlapping(rows, 4)
    changed = X * [1e-9, 1, 1e7, -3] + [0, 1e6, 0, 5]
    model = LogisticRegression(C=10 / rows, l1_ratio=l1_ratio, standardize=True)
    expected = model.fit(X, y).predict_proba(X)
    np.testing.assert_allclose(model.fit(changed, y).predict_proba(changed), expected, atol=1e-5)
    plain = LogisticRegression(C=10 / rows, l1_ratio=l1_ratio)
    np.testing.assert_allclose(
        make_pipeline(StandardScaler(), plain).fit(X, y).predict_proba(X), expected, atol=1e-5
    )


@both_sizes
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("C", [1, np.inf])
def test_constant_and_duplicated_columns_are_harmless(rows, store, C):
    X, y = overlapping(rows, 3, 3)
    padded = np.column_stack([X, X[:, 0], np.full(rows, 0.1), np.zeros(rows)])
    model = LogisticRegression(C=C).fit(store(padded), y)
    assert not model.coef_[:, -2:].any()
    # Two copies that share a weight are penalised as one column √2 times as large.
    single = X * [2**0.5, 1, 1]
    expected = LogisticRegression(C=C).fit(single, y).predict_proba(single)
    np.testing.assert_allclose(model.predict_proba(padded), expected, atol=1e-4)


@both_sizes
def test_float32_with_an_offset_gives_the_optimum_of_those_values(rows):
    X, y = overlapping(rows, 5)
    X = (X + 1000).astype(np.float32)
    np.testing.assert_allclose(LogisticRegression().fit(X, y).coef_, optimum(X, y)[0], rtol=1e-4)


@pytest.mark.parametrize("multiclass", ["joint", "ovr"])
def test_probabilities_at_extreme_scores(multiclass):
    model = LogisticRegression(multiclass=multiclass).fit([[0], [1], [2]], [0, 1, 2])
    model.coef_, model.intercept_ = np.array([[-900.0], [-800], [-850]]), np.zeros(3)
    np.testing.assert_allclose(model.predict_proba([[1]]), [[0, 1, 0]], atol=1e-20)
    binary = LogisticRegression().fit([[0], [1]], [0, 1])
    binary.coef_, binary.intercept_ = np.array([[50.0]]), np.zeros(1)
    assert binary.predict_log_proba([[1]])[0, 0] == pytest.approx(-50)


@both_sizes
def test_one_against_the_rest_is_a_binary_fit_for_each_class(rows):
    X, y = overlapping(rows, 4, 3)
    binary = [rule(LogisticRegression().fit(X, y == k)) for k in range(3)]
    np.testing.assert_allclose(rule(LogisticRegression(multiclass="ovr").fit(X, y)), np.vstack(binary))


def test_nan_in_a_frame_names_its_column():
    X, y = overlapping(50, 2)
    X[3, 1] = np.nan
    for model in (LogisticRegression(), LogisticRegressionCV()):
        with pytest.raises(LinsepError, match=r"NaN at row 3, column 1 \('b'\)"):
            model.fit(pd.DataFrame(X, columns=["a", "b"]), y)


@both_sizes
def test_a_warm_start_saves_steps_and_a_bad_one_does_no_harm(rows):
    X, y = overlapping(rows, 4, 3)
    cold = LogisticRegression().fit(X, y)
    warm = LogisticRegression(warm_start=True).fit(X, y).fit(X, y)
    assert warm.n_iter_ < cold.n_iter_
    warm.coef_ *= -1e4
    assert_same(warm.fit(X, y), cold, 1e-4)
    with pytest.raises(LinsepError, match="turn warm_start off"):
        warm.fit(X[:, :2], y)


def test_every_parameter_of_scikit_learn_is_taken():
    for ours in (LogisticRegression, LogisticRegressionCV):
        assert set(signature(getattr(linear_model, ours.__name__)).parameters) <= set(ours().get_params())


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::UserWarning")
@pytest.mark.parametrize(
    "options",
    [
        {"solver": "newton-cholesky", "class_weight": "balanced", "C": 0.3},
        {"solver": "saga", "penalty": "l1", "C": 0.05},
        {"solver": "saga", "l1_ratio": 0.4, "C": 0.05},
        {"solver": "newton-cg", "penalty": None, "intercept_scaling": 5},
        {"solver": "liblinear", "fit_intercept": False, "dual": True},
    ],
)
def test_the_same_arguments_give_scikit_learns_model(options):
    X, y = overlapping(150, 6, 2 if "dual" in options else 3)
    theirs = linear_model.LogisticRegression(**options, tol=1e-10, max_iter=100_000, random_state=0).fit(X, y)
    ours = LogisticRegression(**options).fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-5)
    assert np.array_equal(ours.coef_ == 0, theirs.coef_ == 0)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (LogisticRegression(solver="liblinear"), "penalises the intercept.*solver='auto'"),
        (LogisticRegression(solver="sgd"), "solver must be one of"),
        (LogisticRegression(C=0), "C must be"),
        (LogisticRegression(l1_ratio=2), "l1_ratio must be"),
        (LogisticRegression(firth=True), "two classes"),
        (LogisticRegression(solver="gd", eta0=1e4), "lower eta0"),
        (LogisticRegressionCV(refit=False), "coefs_paths_"),
        (LogisticRegressionCV(Cs=[1, -1]), "C must be"),
        (LogisticRegressionCV(cv=1), "cv must be"),
    ],
)
def test_refusals_name_the_remedy(model, message):
    with pytest.raises(LinsepError, match=message):
        model.fit(*load_iris(return_X_y=True))


def test_gradient_descent_takes_the_textbook_steps():
    X, y = overlapping(40, 3)
    Z, w, losses = np.column_stack([X, np.ones(40)]), np.zeros(4), []
    for _ in range(7):
        w -= 0.2 * (Z.T @ (1 / (1 + np.exp(-Z @ w)) - y) + [*w[:3] / 2, 0]) / 40
        losses.append((np.logaddexp(0, (1 - 2 * y) * (Z @ w)).sum() + w[:3] @ w[:3] / 4) / 40)
    with pytest.warns(ConvergenceWarning):
        model = LogisticRegression(C=2, solver="gd", eta0=0.2, max_iter=7).fit(X, y)
    np.testing.assert_allclose(rule(model)[0], w)
    np.testing.assert_allclose(model.history_["loss"][:, 0], losses)
    assert model.history_["accuracy"][-1, 0] == pytest.approx(model.score(X, y))


@pytest.mark.parametrize("solver", ["gd", "adam"])
@pytest.mark.parametrize("l1_ratio", [0, 0.7])
def test_descent_reaches_the_same_optimum(solver, l1_ratio):
    X, y = overlapping(100, 4, 3)
    options = {"C": 0.05, "l1_ratio": l1_ratio, "standardize": True, "multiclass": "ovr"}
    model = LogisticRegression(solver=solver, eta0=1 if solver == "gd" else 0.03, tol=1e-7, **options).fit(
        X, y
    )
    assert_same(model, LogisticRegression(**options).fit(X, y), 1e-4)
    assert model.history_["loss"].shape == (model.n_iter_[0], 3)


def test_adam_on_iris_explains_the_notebooks_two_scores():
    X, y = load_iris(return_X_y=True)
    X, X_test, y, y_test = train_test_split(
        MinMaxScaler().fit_transform(X), y, test_size=0.2, random_state=2024
    )
    with pytest.warns(ConvergenceWarning):
        model = LogisticRegression(C=np.inf, multiclass="ovr", solver="adam", eta0=0.5, max_iter=200).fit(
            X, y
        )
    assert ((model.decision_function(X_test) > 0) == np.eye(3)[y_test]).all(axis=1).sum() == 22
    assert (model.predict(X_test) == y_test).sum() in (28, 29)
    assert model.history_["accuracy"].shape == (200, 3)


def _coefficients(seed=0):
    return LogisticRegression().fit(*overlapping(30_000, 20, seed=seed)).coef_


@pytest.mark.filterwarnings("ignore:.*fork.*")
def test_threads_and_forks():
    expected = _coefficients()
    with ThreadPoolExecutor(3) as pool:
        assert all(np.array_equal(found, expected) for found in pool.map(_coefficients, [0] * 3))
    child = multiprocessing.get_context("fork").Process(
        target=lambda: np.testing.assert_array_equal(_coefficients(), expected), daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_grid_search_and_a_pickle_without_the_rows():
    X, y = overlapping(2000, 4)
    pipeline = make_pipeline(StandardScaler(), LogisticRegression())
    best = GridSearchCV(pipeline, {"logisticregression__C": [1e-7, np.inf]}, cv=2).fit(X, y).best_estimator_
    saved = pickle.dumps(best)
    assert np.isinf(best[-1].C) and len(saved) < X.nbytes / 4
    assert np.array_equal(pickle.loads(saved).predict_proba(X), best.predict_proba(X))


@pytest.mark.parametrize("scoring", ["neg_log_loss", "accuracy", "balanced_accuracy", "roc_auc_ovr"])
def test_cross_validation_agrees_with_a_grid_search(scoring):
    X, y = overlapping(90, 10, 3)
    Cs, folds = [10.0, 1e-3, 0.1], StratifiedKFold(3)
    grid = GridSearchCV(LogisticRegression(), {"C": Cs}, cv=folds, scoring=scoring).fit(X, y)
    model = LogisticRegressionCV(Cs=Cs, cv=folds, scoring=scoring).fit(X, y)
    np.testing.assert_allclose(model.scores_.mean(axis=0)[0], grid.cv_results_["mean_test_score"], rtol=1e-5)
    assert_same(model, grid.best_estimator_)


def test_cross_validation_over_l1_ratios_and_groups():
    X, y = overlapping(120, 5)
    model = LogisticRegressionCV(Cs=4, l1_ratios=[0, 1], cv=GroupKFold(3)).fit(
        X, y, groups=np.arange(120) % 6
    )
    assert model.coefs_paths_.shape == (3, 2, 4, 1, 6)
    assert_same(model, LogisticRegression(C=model.C_, l1_ratio=model.l1_ratio_).fit(X, y))


def test_a_class_of_one_row_stays_in_every_fold():
    X, y = overlapping(60, 2)
    X[0], y[0] = 50, 2
    model = LogisticRegressionCV().fit(X, y)
    assert np.isfinite(model.scores_).all() and model.predict(X[:1]) == 2


def test_a_rule_set_by_hand_predicts():
    model = LogisticRegression()
    model.coef_, model.intercept_, model.classes_ = np.array([[1.0, -1.0]]), np.zeros(1), np.array(["a", "b"])
    assert model.predict(np.array([[0.0, 1.0], [1.0, 0.0]])).tolist() == ["a", "b"]


def test_rounding_is_not_blamed_on_max_iter():
    rng = np.random.default_rng(0)
    seconds = np.round(150 * rng.normal(size=300))
    y = (seconds / 150) ** 2 + rng.logistic(size=300) > 1
    with pytest.warns(ConvergenceWarning, match="Rounding"):
        LogisticRegression(C=np.inf).fit((1.7e9 + seconds[:, None]) ** [1, 2], y)


def test_scores_of_one_class_do_not_choose_c():
    assert LogisticRegressionCV(Cs=[1e-4, 2, 1e4], cv=3).fit([[0], [1], [2], [3]], [0, 0, 0, 1]).C_ == 2
