"""What `linsep fit` prints."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from linsep.data.cells import counted
from linsep.learn.fit import Fit
from linsep.model.exports.formula import rule_lines
from linsep.model.model import Model
from linsep.model.rule import MAX_DIGITS
from linsep.present.scores import evaluation_json, print_accuracies, print_confusion
from linsep.present.terminal import print_line
from linsep.studies.fit import FitStudy
from linsep.studies.training import Recipe

_MOST_WEIGHTS_PRINTED = 60
_FEWEST_DIGITS = 4
_HAND_DIGITS = 11  # all but a float's noise
_MOST_WEIGHTS_IN_JSON = 10_000
PERCEPTRON_STOPS = {
    "converged": "the last one had no mistake",
    "plateau": "it had stopped improving",
    "min_change": "no weight changed by --min-change",
    "max_iter": "--max-iter allows no more",
    "early_stopping": "the validation rows had stopped improving",
}
_OTHER_STOPS = {
    "max_iter": "It stopped at --max-iter, short of the optimum.",
    "no_finite_optimum": "No finite weights are best, so their size means nothing; use --C 1 or --firth.",
}


def learner_lines(recipe: Recipe, model: Model, fit: Fit) -> list[str]:
    """Which learner it was, and why it stopped where that matters."""
    settings = model.settings
    penalty = f", C = {settings['C']:g}" if "C" in settings and not settings.get("firth") else ""
    lines = [f"Model: {recipe.label}{penalty}."]
    if model.kind == "perceptron":
        work = counted(fit.n_iter, "epoch")
        if settings["rule"] != "batch":
            work += f" and {counted(int(fit.history['mistakes'].sum()), 'update')}"
        lines.append(f"It stopped after {work}: {PERCEPTRON_STOPS[fit.stop_reason]}.")
    elif fit.stop_reason in _OTHER_STOPS:
        lines.append(_OTHER_STOPS[fit.stop_reason])
    return lines


def _rows_line(study: FitStudy, out: Path | None) -> str:
    subject = f"The model saved in {out}" if out else "The model (not saved; --out saves it)"
    rows = study.train.scores.rows
    if study.test is None:
        return f"{subject} learned from all {rows:,} rows, so its accuracy on new rows is untested."
    return (
        f"{subject} learned from the {rows:,} training rows only; "
        f"--test-size 0 uses all {rows + study.test.scores.rows:,}."
    )


def print_training(study: FitStudy) -> None:
    """The learner, its accuracy and confusion matrix, and the rule if it is short."""
    model = study.model
    for line in [*learner_lines(study.recipe, model, study.fit), ""]:
        print_line(line)
    parts = [("train", study.train), *([("test", study.test)] if study.test else [])]
    print_accuracies("rows", parts)
    print_confusion("Test rows" if study.test else "Training rows", model.classes, parts[-1][1])
    if model.coef.size <= _MOST_WEIGHTS_PRINTED:
        # A student compares a textbook perceptron's weights with those worked by hand.
        by_hand = model.kind == "perceptron" and not model.settings["standardize"]
        digits = _HAND_DIGITS if by_hand else max(model.digits or MAX_DIGITS, _FEWEST_DIGITS)
        for line in ["", *rule_lines(replace(model, digits=digits))]:
            print_line(line)


def print_fit(study: FitStudy, out: Path | None) -> None:
    print_training(study)
    print_line()
    print_line(_rows_line(study, out))


def fit_json(study: FitStudy, out: Path | None) -> dict[str, Any]:
    model = study.model
    train = evaluation_json(study.train, model.classes)
    test = evaluation_json(study.test, model.classes) if study.test else None
    weights = {"columns": model.encoding.names, "coef": model.coef, "intercept": model.intercept}
    return {
        "model": model.kind,
        "description": study.recipe.label,
        "settings": model.settings,
        "saved": out and str(out),
        "target": model.target,
        "classes": model.classes,
        "n_iter": study.fit.n_iter,
        "stop_reason": study.fit.stop_reason,
        "train_rows": train["rows"],
        "test_rows": test["rows"] if test else 0,
        "train_accuracy": train["accuracy"],
        "test_accuracy": test and test["accuracy"],
        "baseline": (test or train)["baseline"],
        "train": train,
        "test": test,
        **(weights if model.coef.size <= _MOST_WEIGHTS_IN_JSON else {}),
    }
