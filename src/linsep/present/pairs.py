"""A pairs study as text, as JSON and as the columns of a CSV file."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from linsep.base.arrays import Floats
from linsep.data.cells import counted
from linsep.present.terminal import print_line, print_table
from linsep.studies.pair_verdicts import Verdict
from linsep.studies.pairs import Cell, PairsStudy

_MOST_CELLS_PRINTED = 500
_MOST_FEATURES_PRINTED = 40
_WORDS = {True: "yes", False: "no", None: "undecided"}


def accuracy_text(value: float) -> str:
    """Two decimals, at which one mistake never rounds away."""
    return "-" if np.isnan(value) else f"{min(value, 0.99) if value < 1 else value:.2f}"


def _means(accuracies: Floats) -> Floats:
    """The mean over the cells that have a score, for each repeat."""
    scored = accuracies[~np.isnan(accuracies[..., 0])]
    return scored.mean(axis=0) if len(scored) else accuracies[0, 0]


def _spread(values: Floats) -> Floats:
    return values.std(axis=-1, ddof=1) if values.shape[-1] > 1 else np.full(values.shape[:-1], np.nan)


def print_pairs(study: PairsStudy, verdicts: Mapping[Cell, Verdict]) -> None:
    repeats = study.data.plan.repeats

    def score(values: Floats) -> str:
        varied = repeats > 1 and not np.isnan(values[0])
        return accuracy_text(values.mean()) + (f" ± {_spread(values):.2f}" if varied else "")

    def row(cell: Cell) -> list[str]:
        verdict = verdicts.get(cell)
        return [
            " / ".join(study.class_names(cell)),
            ", ".join(study.feature_names(cell)),
            score(study.train[cell]),
            score(study.test[cell]),
            f"{study.epochs[cell].mean():,.0f}",
            _WORDS[verdict.separable] if verdict else "-",
            f"{verdict.rows - verdict.errors:,} of {verdict.rows:,}"
            if verdict and verdict.errors is not None
            else "-",
        ]

    shown = sorted(study.best_first[:_MOST_CELLS_PRINTED])
    print_table(
        ["classes", "features", "train", "test", "epochs", "separable", "best line"], map(row, shown), 2
    )
    if len(shown) < len(study.cells):
        print_line(
            f"These are the best {len(shown):,} of {len(study.cells):,} cells; --json and --out give all."
        )
    print_line()
    means = [
        f"{name} {values.mean():.3f}" + (f" ± {_spread(values):.3f}" if repeats > 1 else "")
        for name, values in (("train", _means(study.train)), ("test", _means(study.test)))
        if not np.isnan(values[0])
    ]
    over = f" (± is the standard deviation over {repeats:,} splits)" if repeats > 1 else ""
    print_line(f"Mean accuracy over {counted(len(study.cells), 'cell')}: {', '.join(means)}{over}.")
    if repeats == 1 and len(means) > 1:
        print_line("One split is a lottery: --repeats 50 gives means and spreads.")
    print_line()
    _print_ranking(study)


def _ranked(study: PairsStudy) -> list[dict[str, Any]]:
    studied = {feature.name for feature in study.data.features}
    return [
        {"feature": name, "relevance": relevance, "auc": study.data.aucs[name], "studied": name in studied}
        for name, relevance in study.ranking.items()
    ]


def _print_ranking(study: PairsStudy) -> None:
    ranked, picked = _ranked(study), study.trial is not None
    print_line("Features by relevance (the mean training accuracy of the cells that use the feature):")
    print_table(
        ["feature", "relevance", "AUC alone", *["studied"] * picked],
        [
            [
                one["feature"],
                f"{one['relevance']:.3f}",
                f"{one['auc']:.3f}",
                *[_WORDS[one["studied"]]] * picked,
            ]
            for one in ranked[:_MOST_FEATURES_PRINTED]
        ],
    )
    if len(ranked) > _MOST_FEATURES_PRINTED:
        print_line(f"and {len(ranked) - _MOST_FEATURES_PRINTED:,} more, which --json lists.")


def _measures(study: PairsStudy, verdicts: Mapping[Cell, Verdict]) -> dict[str, list[Any]]:
    """A list for each measure, with an entry for each cell."""
    arrays = {"train_accuracy": study.train.mean(axis=2), "test_accuracy": study.test.mean(axis=2)}
    if study.data.plan.repeats > 1:
        arrays |= {"train_std": _spread(study.train), "test_std": _spread(study.test)}
        arrays |= {"test_min": study.test.min(axis=2), "test_max": study.test.max(axis=2)}
    arrays["epochs"] = study.epochs.mean(axis=2)
    measures = {name: np.ma.masked_invalid(values).ravel().tolist() for name, values in arrays.items()}
    found = [verdicts.get(cell) for cell in study.cells]
    measures["separable"] = [verdict and verdict.separable for verdict in found]
    measures["best_line_errors"] = [verdict and verdict.errors for verdict in found]
    measures["best_line_rows"] = [verdict and verdict.rows for verdict in found]
    return measures


def pairs_json(study: PairsStudy, verdicts: Mapping[Cell, Verdict]) -> dict[str, Any]:
    classes = [study.class_names(Cell(place, 0)) for place in range(len(study.class_pairs))]
    features = [study.feature_names(Cell(0, place)) for place in range(len(study.feature_pairs))]
    weights = study.weights[:, :, 0].reshape(-1, 3)
    fields = {
        "classes": [classes[cell.classes] for cell in study.cells],
        "features": features * len(classes),
        **_measures(study, verdicts),
        "coef": weights[:, :2].tolist(),
        "intercept": weights[:, 2].tolist(),
    }
    return {
        "cells": [dict(zip(fields, values, strict=True)) for values in zip(*fields.values(), strict=True)],
        "mean_train_accuracy": _means(study.train).mean(),
        "mean_test_accuracy": _means(study.test).mean(),
        "repeats": study.data.plan.repeats,
        "feature_ranking": _ranked(study),
    }


def pairs_columns(study: PairsStudy, verdicts: Mapping[Cell, Verdict]) -> dict[str, list[Any]]:
    names = zip(*(study.class_names(cell) + study.feature_names(cell) for cell in study.cells), strict=True)
    headings = ("class_a", "class_b", "feature_a", "feature_b")
    return dict(zip(headings, map(list, names), strict=True)) | _measures(study, verdicts)
