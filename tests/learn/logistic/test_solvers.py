"""Every route to the optimum, against the slow oracle. The data is synthetic."""

import tracemalloc
from itertools import pairwise

import numpy as np
import pytest
from scipy import sparse

from linsep.base.errors import LinsepError
from linsep.base.threads import limit_threads
from linsep.learn.blocks import Block, Blocks, MemoryBlocks, slice_block
from linsep.learn.logistic import exact, schedule
from linsep.learn.logistic.curvature import CurvaturePlan, Form
from linsep.learn.logistic.cv import logistic_path
from linsep.learn.logistic.fit import fit_logistic, fit_logistic_blocks
from linsep.learn.logistic.frame import scaled_frame
from linsep.learn.logistic.objective import Target, measure_block
from linsep.learn.logistic.settings import LogisticSettings
from linsep.learn.moments import column_moments
from tests.logistic_oracle import gap, is_separated, l1_violation, objective, overlapping


class Pieces(Blocks):
    """Blocks as a file or a cluster would supply them, counting the rounds."""

    def __init__(self, X, y, weights=None, rows_may_travel=True):
        (self.n_rows, self.n_columns), self.sparse = X.shape, sparse.issparse(X)
        cuts = [0, 0, 1, len(y) // 2, len(y)]  # one is empty, and one has a single row
        self.pieces = [slice_block(Block(X, y, weights), *cut) for cut in pairwise(cuts)]
        self.rows_may_travel, self.rounds = rows_may_travel, 0

    def map(self, function, *args):
        self.rounds += 1
        return (function(piece, *args) for piece in self.pieces)

    def on_block(self, number, function, *args):
        self.rounds += 1
        return function(self.pieces[number], *args)


ROUTES = {
    "memory": MemoryBlocks,
    "pieces": Pieces,
    "sparse pieces": lambda X, y, weights=None: Pieces(sparse.csr_array(X), y, weights),
}
every_route = pytest.mark.parametrize("route", ROUTES.values(), ids=ROUTES)


def fit(blocks, y, **settings):
    return fit_logistic_blocks(blocks, y.max() + 1, LogisticSettings(**settings))


def assert_optimal(found, X, y, **options):
    assert found.stop_reason == "converged"
    assert abs(gap(X, y, found.coef, found.intercept, **options)) < 3e-7


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("classes", [2, 5])
def test_gradient_and_hessian_match_finite_differences(store, classes):
    X, y = overlapping(131, 6, classes)
    rng = np.random.default_rng(1)
    X, weights = X * (rng.random(X.shape) < 0.6), rng.integers(0, 3, len(y)).astype(float)
    block, target = Block(store(X), y, weights), Target(classes if classes > 2 else 1)
    frame = scaled_frame(column_moments(MemoryBlocks(*block)), LogisticSettings())
    w, step = rng.normal(size=(2, target.outputs * 7)) * [[1], [1e-5]]

    here, ahead, behind = (
        measure_block(block, frame, target, at, CurvaturePlan(Form.FULL)) for at in (w, w + step, w - step)
    )

    rule = frame.to_rule(w)
    assert here.loss == pytest.approx(objective(X, y, rule[:, :-1], rule[:, -1], np.inf, 0, weights), 1e-13)
    assert 2 * here.gradient @ step == pytest.approx(ahead.loss - behind.loss, 1e-7)
    np.testing.assert_allclose(2 * here.curvature[0] @ step, ahead.gradient - behind.gradient, atol=1e-10)


@every_route
@pytest.mark.parametrize("seed", range(12))
def test_any_scales_offsets_and_weights(route, seed):
    rng = np.random.default_rng(seed)
    X, y = overlapping(400, 6, 2 + seed % 3, seed)
    X[:, 1] = X[:, 0] + 1e-4 * X[:, 1]
    X[:, 2] = np.exp(X[:, 2])
    X[:, 3] *= rng.random(400) < 0.05
    X = (X + 10.0 ** rng.uniform(0, 7, 6) * (np.arange(6) > 3)) * 10.0 ** rng.uniform(-8, 8, 6)
    weights, C = rng.integers(0, 4, 400) * 1.5, 10.0 ** rng.integers(-3, 5)
    assert_optimal(fit(route(X, y, weights), y, C=C), X, y, C=C, weights=weights)


@every_route
@pytest.mark.parametrize("classes", [2, 3])
def test_no_intercept(route, classes):
    X, y = overlapping(300, 4, classes)
    X = np.column_stack([X + 30, np.ones(300)])
    found = fit(route(X, y), y, fit_intercept=False)
    assert_optimal(found, X, y, fit_intercept=False)
    assert not found.intercept.any()


@every_route
@pytest.mark.parametrize("C", [1.0, np.inf])
def test_one_wild_value_does_not_hide_its_column(route, C):
    X, y = overlapping(500, 3)
    X[np.flatnonzero(y == (np.corrcoef(X[:, 0], y)[0, 1] > 0))[0], 0] = 99_999_999
    assert_optimal(fit(route(X, y), y, C=C), X, y, C=C)


@pytest.mark.parametrize("seed", range(4))
def test_a_wild_value_that_the_sample_missed(seed):
    X, y = overlapping(25_000, 5, 3, seed)
    X[1000 + seed, 0] = 999_999_999
    assert_optimal(fit(MemoryBlocks(X, y), y), X, y)


@every_route
@pytest.mark.parametrize("scale", [5e-170, 1e200])
def test_extreme_scales_only_rescale_an_unpenalised_weight(route, scale):
    X, y = overlapping(200, 3)
    plain, scaled = (fit(route(X * [factor, 1, 1], y), y, C=np.inf) for factor in (1, scale))
    np.testing.assert_allclose(scaled.coef * [scale, 1, 1], plain.coef, rtol=1e-5)
    assert fit(route(X * [scale, 1, 1], y), y).stop_reason == "converged"


@pytest.mark.parametrize("C", [1.0, 1e4])
@pytest.mark.parametrize("order", ["mixed", "sorted"])
def test_a_sample_does_not_lose_the_signal_in_a_few_rare_rows(C, order):
    X, y = overlapping(60_000, 5, strength=0.1)
    y = y * (np.arange(len(y)) % 40 == 1)
    X[:, 3], X[:, 4] = 0, 1e-6 * X[:, 4]
    rare = np.arange(9) * 6000 + 7
    X[rare[:4], 3], X[rare[4:], 4], y[rare[1:]] = 1, 1, 1
    rows = np.argsort(y, kind="stable") if order == "sorted" else slice(None)
    assert_optimal(fit(MemoryBlocks(X[rows], y[rows]), y, C=C), X, y, C=C)


@pytest.mark.parametrize("entries", [0, 4 * 13**2], ids=["diagonal", "per class"])
def test_the_cheaper_forms_of_curvature_suffice(entries, monkeypatch):
    for module in (schedule, exact):
        monkeypatch.setattr(module, "MAX_CURVATURE_ENTRIES", entries)
    X, y = overlapping(800, 12, 4)
    assert_optimal(fit(Pieces(X, y), y), X, y)
    found = fit(Pieces(X, y), y, C=0.05, l1_ratio=1.0)
    assert l1_violation(X, y, found.coef, found.intercept, 0.05, 1.0) < 1e-2


@pytest.mark.parametrize(("classes", "standardize"), [(2, False), (3, False), (2, True)])
def test_more_columns_than_rows(classes, standardize):
    X, y = overlapping(60, 220, classes)
    X = X * np.linspace(0.1, 5, 220) + 100
    found, scale = fit(MemoryBlocks(X, y), y, standardize=standardize), X.std(axis=0) ** standardize
    assert abs(gap(X / scale, y, found.coef * scale, found.intercept)) < 3e-7


@every_route
@pytest.mark.parametrize(
    ("shape", "classes", "l1_ratio"),
    [((150, 8), 2, 1.0), ((300, 12), 4, 1.0), ((300, 12), 3, 0.5), ((80, 1500), 2, 1.0)],
)
def test_l1_meets_the_conditions_for_an_optimum_with_exact_zeros(route, shape, classes, l1_ratio):
    X, y = overlapping(*shape, classes)
    found = fit(route(X, y), y, C=0.1, l1_ratio=l1_ratio, tol=1e-11)
    assert found.stop_reason == "converged"
    assert 0 < np.count_nonzero(found.coef) < found.coef.size
    assert l1_violation(X, y, found.coef, found.intercept, 0.1, l1_ratio) < 1e-3


@every_route
def test_it_says_when_no_finite_optimum_exists(route):
    verdicts = []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        classes, columns = 2 + seed % 2, rng.integers(1, 4)
        X = rng.integers(0, 3, (rng.integers(5, 10 * classes * columns), columns)).astype(float)
        y = (X @ rng.normal(size=(columns, classes)) / 2 + rng.gumbel(size=(len(X), classes))).argmax(axis=1)
        y[:classes] = range(classes)
        verdicts.append("no_finite_optimum" if is_separated(X, y) else "converged")
        assert (
            fit(route((X + 1024) * 2.0 ** rng.integers(-20, 20, columns), y), y, C=np.inf).stop_reason
            == verdicts[-1]
        )
    assert 10 < verdicts.count("converged") < 35


@pytest.mark.parametrize("entries", [0, 100], ids=["no room for a Hessian", "room"])
def test_one_separated_row_among_many_is_found(entries, monkeypatch):
    monkeypatch.setattr(exact, "MAX_CURVATURE_ENTRIES", entries)
    X, y = overlapping(50_000, 4)
    assert fit(MemoryBlocks(X, y), y, C=np.inf).stop_reason == "converged"
    X[:, 0] = np.arange(len(y)) == 12_345
    assert fit(MemoryBlocks(X, y), y, C=np.inf).stop_reason == "no_finite_optimum"


@pytest.mark.parametrize(("rows", "columns"), [(100, 5), (30_000, 5), (50, 300)])
def test_a_path_reaches_each_optimum_in_the_order_asked(rows, columns):
    X, y = overlapping(rows, columns)
    Cs = [1.0, 1e-3, 100.0]
    for C, found in zip(Cs, logistic_path(X, y, 2, LogisticSettings(), Cs), strict=True):
        assert_optimal(found, X, y, C=C)


@pytest.mark.parametrize("classes", [2, 4])
def test_rounds_are_few_even_if_no_row_may_travel(classes):
    X, y = overlapping(20_000, 10, classes)
    blocks = Pieces(X, y, rows_may_travel=False)
    assert_optimal(fit(blocks, y), X, y)
    assert blocks.rounds <= 12


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_any_thread_count_gives_the_same_bits(store):
    X, y = overlapping(30_000, 40, 3)
    fits = []
    for threads in (1, 2):
        with limit_threads(threads):
            fits.append(fit_logistic(store(X), y, 3, LogisticSettings()))
    assert np.array_equal(fits[0].coef, fits[1].coef)


def test_extra_memory_is_under_a_quarter_of_the_data():
    X, y = overlapping(100_000, 60)
    fit_logistic(X, y, 2, LogisticSettings())
    tracemalloc.start()
    fit_logistic(X, y, 2, LogisticSettings())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 4


@pytest.mark.parametrize(("rows", "columns"), [(50, 3), (5000, 20), (60_000, 3), (30, 1000)])
@pytest.mark.parametrize("settings", [{}, {"l1_ratio": 1.0}, {"solver": "gd"}], ids=["l2", "l1", "gd"])
@pytest.mark.parametrize(("value", "weight"), [(np.nan, 1), (-np.inf, 1), (np.nan, 0)])
def test_a_value_that_is_not_finite_is_named(rows, columns, settings, value, weight):
    X, y = overlapping(rows, columns)
    X[17, 2] = value
    weights = np.where(np.arange(rows) == 17, weight, 1.0)
    with pytest.raises(LinsepError, match="row 17, column 2"):
        fit_logistic(X, y, 2, LogisticSettings(**settings), weights)


def start_and_end(rows, classes, duration):
    """Two times in milliseconds. Only their difference and a third column tell the class."""
    X, y = overlapping(rows, 2, classes)
    start = np.round(1.7e12 + 3e10 * np.random.default_rng(1).normal(size=rows))
    return np.column_stack([start, start + np.round(duration * X[:, 0]), X[:, 1]]), y


@every_route
@pytest.mark.parametrize(("classes", "C", "duration"), [(2, 1.0, 100), (3, 1e4, 3000), (3, np.inf, 100)])
def test_the_difference_of_nearly_equal_columns_is_not_lost(route, classes, C, duration):
    X, y = start_and_end(300, classes, duration)
    weights = np.arange(len(y)) % 3.0
    assert_optimal(fit(route(X, y, weights), y, C=C), X, y, C=C, weights=weights)


def test_nearly_equal_columns_on_many_rows_beside_exact_copies():
    X, y = start_and_end(60_000, 2, 100)
    found = fit(Pieces(np.column_stack([X, X[:, 2], np.ones(len(y))]), y, rows_may_travel=False), y, C=np.inf)
    coef = found.coef[:, :3] + [0, 0, found.coef[0, 3]]
    assert found.stop_reason == "converged" and found.coef[0, 4] == 0
    assert abs(gap(X, y, coef, found.intercept, C=np.inf)) < 3e-7


@pytest.mark.parametrize("fit_intercept", [True, False])
def test_powers_of_a_year(fit_intercept):
    rng = np.random.default_rng(0)
    years = rng.uniform(1980, 2020, 400)
    X, y = years[:, None] ** np.arange(1, 5), (np.cos(years / 6) + rng.logistic(size=400) > 0).astype(int)
    found = fit(MemoryBlocks(X, y), y, C=1e8, fit_intercept=fit_intercept)
    assert_optimal(found, X, y, C=1e8, fit_intercept=fit_intercept)


def test_a_path_over_nearly_equal_standardised_columns():
    X, y = start_and_end(300, 2, 100)
    Cs, spreads = [1.0, 1e17], X.std(axis=0)
    for C, found in zip(Cs, logistic_path(X, y, 2, LogisticSettings(standardize=True), Cs), strict=True):
        assert abs(gap(X / spreads, y, found.coef * spreads, found.intercept, C=C)) < 3e-7


def test_an_optimum_that_float64_cannot_hold_is_not_claimed():
    rng = np.random.default_rng(0)
    seconds = np.round(150 * rng.normal(size=300))
    y = ((seconds / 150) ** 2 + rng.logistic(size=300) > 1).astype(int)
    X = (1.7e9 + seconds[:, None]) ** [1, 2]
    assert fit(MemoryBlocks(X, y), y, C=np.inf).stop_reason == "max_iter"


@every_route
@pytest.mark.parametrize("wild", [1e4, 1e6])
def test_a_wild_value_in_a_column_that_is_nearly_all_zeros(route, wild):
    X, y = overlapping(9000, 4, 3)
    rare = np.arange(1, len(y), 47)
    column = np.zeros(len(y))
    column[rare] = (y[rare] == 1) + np.random.default_rng(0).normal(size=len(rare))
    column[rare[y[rare] == 1][3]] = wild
    X = np.column_stack([X, column])
    assert_optimal(fit(route(X, y), y), X, y)


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize(("outputs", "form"), [(1, Form.FULL), (3, Form.PER_CLASS)])
def test_curvature_from_stored_values_equals_that_of_the_dense_rows(outputs, form, fit_intercept):
    rng = np.random.default_rng(0)
    X = rng.normal(3, 1, (400, 120)) * (rng.uniform(size=(400, 120)) < 0.03)
    X[:, 7] = 1.7e9 + rng.normal(size=400)
    y, weights = rng.integers(0, max(outputs, 2), 400), rng.integers(0, 3, 400).astype(float)
    frame = scaled_frame(
        column_moments(MemoryBlocks(X, y, weights)), LogisticSettings(fit_intercept=fit_intercept)
    )
    w = rng.normal(0, 0.1, outputs * 121)
    dense, stored = (
        measure_block(Block(design, y, weights), frame, Target(outputs), w, CurvaturePlan(form)).curvature
        for design in (X, sparse.csr_array(X))
    )
    np.testing.assert_allclose(stored, dense, atol=1e-6)


@pytest.mark.parametrize("seed", range(8))
def test_a_small_fit_reaches_the_optimum_from_a_start_far_out(seed):
    X, y = overlapping(100, 40, seed=seed)
    weights, start = (
        np.where(y, 1e-6, 1),
        np.random.default_rng(seed).normal(size=(1, 41)) * 10.0 ** (seed + 1),
    )
    fit = fit_logistic(X, y, 2, LogisticSettings(C=0.01), weights, start)
    assert fit.stop_reason == "converged"
    assert gap(X, y, fit.coef, fit.intercept, 0.01, weights) < 1e-8
