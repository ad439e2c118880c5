"""In the place of `linsep export`: FILE TARGET FORMAT, after table_model.py has saved a model of numbers."""

import pickle
import sys
from pathlib import Path

import numpy as np

model = pickle.loads(Path("model.pickle").read_bytes())["model"]
if sys.argv[3] == "onnx":
    from skl2onnx import to_onnx

    graph = to_onnx(model, np.zeros((1, model.n_features_in_)), options={"zipmap": False})
    Path("rule").write_bytes(graph.SerializeToString())
else:
    terms = (f'{weight!r} * "x{place}"' for place, weight in enumerate(model.coef_[0].tolist()))
    score = " + ".join([*terms, repr(model.intercept_.item())])
    Path("rule").write_text(
        f"CASE WHEN {score} > 0 THEN '{model.classes_[1]}' ELSE '{model.classes_[0]}' END"
    )
print("{}")
