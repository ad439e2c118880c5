"""Experiment 2: setosa against versicolor by the step rule. plain_perceptron.py does it with no library.

python examples/first_100_iris.py [FOLDER]
"""

import sys
from pathlib import Path

from sklearn.datasets import load_iris

from linsep import Perceptron, plot_boundary

iris = load_iris()
X, y = iris.data[:100], iris.target_names[iris.target[:100]]
model = Perceptron(rule="step", standardize=False, shuffle=False, keep="last", tol=None).fit(X, y)

print(f"w = ({', '.join(f'{weight:g}' for weight in model.coef_[0])}), b = {model.intercept_[0]:g}")
updates, right = model.history_["mistakes"].sum(), (model.predict(X) == y).sum()
print(f"{model.n_iter_} epochs, {updates} updates, {right} of 100 right")

axes = plot_boundary(model, X, y, feature_names=iris.feature_names)
axes.figure.savefig(Path(*sys.argv[1:], "first-100-iris.png"), dpi=80)
