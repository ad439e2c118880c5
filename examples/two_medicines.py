"""Experiment 3: the batch rule on two medicines. The patients are synthetic.

python examples/two_medicines.py [FOLDER]
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from linsep import Perceptron, plot_boundary, plot_history
from linsep.data.read import read_table

table = read_table("medicines")
X = np.column_stack([table.numbers("side_effect"), table.numbers("progress_on_cure")])
# The second of the sorted classes is the positive one, so these names put medicine A there.
y = np.where(np.array(table.text("medicine")) == "A", "positive: medicine A", "negative: medicine B")
model = Perceptron(
    rule="batch", init="ones", eta0=0.005, standardize=False, shuffle=False, keep="last", tol=None
).fit(X, y)

print(f"w = ({', '.join(f'{weight:g}' for weight in model.coef_[0])}), b = {model.intercept_[0]:g}")
print(f"{model.n_iter_} iterations; errors:", *model.history_["mistakes"])

figure, (left, right) = plt.subplots(1, 2, figsize=(12, 4), layout="constrained")
plot_boundary(model, X, y, ax=left, feature_names=["side effect", "progress on cure"])
plot_history(model, ax=right)
figure.savefig(Path(*sys.argv[1:], "two-medicines.png"), dpi=80)
