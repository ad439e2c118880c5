import numpy as np
import pytest

from linsep import LogisticRegression
from linsep.learn.logistic import paths
from tests.logistic_oracle import gap


@pytest.mark.parametrize("seed", range(3))
def test_the_levels_of_categories_are_solved_without_a_rotation(monkeypatch, seed):
    rng = np.random.default_rng(seed)
    town, shop = (rng.geometric(0.1, 30_000).clip(max=30) - 1 for _ in range(2))
    distance = np.sqrt(town) + rng.normal(0, 0.01, len(town))
    X = np.column_stack([np.eye(30)[town], np.eye(30)[shop], distance])
    y = (np.cos(town) + np.sin(shop) + rng.logistic(size=len(town)) > 0).astype(int)
    monkeypatch.setattr(paths, "_rotated_path", None)
    model = LogisticRegression(C=1e6, standardize=True).fit(X, y)
    spreads = X.std(axis=0)
    assert gap(X / spreads, y, model.coef_ * spreads, model.intercept_, C=1e6) < 1e-6
