"""In the place of `linsep evaluate`: FILE TARGET, after table_model.py has saved a model."""

import json
import pickle
import sys
from pathlib import Path

import numpy as np
from shared import read_rows
from sklearn.metrics import confusion_matrix

saved = pickle.loads(Path("model.pickle").read_bytes())
X, y = read_rows(*sys.argv[1:3], saved)
confusion = confusion_matrix(y, saved["model"].predict(X))
print(json.dumps({"accuracy": np.trace(confusion) / len(y), "confusion": confusion.tolist()}))
