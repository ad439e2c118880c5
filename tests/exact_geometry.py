"""Slow and plain oracles for the geometry, in fractions, and small awkward inputs to try them on."""

from fractions import Fraction
from itertools import combinations

import numpy as np


def typed(X):
    return [[Fraction(str(value)) for value in row] for row in np.asarray(X)]


def exact_scores(X, coef, intercept, reading=str):
    weights = [Fraction(reading(weight)) for weight in (*coef, intercept)]
    return [sum(w * x for w, x in zip(weights, [*row, 1], strict=True)) for row in typed(X)]


def has_strict_solution(rows):
    """Whether some w has row·w > 0 for every row, by Fourier-Motzkin elimination."""
    while rows and rows[0]:
        above = [[value / row[0] for value in row[1:]] for row in rows if row[0] > 0]
        below = [[value / -row[0] for value in row[1:]] for row in rows if row[0] < 0]
        sums = [[a + b for a, b in zip(up, down, strict=True)] for up in above for down in below]
        rows = list({tuple(row) for row in [row[1:] for row in rows if row[0] == 0] + sums})
    return not rows


def is_separable(X, y):
    rows = zip(typed(X), y, strict=True)
    return has_strict_solution(
        [[(1 if label else -1) * x for x in [Fraction(1), *row]] for row, label in rows]
    )


def fewest_errors(X, y):
    """Every line through two points, tilted a little to cut the points on it anywhere, either way round."""
    points, y = typed(X), [bool(label) for label in y]
    best = min(sum(y), len(y) - sum(y))
    for (ax, ay), (bx, by) in combinations(set(map(tuple, points)), 2):
        sides = [(bx - ax) * (py - ay) - (by - ay) * (px - ax) for px, py in points]
        along = [(bx - ax) * px + (by - ay) * py for px, py in points]
        off = [(side > 0) != label for side, label in zip(sides, y, strict=True) if side]
        on = [(place, label) for side, place, label in zip(sides, along, y, strict=True) if not side]
        cuts = [sum((place >= cut) != label for place, label in on) for cut, _ in on]
        best = min(best, min(sum(off), len(off) - sum(off)) + min(min(cuts), len(on) - max(cuts)))
    return best


def awkward_table(seed, rows, columns):
    """Ties, duplicates and collinear points, typed at extreme scales and offsets, a few moved by one bit."""
    rng = np.random.default_rng(seed)
    grid = rng.integers(-3, 4, (rows, columns)) * rng.choice([1, 7, 13], columns)
    y = grid @ rng.integers(-2, 3, columns) + rng.choice([0.1, 3, 20]) * rng.normal(size=rows) > 0
    y[:2] = True, False
    offsets = rng.choice([0, 0, 5, 10**9, 10**14], columns)
    powers = rng.choice([0, -1, -1, -10, 9, -170, 150, -315, 290], columns)
    X = np.array([[float(f"{v}e{p}") for v, p in zip(row, powers, strict=True)] for row in grid + offsets])
    if seed % 3 == 0:
        X = np.where(rng.random(X.shape) < 0.3, np.nextafter(X, np.inf), X)
    if seed % 7 == 0:
        X[rng.integers(rows), 0] = rng.choice([1e-200, -1e30, 1.5e308])
    return X, y
