"""Polars and scikit-learn, from a CSV file to a saved logistic model: FILE SOLVER TOLERANCE."""

import pickle
import sys
from pathlib import Path

import polars as pl
from sklearn.linear_model import LogisticRegression

table = pl.read_csv(sys.argv[1])
model = LogisticRegression(solver=sys.argv[2], tol=float(sys.argv[3]))
model.fit(table.drop("label").to_numpy(), table["label"].to_numpy())
Path("model.pickle").write_bytes(pickle.dumps(model))
