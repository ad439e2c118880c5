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
    weights = {f"x{place}": weight for place, weight in enumerate(model.coef_[0].tolist(), 1)}
    score = f"sum(WEIGHTS[name] * value for name, value in row.items()) + {model.intercept_.item()}"
    rule = f"def predict(row):\n    return {model.classes_.tolist()}[{score} > 0]"
    Path("rule").write_text(f"WEIGHTS = {weights}\n{rule}\n")
print("{}")
