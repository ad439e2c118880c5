"""In the place of `linsep separable`: FILE TARGET FORM.

A linear program for each question seeks a `rule`, or a point where the classes' `hulls` meet.
It gives no proof, and no verdict on all the classes at once.
"""

import json
import sys
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.optimize import linprog
from shared import on_every_core, read_rows

path, target, form = sys.argv[1:]
X, labels = read_rows(path, target, {})
classes, y = np.unique(labels, return_inverse=True)
X = sparse.csr_array(X) if sparse.issparse(X) else np.ascontiguousarray(X)


def separable(question):
    """(a, b) is a pair, and (a,) a class against the rest."""
    rows = np.flatnonzero(np.isin(y, question)) if len(question) == 2 else np.arange(len(y))
    signs = np.where(y[rows] == question[0], 1.0, -1.0)[:, None]
    signed = (sparse.hstack if sparse.issparse(X) else np.hstack)([X[rows] * signs, signs])
    # Presolve finds nothing to remove, and costs a sixth of the time.
    options = {"method": "highs-ds", "options": {"presolve": False}}
    if form == "rule":
        found = linprog(
            np.zeros(signed.shape[1]), signed, -np.ones(len(rows)), bounds=(None, None), **options
        )
        return {0: True, 2: False}.get(found.status)
    mixtures = (sparse.vstack if sparse.issparse(X) else np.vstack)([signed.T, np.ones((1, len(rows)))])
    wanted = np.append(np.zeros(signed.shape[1]), 1)
    return {0: False, 2: True}.get(linprog(np.zeros(len(rows)), A_eq=mixtures, b_eq=wanted, **options).status)


pairs = list(combinations(range(len(classes)), 2))
verdicts = on_every_core(separable, pairs)
refuted = {code for pair, verdict in zip(pairs, verdicts, strict=True) if verdict is False for code in pair}
others = [(code,) for code in range(len(classes)) if code not in refuted]
rests = verdicts * 2 if len(classes) == 2 else [False] * len(refuted) + on_every_core(separable, others)
groups = {"pairs": verdicts, "one_vs_rest": rests}
print(json.dumps({name: [{"separable": one} for one in group] for name, group in groups.items()}))
