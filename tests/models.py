"""Synthetic tables with every kind of column, and models on them that need no training."""

import datetime

import numpy as np

from linsep.data.dataset import load_dataset
from linsep.data.encoding import fit_encoding
from linsep.learn.decision import Decision
from linsep.model.model import Model

HOSTILE = ("it's", "<script>", "=1+1", "$x$", "[red]")
SITES = ["it's", 'say "hi"', "a*", "ab", "École", "=1+1", "back\\slash", "two  spaces"]


def mixed_rows(n, seed, classes=HOSTILE):
    """Rows as dicts: numbers, a category with rare values, symbols, a boolean and a date, all with gaps."""
    rng = np.random.default_rng(seed)

    def sometimes(value):
        return None if rng.random() < 0.1 else value

    return [
        {
            "it's": sometimes(round(float(rng.lognormal(2, 1)), 2)),
            '<script>"': sometimes(round(float(rng.normal(1000, 30)), 1)),
            "_x1": round(float(rng.normal()), 3),
            "=1+1": sometimes(f"rare {row}" if row % 70 == 0 else str(rng.choice(SITES))),
            "gene": str(rng.choice(["AA", "Aa", "aa"])),
            "$x$": sometimes(bool(rng.integers(2))),
            "[red]": sometimes(
                datetime.datetime(1999, 11, 1) + datetime.timedelta(minutes=90 * int(rng.integers(9000)))
            ),
            "label": classes[row % len(classes)],
        }
        for row in range(n)
    ]


def awkward_rows():
    """New rows, with what training never saw: other spellings, unseen values, and zeros under a logarithm."""
    rows = mixed_rows(90, seed=1)
    sites = ["unseen", " IT'S ", "ÉCOLE", "école", "a?", "AB", "", "NA", None, "rare 0"]
    for row, site in zip(rows, sites * 3, strict=False):
        row["=1+1"] = site
    for row, size in zip(rows[30:], [0.0, -3.0, 1e-9, 1e6], strict=False):
        row["it's"] = size
    for row, day in zip(rows[40:], [(2000, 2, 29), (2000, 3, 1), (2100, 3, 1), (1969, 12, 31)], strict=False):
        row["[red]"] = datetime.datetime(*day)
    rows[50]["gene"] = "aA"
    return [*rows, dict.fromkeys(rows[0]) | {"label": HOSTILE[0]}]


def model_with(rows, coef, intercept, classes, decision=Decision(), *, log=False, degree=1, **fields):  # noqa: B008
    """A model with given weights on every column of `rows` but its label."""
    features = [name for name in rows[0] if name != "label"]
    encoding = fit_encoding(load_dataset(rows, target="label", features=features), log=log, degree=degree)
    kind = "perceptron" if decision.link == "none" else "logistic"
    weights = np.array(coef, dtype=float), np.array(intercept, dtype=float)
    return Model(kind, encoding, "label", tuple(classes), *weights, decision, **fields)


def mixed_model(n_classes, link="joint", **preparation):
    """Random weights that give each column the same say, so that a wrong reading of any one shows."""
    rows, classes = mixed_rows(400, seed=0), HOSTILE[-n_classes:]
    X = model_with(rows, [], [], classes, **preparation).design(rows)
    outputs = 1 if n_classes == 2 else n_classes
    coef = np.random.default_rng(2).normal(size=(outputs, X.shape[1])) / np.maximum(X.std(axis=0), 0.3)
    return model_with(rows, coef, -coef @ X.mean(axis=0), classes, Decision(link), **preparation)
