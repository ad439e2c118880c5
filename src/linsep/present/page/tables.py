"""The rows of the page's tables, each bounded whatever the size of the data."""

from html import escape
from typing import Any, NamedTuple

import numpy as np

from linsep.base.arrays import Floats
from linsep.base.errors import LinsepError
from linsep.model.exports import excel, export_model
from linsep.model.model import Model
from linsep.studies.report import Report
from linsep.studies.select import Candidate, Selection

MAX_MISTAKES_LISTED = 200
MAX_EXPORT_BYTES = 400_000  # for all the formats together
_MOST_WEIGHTS_TO_EXPORT = 5000
_MISTAKE_COLUMNS = 6
_MOST_TERMS = 16
_MOST_SCORES = 7
_EXPORT_TITLES = {"formula": "Formula", "excel": "Excel", "python": "Python", "sql": "SQL"}


class Export(NamedTuple):
    to: str
    title: str
    text: str  # empty where the rule is too long for the page, or for the format
    remark: str


class Term(NamedTuple):
    name: str
    weights: list[str]  # one for each score; none where the classes are too many
    pull: float  # as a share of the largest
    favours: int  # the class that a higher value points to


def exports(model: Model) -> list[Export]:
    found, room = [], MAX_EXPORT_BYTES
    for to, title in _EXPORT_TITLES.items():
        text, remark = "", f"Too long for this page. To write it out: linsep export model.json --to {to}"
        try:
            if model.coef.size <= _MOST_WEIGHTS_TO_EXPORT:
                whole = str(export_model(model, to))
                if (size := len(escape(whole).encode())) <= room:
                    room -= size
                    text, remark = whole.rstrip("\n"), excel.placement(model) if to == "excel" else ""
        except LinsepError as error:
            remark = str(error)
        found.append(Export(to, title, text, remark))
    return found


def terms(report: Report) -> tuple[list[Term], list[str]]:
    """The columns of the design that pull hardest, and each score's constant."""
    model, pulls = report.model, report.influence
    rule = model.rule.rounded(model.digits)
    favoured = rule.coef.argmax(axis=0) if len(rule.coef) > 1 else (rule.coef[0] > 0).astype(int)

    def written(weights: Floats) -> list[str]:
        numbers = weights.tolist() if len(weights) <= _MOST_SCORES else []
        return [repr(number + 0.0).removesuffix(".0").replace("-", "−") for number in numbers]

    return [
        Term(
            model.encoding.names[place],
            written(rule.coef[:, place]),
            pulls[place] / (pulls.max() or 1),
            favoured[place],
        )
        for place in np.argsort(-pulls, kind="stable")[:_MOST_TERMS]
    ], written(rule.intercept)


def mistakes(report: Report) -> dict[str, Any]:
    """The first misclassified rows, with their cells in the most influential columns as they were typed."""
    estimate, names = report.estimate, list(report.dataset.readings)
    wrong = np.flatnonzero(estimate.predicted != report.dataset.y[estimate.rows])[:MAX_MISTAKES_LISTED]
    rows = report.dataset.take(estimate.rows[wrong])
    columns = [names[place] for place in sorted(report.columns[:_MISTAKE_COLUMNS])]
    cells = zip(*(rows.table.text(name) for name in columns), strict=True) if len(wrong) else ()
    listed = zip(rows.table.lines, rows.y, estimate.predicted[wrong], cells, strict=True)
    return {"columns": columns, "rows": list(listed)}


def families(selection: Selection) -> list[Candidate]:
    """The best of each learner and scaling, the chosen one first. A logistic family has one for each C."""

    best: dict[str, Candidate] = {}
    for candidate in sorted(selection.candidates, key=lambda one: np.nan_to_num(one.brier, nan=np.inf)):
        if candidate.recipe.label not in best or candidate.recipe == selection.recipe:
            best[candidate.recipe.label] = candidate
    return sorted(best.values(), key=lambda one: (one.recipe != selection.recipe, -one.accuracy))
