"""The rules against known answers, the plain-Python oracle and scikit-learn."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn.linear_model import Perceptron as TheirPerceptron

from examples.plain_perceptron import train as plain_train
from linsep import Perceptron
from linsep.learn.perceptron.settings import RULES, TEXTBOOK


def textbook(**settings):
    return Perceptron(**{**TEXTBOOK, **settings})


def weights(model):
    return np.c_[model.coef_, model.intercept_]


def integer_data(seed, classes=2, rows=40, columns=4):
    rng = np.random.default_rng(seed)
    return rng.integers(-4, 5, (rows, columns)).astype(float), rng.permutation(rows) % classes


@pytest.mark.parametrize(
    ("name", "settings", "expected", "epochs"),
    [
        ("and", {"theta": 0.2}, [2, 3, -4], 10),
        ("and", {"theta": 2}, [6, 7, -10], 23),
        ("eight_points", {}, [3, -16], 18),
        ("batch_rule", {"rule": "batch", "init": "ones", "eta0": 1 / 128}, [-0.25, -0.328125, 0.375], 36),
    ],
)
@pytest.mark.parametrize("storage", [np.asarray, csr_array, np.float32])
def test_known_answers(case, storage, name, settings, expected, epochs):
    X, y = case(name)
    model = textbook(**settings).fit(storage(X), y)
    assert weights(model).tolist() == [expected]
    assert (model.n_iter_, model.stop_reason_) == (epochs, "converged")


def test_bipolar_and(case):
    X, y = case("and")
    model = textbook(theta=0.2).fit(2 * X - 1, y)
    assert (weights(model).tolist(), model.n_iter_) == ([[1, 1, -1]], 2)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(("init", "eta"), [("zeros", "1"), ("ones", "0.25"), ("ones", "0.1")])
@pytest.mark.parametrize("seed", range(4))
def test_rules_take_the_steps_of_exact_arithmetic(rule, init, eta, seed):
    X, y = integer_data(seed)
    theta = Fraction("0.3" if rule == "margin" and seed % 2 else "0")
    rows = X.astype(int).tolist()
    oracle = plain_train(rows, y.tolist(), rule, theta, Fraction(eta), int(init == "ones"), max_epochs=12)
    model = textbook(rule=rule, theta=float(theta), eta0=float(eta), init=init, max_iter=12).fit(X, y)
    steps = np.array([[int(init == "ones")] * 5, *oracle.steps], float)
    assert_allclose(weights(model)[0], steps[-1], rtol=1e-12)
    assert model.history_["mistakes"].tolist() == oracle.mistakes
    assert_allclose(model.history_["max_change"], abs(np.diff(steps[:: len(X)], axis=0)).max(axis=1))
    if rule != "batch":
        assert_allclose(weights(model.set_params(keep="average").fit(X, y))[0], steps[1:].mean(axis=0))


@pytest.mark.parametrize(("classes", "columns"), [(2, 4), (3, 4), (5, 19)])
@pytest.mark.parametrize("seed", range(3))
def test_weights_equal_scikit_learns_on_integers(classes, columns, seed):
    X, y = integer_data(seed, classes, 63, columns)
    sample_weight = np.random.default_rng(seed).integers(1, 4, len(y))
    theirs = TheirPerceptron(shuffle=False, tol=None, max_iter=9).fit(X, y, sample_weight=sample_weight)
    for design in (X, csr_array(X)):
        ours = textbook(max_iter=9).fit(design, y, sample_weight=sample_weight)
        assert_array_equal(weights(ours), weights(theirs))
        assert_array_equal(ours.predict(design), theirs.predict(X))


@pytest.mark.parametrize("penalty", ["l2", "l1", "elasticnet"])
@pytest.mark.parametrize("classes", [2, 3])
def test_penalties_equal_scikit_learns(penalty, classes):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(80, 12)), np.arange(80) % classes
    shared = {"penalty": penalty, "alpha": 0.05, "l1_ratio": 0.4, "eta0": 0.5, "max_iter": 4}
    theirs = TheirPerceptron(shuffle=False, tol=None, **shared).fit(X, y)
    for design in (X, csr_array(X)):
        ours = textbook(**shared).fit(design, y)
        assert_allclose(weights(ours), weights(theirs), atol=1e-9)
        assert_array_equal(ours.coef_ == 0, theirs.coef_ == 0)


@pytest.mark.parametrize("columns", [3, 21])
def test_joint_model_against_a_plain_loop(columns):
    X, y = integer_data(0, 4, 50, columns)
    expected = np.zeros((4, columns + 1))
    for x, own in [*zip(np.c_[X, np.ones(50)], y, strict=True)] * 6:
        scores = expected @ x
        rival = max((k for k in range(4) if k != own), key=lambda k: scores[k])
        if scores[own] <= scores[rival]:
            expected[own] += x
            expected[rival] -= x
    for design in (X, csr_array(X)):
        assert_array_equal(weights(textbook(multiclass="joint", max_iter=6).fit(design, y)), expected)


@pytest.mark.parametrize("rule", RULES)
def test_standardizing_equals_training_on_z_scores(rule):
    rng = np.random.default_rng(1)
    X, y = rng.uniform(size=(60, 3)) * [1, 50, 0.01] + [0, -300, 7], rng.integers(0, 2, 60)
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    on_z = textbook(rule=rule, init="random", max_iter=7).fit(Z, y)
    on_x = textbook(rule=rule, init="random", max_iter=7, standardize=True).fit(X, y)
    assert_allclose(on_x.decision_function(X), on_z.decision_function(Z), atol=1e-6)


def test_a_target_matrix_trains_each_output_by_itself():
    X, _ = integer_data(2, columns=9)
    targets = np.random.default_rng(2).choice([-1, 1], (len(X), 3))
    model = textbook(theta=6, max_iter=5).fit(X, targets)
    for output in range(3):
        assert_array_equal(
            weights(model)[output], weights(textbook(theta=6, max_iter=5).fit(X, targets[:, output]))[0]
        )
    scores = model.decision_function(X)
    assert_array_equal(model.predict(X), np.sign(scores) * (abs(scores) > 6))
    assert (model.predict(X) == 0).any()


@pytest.mark.parametrize(("rule", "expected"), [("margin", 0), ("step", 0), ("sign", 0), ("batch", 1)])
def test_the_class_of_a_zero_score(rule, expected):
    model = textbook(rule=rule, fit_intercept=False).fit([[-1], [1]], [0, 1])
    assert model.predict([[0]]).tolist() == [expected]


def test_min_change_stops_after_a_small_epoch(case):
    model = textbook(eta0=0.01, min_change=0.02).fit(*case("and"))
    assert (model.n_iter_, model.stop_reason_) == (1, "min_change")


def test_random_start_is_seeded_and_within_a_half(case):
    def start(seed):
        return weights(textbook(init="random", eta0=1e-12, max_iter=1, random_state=seed).fit(*case("and")))

    assert 0.01 < abs(start(0)).max() <= 0.5
    assert_array_equal(start(0), start(0))
    assert not np.allclose(start(0), start(1))
