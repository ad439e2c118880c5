"""In the place of `linsep fit --model auto` and `linsep sweep`: FILE TARGET TOLERANCE, with plan.pickle.

The plan has linsep's folds and candidates. If it holds rows out, the winner is refitted and tested on them.
"""

import json
import pickle
import sys
from pathlib import Path

import numpy as np
from scipy import sparse
from shared import on_every_core, perceptron, read_rows
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

path, target, tolerance = sys.argv[1:]
plan = pickle.loads(Path("plan.pickle").read_bytes())
X, labels = read_rows(path, target, {})
y = np.unique(labels, return_inverse=True)[1]
if any(kind == "discriminant" for kind, *_ in plan["candidates"]):
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis


def accuracies(train, test, candidates):
    scaler = StandardScaler(with_mean=not sparse.issparse(X), copy=False)
    sets = [scaler.fit_transform(X[train]), scaler.transform(X[test])]
    logistic = LogisticRegression(tol=float(tolerance), max_iter=100_000, warm_start=True)
    scores = []
    for kind, *values in candidates:
        rows = sets
        if kind == "logistic":
            model = logistic.set_params(C=values[0])
        elif kind == "perceptron":
            model = perceptron(values[0], random_state=values[1])
        else:
            model = LinearDiscriminantAnalysis(solver="lsqr" if X.shape[1] < train.sum() else "svd")
            rows = [part.toarray() if sparse.issparse(part) else part for part in sets]
        scores.append(model.fit(rows[0], y[train]).score(rows[1], y[test]))
    return scores, model


def of_fold(fold):
    return accuracies((folds >= 0) & (folds != fold), folds == fold, plan["candidates"])[0]


folds, held = plan["folds"], plan["held"]
scores = np.mean(on_every_core(of_fold, range(folds.max() + 1)), axis=0)
if held.any():
    (accuracy,), model = accuracies(~held, held, [plan["candidates"][scores.argmax()]])
    Path("model.pickle").write_bytes(pickle.dumps(model))
    print(json.dumps({"test_accuracy": accuracy}))
else:
    print(json.dumps({"best": {"accuracy": scores.max()}, "rows": scores.tolist()}))
