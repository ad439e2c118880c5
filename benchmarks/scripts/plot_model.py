"""In the place of `linsep plot`: FILE TARGET, after table_model.py has saved a model.

It draws as many rows, on a picture of the same size: the first two features, and each row's lead.
"""

import json
import pickle
import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy import sparse
from shared import read_rows

saved = pickle.loads(Path("model.pickle").read_bytes())
X, labels = read_rows(*sys.argv[1:3], saved)
classes = saved["model"].classes_
y, scores = classes.searchsorted(labels), saved["model"].decision_function(X)
wrong = (scores > 0 if scores.ndim == 1 else scores.argmax(axis=1)) != y
random = np.random.default_rng(0)
shown = random.permutation(len(y))[:4000]
y, scores, points = y[shown], scores[shown], X[shown][:, :2]
if scores.ndim == 2:
    own = np.arange(len(classes)) == y[:, None]
    scores = scores[own] - np.where(own, -np.inf, scores).max(axis=1)
figure = Figure(figsize=(11.5, 4.9), dpi=150, layout="constrained")
panels = figure.subplots(1, 2)
strips = np.column_stack([scores, y + random.uniform(-0.3, 0.3, len(y))])
for axes, places in zip(panels, (points.toarray() if sparse.issparse(X) else points, strips), strict=True):
    dots = axes.scatter(*places.T, c=y, s=8, cmap="tab20")
    axes.scatter(*places[wrong[shown]].T, s=40, facecolors="none", edgecolors="black", linewidths=0.4)
panels[0].set(title=f"Right: {(~wrong).sum():,}/{len(wrong):,} rows", xlabel="x1", ylabel="x2")
panels[1].set(title="All features together", xlabel="lead", yticks=range(len(classes)), yticklabels=classes)
panels[1].axvline(0, color="black")
figure.legend(*dots.legend_elements(), loc="outside right upper")
figure.savefig("plot.png")
print(json.dumps({"accuracy": 1 - wrong.mean()}))
