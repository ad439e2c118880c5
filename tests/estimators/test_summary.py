import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import optimize, sparse, stats

from linsep import LogisticRegression


def sample(classes=2, rows=150):
    rng = np.random.default_rng(classes)
    X = rng.normal(size=(rows, 3))
    y = (X @ rng.normal(size=(3, classes)) + rng.gumbel(size=(rows, classes))).argmax(axis=1)
    return X * [1, 100, 0.01] + [5, 2000, 0], y


def unpenalised(X, y, weights=None, **settings):
    return LogisticRegression(C=np.inf, **settings).fit(X, y, weights)


def assert_equal_to(summary, result, alpha=0.05):
    low, high = np.reshape(result.conf_int(alpha), (-1, 2)).T
    expected = {
        "coef": result.params,
        "std_error": result.bse,
        "z": result.tvalues,
        "p_value": result.pvalues,
    }
    for name, values in (expected | {"low": low, "high": high}).items():
        assert getattr(summary, name) == pytest.approx(np.ravel(values.T), rel=1e-7), name


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_two_classes_equal_statsmodels(form):
    X, y = sample()
    assert_equal_to(unpenalised(form(X), y).summary(0.9), sm.Logit(y, sm.add_constant(X)).fit(disp=0), 0.1)
    assert_equal_to(unpenalised(form(X), y, fit_intercept=False).summary(), sm.Logit(y, X).fit(disp=0))


def test_several_classes_equal_statsmodels():
    X, y = sample(4)
    assert_equal_to(unpenalised(X, y).summary(), sm.MNLogit(y, sm.add_constant(X)).fit(disp=0))
    rest = unpenalised(X, y, multiclass="ovr").summary()
    assert rest.outcome[-1] == "3 against the rest"
    assert rest.std_error[-4:] == pytest.approx(sm.Logit(y == 3, sm.add_constant(X)).fit(disp=0).bse)


def test_weights_are_counts(case):
    X, y = case("rare_positives")
    exposed, counts = X[:, :1], X[:, 1].astype(int)
    for model in (unpenalised(exposed, y, counts), unpenalised(exposed.repeat(counts, 0), y.repeat(counts))):
        assert model.summary().odds_ratio[1] == pytest.approx(40.1566, abs=1e-4)
        assert model.summary().std_error[1] == pytest.approx(0.866634, abs=1e-6)
        assert "21,000 observations" in str(model.summary())


def test_constant_and_copied_columns_get_no_tests_and_harm_no_others():
    X, y = sample()
    plain = unpenalised(X, y).summary()
    padded = unpenalised(np.column_stack([X, 2 * X[:, 0], np.full(len(y), 0.3)]), y).summary()
    assert np.isnan(padded.p_value).tolist() == [False, True, False, False, True, True]
    assert padded.std_error[[0, 2, 3]] == pytest.approx(plain.std_error[[0, 2, 3]])
    levels = unpenalised(np.eye(3)[np.arange(len(y)) % 3], y).summary()
    assert np.isnan(levels.p_value).all()


@pytest.mark.filterwarnings("ignore")
def test_no_p_values_where_they_are_invalid(case):
    X, y = sample()
    changed = unpenalised(copy := X.copy(), y)
    copy *= 3
    for model, reason in (
        (LogisticRegression().fit(X, y), "penalty"),
        (unpenalised(X, y, class_weight="balanced"), "class weights"),
        (unpenalised(X, y, solver="gd", max_iter=2), "not converged"),
        (unpenalised(*case("quasi_separated")), "firth=True"),
        (changed, "changed"),
    ):
        summary = model.summary()
        assert np.isnan([summary.std_error, summary.p_value, summary.low, summary.odds_high]).all()
        assert summary.coef[1:] == pytest.approx(model.coef_[0])
        assert reason in str(summary)


def test_a_pickle_keeps_the_summary_and_not_the_rows():
    X, y = sample(rows=2000)
    model = unpenalised(X, y)
    saved = pickle.dumps(model)
    assert len(saved) < X.nbytes / 10
    assert np.array_equal(pickle.loads(saved).summary().p_value, model.summary().p_value)


def test_the_table_names_its_terms():
    X, y = sample()
    summary = unpenalised(
        pd.DataFrame(X, columns=["age", "pay", "dose"]), np.array(["no", "yes"])[y]
    ).summary()
    title, header, *rows = str(summary).splitlines()[:6]
    assert title == "Log odds of yes against no"
    assert [row.split()[0] for row in rows] == ["intercept", "age", "pay", "dose"]
    assert {len(row) for row in rows} == {len(header)}
    assert pd.DataFrame(summary.to_dict()).shape == (4, 11)


def penalised_loss(parameters, X, y):
    Z = sm.add_constant(X)
    scores = Z @ parameters
    variances = np.exp(-np.logaddexp(0, scores) - np.logaddexp(0, -scores))
    return (np.logaddexp(0, scores) - y * scores).sum() - np.linalg.slogdet((Z.T * variances) @ Z)[1] / 2


def test_firth_under_quasi_separation(case):
    X, y = case("quasi_separated")
    assert LogisticRegression(firth=True).fit(X, y).coef_[0, 0] == pytest.approx(np.log(7), abs=1e-8)
    counted = LogisticRegression(firth=True).fit([[0], [0], [1e9], [5]], [0, 1, 1, 0], [2, 2, 3, 0])
    assert counted.coef_[0, 0] == pytest.approx(np.log(7) / 1e9, rel=1e-8)


@pytest.mark.parametrize("seed", range(3))
def test_firth_and_its_profile_against_a_general_optimiser(seed):
    X = np.random.default_rng(seed).normal(size=(25, 2))
    y = (X[:, 0] > 0).astype(int)
    summary = LogisticRegression(firth=True).fit(X, y).summary()
    best = optimize.minimize(penalised_loss, np.zeros(3), (X, y), jac="3-point", tol=1e-9)
    assert summary.coef == pytest.approx(best.x, abs=1e-4)

    def ratio(slope):
        def loss(rest):
            return penalised_loss(np.insert(rest, 1, slope), X, y)

        # Far out, the penalised likelihood has several peaks.
        held = min(optimize.minimize(loss, best.x[::2] * k).fun for k in (1, slope / best.x[1]))
        return 2 * (held - best.fun)

    assert summary.p_value[1] == pytest.approx(stats.chi2.sf(ratio(0), 1), rel=1e-4)
    assert [ratio(summary.low[1]), ratio(summary.high[1])] == pytest.approx(
        [stats.chi2.ppf(0.95, 1)] * 2, abs=1e-4
    )
