"""What the peers' scripts share. Each import waits until it is needed, since it is timed."""

import os
from pathlib import Path

import numpy as np


def is_libsvm(path):
    return Path(path).suffix in ("", ".svm")


def read_frame(path, target):
    """The features as a Polars frame, and the labels. A target that is a position means no header."""
    import polars as pl

    if path.endswith(".parquet"):
        table = pl.read_parquet(path)
    else:
        table = pl.read_csv(path, has_header=not target.isdecimal())
        table = table.drop_nulls() if target.isdecimal() else table  # UCI's files end in a blank line
    labels = table.drop_in_place(table.columns[int(target) - 1] if target.isdecimal() else target)
    return table, labels


def read_rows(path, target, saved):
    """X, with its words one-hot, and y. `saved` gets the words' levels, or has them and a model."""
    if is_libsvm(path):
        from sklearn.datasets import load_svmlight_file

        X, y = load_svmlight_file(path, n_features=saved["model"].n_features_in_ if saved else None)
        X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)
        return X, y
    import polars as pl
    from scipy import sparse

    table, y = read_frame(path, target)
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
    return X, y


def on_every_core(function, items):
    """Forked workers share the data, and have no imports to repeat."""
    if len(items) < 2:
        return list(map(function, items))
    import multiprocessing

    from threadpoolctl import threadpool_limits

    with threadpool_limits(1), multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
        return pool.map(function, items)


def perceptron(epochs, **options):
    """Averaged, and without the checks that cost more than a small fit does."""
    from sklearn import set_config
    from sklearn.linear_model import SGDClassifier

    set_config(assume_finite=True, skip_parameter_validation=True)
    rule = {"loss": "perceptron", "penalty": None, "learning_rate": "constant", "eta0": 1, "average": True}
    return SGDClassifier(max_iter=epochs, tol=None, **rule | {"random_state": 0} | options)
