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
from sklearn import linear_model
from sklearn.preprocessing import StandardScaler

path, target, *training = sys.argv[1:]
saved = {} if training else pickle.loads(Path("model.pickle").read_bytes())

if Path(path).suffix in ("", ".svm"):
    from sklearn.datasets import load_svmlight_file

    X, y = load_svmlight_file(path, n_features=saved["model"].n_features_in_ if saved else None)
    X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
else:
    import polars as pl

    if path.endswith(".parquet"):
        table = pl.read_parquet(path)
    else:
        table = pl.read_csv(path, has_header=not target.isdecimal()).drop_nulls()
    y = table.drop_in_place(table.columns[int(target) - 1] if target.isdecimal() else target)
    y = y.to_numpy().astype(str) if y.dtype == pl.String else y.to_numpy()
    words = []
    for cells in table.select(pl.col(pl.String)):
        if cells[0].strip().isdecimal():  # Polars takes a number after a space for text
            table = table.with_columns(cells.str.strip_chars().cast(pl.Float64))
        else:
            words.append(table.drop_in_place(cells.name))
    X = table.to_numpy()
    if words:
        parts = [sparse.csr_array(X)]
        for cells in words:
            levels = saved.setdefault(("levels", cells.name), cells.unique().to_list())
            codes = cells.cast(pl.Enum(levels)).to_physical().to_numpy()
            parts.append(sparse.eye_array(len(levels), format="csr")[codes])
        X = sparse.hstack(parts, format="csr")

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
