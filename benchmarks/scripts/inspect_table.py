"""In the place of `linsep inspect`: FILE TARGET. For a table it is little more than a bare read by Polars."""

import json
import sys

import numpy as np
from shared import is_libsvm, read_frame, read_rows

path, target = sys.argv[1:3]
if is_libsvm(path):
    X, y = read_rows(path, target, {})
    means = X.mean(axis=0).A1.tolist()
    columns = [{"name": f"x{place}", "missing": 0, "mean": mean} for place, mean in enumerate(means, 1)]
    classes = dict(zip(*(part.tolist() for part in np.unique(y, return_counts=True)), strict=True))
else:
    table, y = read_frame(path, target)
    columns = [
        {"name": cells.name, "missing": cells.null_count()}
        | ({"mean": cells.mean()} if cells.dtype.is_numeric() else {"levels": cells.n_unique()})
        for cells in table
    ]
    classes = dict(y.value_counts().rows())
print(json.dumps({"rows": len(y), "classes": classes, "columns": columns}))
