"""In the place of `linsep pairs`: FILE TARGET EPOCHS [--top N | --features A,B].

It trains on as many rows as linsep does, and gives no verdicts or best lines.
"""

import json
import sys
from itertools import combinations
from math import comb, isqrt

import numpy as np
from scipy import sparse, stats
from shared import on_every_core, perceptron, read_frame, read_rows
from sklearn.model_selection import train_test_split

path, target, epochs, *choice = sys.argv[1:]
if choice[:1] == ["--features"]:
    table, labels = read_frame(path, target)
    X, labels = table.select(choice[1].split(",")).to_numpy(), labels.to_numpy()
else:
    X, labels = read_rows(path, target, {})
classes, y = np.unique(labels, return_inverse=True)
class_pairs = list(combinations(range(len(classes)), 2))
cells = len(class_pairs) * comb(int(choice[1]) if choice[:1] == ["--top"] else X.shape[1], 2)
share = np.clip(100_000_000 // cells, 1000, 100_000) / np.sort(np.bincount(y))[-2:].sum()
if share < 1:
    X, _, y, _ = train_test_split(X, y, train_size=share, stratify=y, random_state=0)
X = X.toarray() if sparse.issparse(X) else X
X = np.asfortranarray((X - X.mean(axis=0)) / np.maximum(X.std(axis=0), 1e-12))
held = np.random.default_rng(0).random(len(y)) < 0.2
model = perceptron(int(epochs))


def cells_of(task):
    (first, second), feature_pairs = task
    inside = (y == first) | (y == second)
    used = np.unique(feature_pairs)
    parts = [(X[:, used][rows].T.copy(), y[rows] == second) for rows in (inside & ~held, inside & held)]
    constant = [np.mean(truth == (parts[0][1].mean() > 0.5)) for _, truth in parts]
    results = []
    for features in used.searchsorted(feature_pairs):
        train, test = ((columns[features].T, truth) for columns, truth in parts)
        if train[1].all() or not train[1].any():  # a class with no training row
            results.append([1.0, np.nan])
            continue
        w, b = model.fit(*train).coef_[0], model.intercept_[0]
        learned = [np.mean((rows @ w + b > 0) == truth) for rows, truth in (train, test)]
        # Where two features say little, the weights can do far worse than naming the commoner class.
        results.append(max(learned, constant, key=lambda accuracies: accuracies[0]))
    return results


def study(features):
    """The feature pairs, and (class pairs, feature pairs, 2) accuracies."""
    pairs = np.array(list(combinations(features, 2)))
    tasks = [(one, part) for one in class_pairs for part in np.array_split(pairs, 1 + len(pairs) // 200)]
    return pairs, np.concatenate(on_every_core(cells_of, tasks)).reshape(len(class_pairs), -1, 2)


features = np.arange(X.shape[1])
if choice[:1] == ["--top"]:  # of two classes: a trial of the pairs among the features of the highest AUC
    ranks = stats.rankdata(X[~held], axis=0)
    features = np.argsort(-abs(ranks[y[~held] == 1].mean(axis=0) - ranks.mean()))[: isqrt(10_000)]
    pairs, trial = study(features)
    relevance = [trial[:, (pairs == feature).any(axis=1), 0].mean() for feature in features]
    features = features[np.argsort(relevance)[-int(choice[1]) :]]
accuracies = study(features)[1].reshape(-1, 2)
print(json.dumps({"cells": accuracies.tolist(), "mean_train_accuracy": accuracies[:, 0].mean()}))
