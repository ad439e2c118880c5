"""Experiment 4: Fausett's net learns seven letters, and is tested on synthetic noisy copies of them.

python examples/noisy_letters.py [FOLDER]
"""

import sys
from pathlib import Path

import numpy as np

from linsep import Perceptron
from linsep.data.read import read_table
from linsep.present.letters import plot_letters
from linsep.studies.noise import noisy_copies

letters = read_table("letters").patterns
copies = noisy_copies(letters, {"low": 6, "medium": 9, "high": 12})

print("theta  epochs  all outputs right  right by argmax  (of 21: low, medium, high)")
for theta in (0, 10, 100):
    net = Perceptron(theta=theta, standardize=False, shuffle=False, keep="last", tol=None, multiclass="ovr")
    net.fit(letters.inputs, letters.targets)
    all_right, argmax = [], []
    for copy in copies.values():
        scores = net.decision_function(copy.inputs)
        outputs = np.sign(scores) * (abs(scores) > theta)  # 0 is undecided
        all_right.append(int((outputs == copy.targets).all(axis=1).sum()))
        argmax.append(int((scores.argmax(axis=1) == copy.y).sum()))
    print(f"{theta:5}  {net.n_iter_:6}  {all_right!s:17}  {argmax}")

figure = plot_letters(copies["low"], net.coef_, net.intercept_)
figure.savefig(Path(*sys.argv[1:], "noisy-letters.png"), dpi=100)
