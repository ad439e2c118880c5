import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_digits, load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from linsep import LinearDiscriminant, LinsepError
from linsep.learn.discriminant.fit import MAX_ORDER

WINE, GRAPE = load_wine(return_X_y=True)


@parametrize_with_checks([LinearDiscriminant()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def probabilities(X, y, weights=None, **settings):
    return LinearDiscriminant(**settings).fit(X, y, weights).predict_proba(X)


@pytest.mark.parametrize("rows", [slice(None), GRAPE > 0])
def test_without_shrinkage_it_is_scikit_learns(rows):
    X, y = WINE[rows], GRAPE[rows]
    expected = LinearDiscriminantAnalysis(solver="lsqr").fit(X, y).predict_proba(X)
    assert probabilities(X, y, shrinkage=None) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("shape", [(60, 8), (20, 50), (60, 400)])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_against_the_formula(shape, form):
    rng = np.random.default_rng(0)
    X, y, weights = rng.normal(size=shape), np.arange(shape[0]) % 3, rng.uniform(1, 3, shape[0])
    if shape[1] == 400:
        X *= np.arange(400) % 60 == np.arange(60)[:, None]
        X[:, 0] = 1e9 + rng.normal(size=60)
    centred = X - X[0]
    means = np.array([np.average(centred[y == k], 0, weights[y == k]) for k in range(3)])
    within = np.cov(centred - means[y], rowvar=False, aweights=weights, bias=True)
    coef = np.linalg.solve(0.7 * within + 0.3 * np.diag(within.diagonal()), means.T).T
    scores = centred @ coef.T - (coef * means).sum(axis=1) / 2 + np.log(np.bincount(y, weights))
    found = LinearDiscriminant(shrinkage=0.3).fit(form(X), y, weights).decision_function(X)
    assert found - found[:, :1] == pytest.approx(scores - scores[:, :1], abs=1e-4)


def test_units_and_offsets_change_nothing():
    moved = (WINE + 1e4) * 10.0 ** np.linspace(-170, 170, 13)
    assert probabilities(moved, GRAPE) == pytest.approx(probabilities(WINE, GRAPE), abs=1e-7)


def test_weights_are_counts():
    counts = np.arange(len(GRAPE)) % 3
    repeated = LinearDiscriminant().fit(WINE.repeat(counts, axis=0), GRAPE.repeat(counts))
    assert probabilities(WINE, GRAPE, counts) == pytest.approx(repeated.predict_proba(WINE))
    assert probabilities(WINE, GRAPE, np.full(len(GRAPE), 1e-9)) == pytest.approx(probabilities(WINE, GRAPE))


def test_constant_and_copied_columns_are_harmless():
    X = np.column_stack([WINE, WINE[:, 0], np.full(len(WINE), 0.1)])
    assert probabilities(X, GRAPE, shrinkage=0) == pytest.approx(
        probabilities(WINE, GRAPE, shrinkage=0), abs=1e-5
    )
    model = LinearDiscriminant().fit(X, GRAPE)
    assert not model.coef_[:, -1].any()
    assert model.score(X, GRAPE) > 0.99


@pytest.mark.parametrize("shrinkage", ["auto", 0])
def test_degenerate_classes(shrinkage):
    model = LinearDiscriminant(shrinkage=shrinkage)
    noise = np.random.default_rng(0).normal(size=20)
    for X, y in (
        (np.c_[np.arange(20) % 2, noise], np.arange(20) % 2),
        ([[0.0, 1.0], [1.0, 3.0], [2.0, 0.0]], [0, 1, 2]),
        (np.r_[noise, 30][:, None], [0] * 20 + [1]),
    ):
        assert model.fit(X, y).score(X, y) == 1
    assert model.fit(np.ones((4, 2)), [0, 1, 1, 1]).predict_proba([[1, 1]])[0] == pytest.approx([0.25, 0.75])


def test_auto_shrinks_when_rows_are_few_but_keeps_a_narrow_direction():
    X, y = (part[:100] for part in load_digits(return_X_y=True))
    auto, none = (cross_val_score(LinearDiscriminant(shrinkage=s), X, y, cv=3).mean() for s in ("auto", 0))
    assert auto > none + 0.05
    rng = np.random.default_rng(0)
    y = np.arange(80) % 2
    X = 100 * rng.normal(size=(80, 1)) + rng.normal(size=(80, 6)) + np.outer(y, [6, 0, 0, 0, 0, 0])
    assert cross_val_score(LinearDiscriminant(), X, y, cv=3).mean() > 0.95


def test_many_blocks_on_any_number_of_threads():
    rng = np.random.default_rng(0)
    y = np.sort(rng.integers(0, 3, 60_000))
    X = rng.normal(size=(60_000, 10)) + y[:, None] * np.linspace(0, 1, 10)
    one, two = (LinearDiscriminant(shrinkage=0, n_jobs=jobs).fit(X, y) for jobs in (1, 2))
    assert np.array_equal(one.coef_, two.coef_)
    expected = LinearDiscriminantAnalysis(solver="lsqr").fit(X, y).predict_proba(X[::999])
    assert one.predict_proba(X[::999]) == pytest.approx(expected, abs=1e-7)


def test_refusals():
    for shrinkage in ("ledoit", 1.5):
        with pytest.raises(LinsepError, match="shrinkage must be"):
            LinearDiscriminant(shrinkage=shrinkage).fit(WINE, GRAPE)
    with pytest.raises(LinsepError, match="past the limit"):
        LinearDiscriminant().fit(sparse.eye_array(MAX_ORDER + 1), np.arange(MAX_ORDER + 1) % 2)
