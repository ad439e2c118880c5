"""In the place of `linsep trace`: FILE TARGET EPOCHS. NumPy lists 500 steps, and scikit-learn trains."""

import json
import sys

import numpy as np
from shared import read_rows
from sklearn.linear_model import Perceptron

path, target, epochs = sys.argv[1:]
X, labels = read_rows(path, target, {})
model = Perceptron(max_iter=int(epochs), tol=None, shuffle=False, n_jobs=-1).fit(X, labels)
units = model.classes_[-len(model.coef_) :]
weights, steps = np.zeros((len(units), X.shape[1] + 1)), []
for row, label in zip(X[:500], labels, strict=False):
    inputs, wanted = np.append(row, 1), np.where(units == label, 1, -1)
    net = weights @ inputs
    change = np.outer(wanted * (wanted * net <= 0), inputs)
    weights = weights + change
    step = {"input": row, "net": net, "target": wanted, "change": change, "weights": weights}
    steps.append({name: values.tolist() for name, values in step.items()})
print(json.dumps({"coef": model.coef_.tolist(), "steps": steps}))
