"""Perceptrons and linear classifiers: a proved verdict, the best linear rule, an honest accuracy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from linsep.base.errors import LinsepError
    from linsep.estimators.discriminant import LinearDiscriminant
    from linsep.estimators.logistic import LogisticRegression
    from linsep.estimators.logistic_cv import LogisticRegressionCV
    from linsep.estimators.perceptron import Perceptron
    from linsep.geometry.best_line import best_line
    from linsep.geometry.separability import separability
    from linsep.model.file import load
    from linsep.present.boundary import plot_boundary, plot_distances
    from linsep.present.history import plot_history

__version__ = "0.1.0"

__all__ = [
    "LinearDiscriminant",
    "LinsepError",
    "LogisticRegression",
    "LogisticRegressionCV",
    "Perceptron",
    "best_line",
    "load",
    "plot_boundary",
    "plot_distances",
    "plot_history",
    "separability",
]

# Each name is imported on first use, so a command pays only for the libraries that it needs.
_HOMES = {
    "LinearDiscriminant": "estimators.discriminant",
    "LinsepError": "base.errors",
    "LogisticRegression": "estimators.logistic",
    "LogisticRegressionCV": "estimators.logistic_cv",
    "Perceptron": "estimators.perceptron",
    "best_line": "geometry.best_line",
    "load": "model.file",
    "plot_boundary": "present.boundary",
    "plot_distances": "present.boundary",
    "plot_history": "present.history",
    "separability": "geometry.separability",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'linsep' has no attribute {name!r}")
    globals()[name] = found = getattr(import_module(f"linsep.{_HOMES[name]}"), name)
    return found


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
