from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from examples.plain_perceptron import train as plain_train
from linsep.learn.perceptron.fit import fit_perceptron
from linsep.learn.perceptron.many import fit_many
from linsep.learn.perceptron.settings import KEEPS, RULES, STARTS, TEXTBOOK, PerceptronSettings
from linsep.learn.perceptron.trace import trace_perceptron


def assert_same(fits, index, alone):
    assert_allclose(fits.coef[index], alone.coef, atol=1e-9)
    assert_allclose(fits.intercept[index], alone.intercept, atol=1e-9)
    assert (fits.n_iter[index], fits.stop_reasons[index]) == (alone.n_iter, alone.stop_reason)


@pytest.mark.parametrize(("classes", "multiclass"), [(2, "joint"), (3, "joint"), (3, "ovr")])
@pytest.mark.parametrize("early_stopping", [False, True])
def test_each_setting_gives_what_it_gives_alone(classes, multiclass, early_stopping):
    rng = np.random.default_rng(0)
    X, y = rng.normal(3, 2, (45, 9)), np.arange(45) % classes
    grid = product(RULES, STARTS, KEEPS, [True, False])
    settings = [
        PerceptronSettings(
            rule=rule, init=init, keep=keep, standardize=scaled, multiclass=multiclass, seed=seed,
            eta0=1 / (1 + seed % 3), fit_intercept=seed % 5 > 0, penalty="l2" if seed % 7 == 0 else None,
            early_stopping=early_stopping, max_iter=30,
        )
        for seed, (rule, init, keep, scaled) in enumerate(grid)
    ]  # fmt: skip
    fits = fit_many(X, y, classes, settings)
    for index, one in enumerate(settings):
        assert_same(fits, index, fit_perceptron(X, y, classes, one))


def test_each_set_gives_what_it_gives_alone():
    rng = np.random.default_rng(1)
    y = rng.integers(0, 2, (40, 30))
    X = rng.normal(size=(40, 30, 2)) + y[..., None] * rng.uniform(0, 5, (40, 1, 2))
    fits = fit_many(X, y, 2, PerceptronSettings(), path=True)
    assert set(fits.stop_reasons) >= {"converged", "plateau"}
    for index in range(40):
        assert_same(fits, index, fit_perceptron(X[index], y[index], 2, PerceptronSettings()))
        third = fit_perceptron(X[index], y[index], 2, PerceptronSettings(keep="last", max_iter=3))
        assert_allclose(fits.paths[index][:3][-1], np.c_[third.coef, third.intercept], atol=1e-6)
        assert len(fits.paths[index]) == fits.n_iter[index]


@pytest.mark.parametrize("rule", RULES)
def test_a_trace_holds_the_oracles_steps(case, rule):
    X, y = case("batch_rule")
    oracle = plain_train(X.tolist(), y.tolist(), rule, eta=0.125, start=1)
    trace = trace_perceptron(X, y, 2, PerceptronSettings(rule=rule, init="ones", eta0=0.125, **TEXTBOOK), 13)
    assert trace.weights[:, 0].tolist() == oracle.steps[:13]
    assert trace.total_steps == len(oracle.steps)
    before = np.concatenate([trace.start, trace.weights[:-1, 0]])
    assert_allclose(trace.net[:, 0], np.vecdot(before, np.c_[X, np.ones(8)][trace.row]))
    assert trace.epoch.tolist() == [1] * 8 + [2] * 5
