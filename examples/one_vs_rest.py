"""Experiment 5: one set of one-vs-rest weights scores 0.73 or 0.97 on Iris, by how its outputs are read.

python examples/one_vs_rest.py [FOLDER]
"""

import sys
import warnings
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_iris
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import minmax_scale

from linsep import LogisticRegression, plot_history

iris = load_iris()
X, y = minmax_scale(iris.data), iris.target_names[iris.target]
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=2024)
model = LogisticRegression(multiclass="ovr", C=np.inf, solver="adam", eta0=0.5, max_iter=200)
# Setosa is separable, so with no penalty its weights would grow for ever. Here 200 epochs are the point.
warnings.filterwarnings("ignore", "There is no finite optimum")
model.fit(X_train, y_train)

says_yes = model.decision_function(X_test) > 0  # a score of 0 is a probability of 0.5
is_right = says_yes == (y_test[:, None] == model.classes_)
for name, right in zip(model.classes_, is_right.sum(axis=0), strict=True):
    print(f"{name} against the rest: {right} of 30")
print(f"all three right: {is_right.all(axis=1).sum()} of 30")
print(f"the most confident: {(model.predict(X_test) == y_test).sum()} of 30")
votes = says_yes.sum(axis=1)
print(f"claimed by no classifier: {(votes == 0).sum()}; by two: {(votes == 2).sum()}")
print(f"the most confident, on the training rows: {(model.predict(X_train) == y_train).sum()} of 120")

figure, (left, right) = plt.subplots(1, 2, figsize=(11, 3.6), layout="constrained")
plot_history(model, "loss", ax=left).get_legend().remove()
plot_history(model, "accuracy", ax=right)
figure.savefig(Path(*sys.argv[1:], "one-vs-rest.png"), dpi=80)
