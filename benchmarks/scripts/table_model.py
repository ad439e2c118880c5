"""Polars and scikit-learn in the place of `linsep fit` and `linsep predict`.

FILE TARGET ESTIMATOR OPTIONS trains on all but the rows in held.npy, scores both parts and saves the model.
FILE TARGET alone predicts. A TARGET that is a position means that the file has no header.
"""

import json
import pickle
import sys
from pathlib import Path

import numpy as np
from scipy import sparse
from shared import read_rows
from sklearn import linear_model
from sklearn.preprocessing import StandardScaler

path, target, *training = sys.argv[1:]
saved = {} if training else pickle.loads(Path("model.pickle").read_bytes())
X, y = read_rows(path, target, saved)

if training:
    held = np.load("held.npy")
    scaler = StandardScaler(with_mean=not sparse.issparse(X), copy=False)
    X_train = scaler.fit_transform(X[~held])
    model = getattr(linear_model, training[0])(**json.loads(training[1])).fit(X_train, y[~held])
    scores = model.score(X_train, y[~held]), model.score(scaler.transform(X[held]), y[held])
    print(json.dumps({"train_accuracy": scores[0], "test_accuracy": scores[1]}))
    # With the scaling in the weights, predicting needs no pass of its own for it.
    model.coef_ = model.coef_ / scaler.scale_
    model.intercept_ = model.intercept_ - (model.coef_ @ scaler.mean_ if scaler.with_mean else 0)
    Path("model.pickle").write_bytes(pickle.dumps(saved | {"model": model}))
else:
    print("\n".join(["prediction", *map(str, saved["model"].predict(X).tolist())]))
