"""The report in ten lines for a terminal, and as JSON."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from linsep.data.cells import counted
from linsep.present.fit import learner_lines
from linsep.present.names import short
from linsep.present.page import wording
from linsep.present.page.wording import share
from linsep.present.terminal import print_line
from linsep.studies.report import Report


def _mistakes(report: Report) -> str:
    scores = report.estimate.scores
    wrong = scores.confusion - np.diag(scores.confusion.diagonal())
    text = f"{scores.rows - scores.correct:,} of {scores.rows:,}"
    if not wrong.any():
        return text
    actual, predicted = (wording.class_name(report, code) for code in divmod(int(wrong.argmax()), len(wrong)))
    return f"{text}; most often {actual} taken for {predicted} ({wrong.max():,})"


def print_summary(report: Report, page: Path, model_file: Path) -> None:
    dataset, estimate, scores = report.dataset, report.estimate, report.estimate.scores
    names = list(dataset.readings)
    learner = learner_lines(report.selection.recipe, report.model, report.trained.fit)[0]
    compared = len(report.selection.candidates)
    auc = "" if math.isnan(estimate.auc) else f"; ROC AUC {estimate.auc:.3f}"
    strongest = ", ".join(short(names[place]) for place in report.columns[:3])
    cautions = " ".join(wording.cautions(report))
    size = f"{counted(report.n_rows, 'row')}, {counted(len(names), 'feature')}"
    accuracy = f"{share(scores.accuracy)} (95% interval {wording.interval(report)})"
    accuracy += f", by {wording.method_name(report)}"
    if not report.selection.folds:
        fitted = f"{report.on_training.correct} of the {report.n_rows} rows"
        accuracy = fitted if estimate.method == "truth_table" else f"{fitted}; on new ones {accuracy}"
    lines = [
        ("Data", f"{size}, {len(dataset.classes):,} classes of {short(dataset.target)}"),
        ("Separable", wording.separable_counts(report)),
        ("Model", learner.removeprefix("Model: ")[:-1] + f" (the best of {compared})" * (compared > 1)),
        ("Accuracy", accuracy),
        ("Baseline", f"{share(scores.baseline)} by always guessing {wording.commonest(report)}"),
        ("Balanced", f"{share(scores.balanced_accuracy)}{auc}"),
        ("Mistakes", _mistakes(report)),
        ("Caution", cautions) if cautions else ("Leans on", strongest),
        ("Wrote", f"{page} and {model_file}"),
    ]
    print_line(wording.verdict(report))
    for label, text in lines:
        print_line(f"  {label:<10} {text}")


def report_json(report: Report, page: Path, model_file: Path) -> dict[str, Any]:
    dataset, estimate, scores = report.dataset, report.estimate, report.estimate.scores
    low, high = estimate.interval
    return {
        "verdict": wording.verdict(report),
        "separable": report.separable,
        "accuracy": {"estimate": scores.accuracy, "low": low, "high": high},
        "baseline": scores.baseline,
        "balanced_accuracy": scores.balanced_accuracy,
        "roc_auc": estimate.auc,
        "method": wording.method_name(report),
        "train_accuracy": report.on_training.accuracy,
        "rows": report.n_rows,
        "sample_rows": dataset.n_rows,
        "scored_rows": scores.rows,
        "target": dataset.target,
        "classes": dataset.classes,
        "confusion": scores.confusion,
        "model": report.model.kind,
        "description": report.selection.recipe.label,
        "settings": report.model.settings,
        "candidates": [
            {
                "description": one.recipe.label,
                "C": getattr(one.recipe.settings, "C", None),
                "accuracy": one.accuracy,
                "brier": one.brier,
            }
            for one in report.selection.candidates
        ],
        "pairs": [{"classes": one.classes, "separable": one.separable} for one in report.separability.pairs],
        "giveaways": [vars(one) for one in report.giveaways],
        "cautions": list(wording.cautions(report)),
        "notes": [*report.notes, *wording.preparation(report)],
        "seed": report.seed,
        "data_sha256": report.digest,
        "page": str(page),
        "saved": str(model_file),
    }
