"""A sweep as text, as JSON and as the columns of a CSV file."""

from math import isnan
from typing import Any

import numpy as np

from linsep.data.cells import counted
from linsep.present.terminal import print_line, print_table
from linsep.studies.sweep import Sweep
from linsep.studies.sweep_effects import Response
from linsep.studies.sweep_grid import value_text

RESULT_NAMES = {"epochs": "epochs", "accuracy": "accuracy", "all_outputs_accuracy": "all outputs right"}
_MOST_PRINTED = 10


def _values(sweep: Sweep, number: int) -> dict[str, str]:
    values = sweep.settings[number].values
    return {name: value_text(values[name]) if name in values else "" for name in sweep.grid}


def _whole(numbers: Any) -> list[int | None]:
    return [None if isnan(number) else int(number) for number in numbers.tolist()]


def _measures(sweep: Sweep) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = {
        "epochs": sweep.epochs.tolist() if sweep.folds else _whole(sweep.epochs),
        "stop_reason": sweep.stop_reasons,
    }
    for place, name in enumerate(sweep.set_names):
        columns[f"{name}_correct"] = sweep.correct[:, place].tolist()
        if sweep.all_right is not None:
            columns[f"{name}_all_outputs_right"] = _whole(sweep.all_right[:, place])
        columns[f"{name}_rows"] = [int(sweep.rows[place])] * len(sweep.settings)
    for name, scores in sweep.results.items():
        columns.setdefault(name, np.ma.masked_invalid(scores).tolist())
    columns["same_as"] = [
        first + 1 if first < number else None for number, first in enumerate(sweep.same_as.tolist())
    ]
    return columns


def sweep_columns(sweep: Sweep) -> dict[str, list[Any]]:
    """Settings are numbered from 1."""
    values = [_values(sweep, number) for number in range(len(sweep.settings))]
    named = {name: [row[name] for row in values] for name in sweep.grid}
    return {"setting": list(range(1, len(values) + 1)), **named, **_measures(sweep)}


def _scores(sweep: Sweep) -> list[str]:
    return [name for name in sweep.results if name != "epochs"]


def sweep_json(sweep: Sweep) -> dict[str, Any]:
    measures = _measures(sweep)
    rows = [
        {
            "setting": number + 1,
            **setting.values,
            **{name: column[number] for name, column in measures.items()},
        }
        for number, setting in enumerate(sweep.settings)
    ]
    best = {
        "best" if score == "accuracy" else "best_all_outputs": rows[sweep.ranking(score)[0]]
        for score in _scores(sweep)
    }
    effects = [
        {
            "factor": effect.name,
            "values": effect.values,
            **{
                name: {"means": one.means, "spread": one.spread, "variance_share": one.share}
                for name, one in effect.responses.items()
            },
        }
        for effect in sweep.effects
    ]
    counts = {"settings": len(rows), "distinct_models": len(np.unique(sweep.same_as)), "folds": sweep.folds}
    return {**counts, **best, "effects": effects, "rows": rows}


def print_sweep(sweep: Sweep) -> None:
    rows = counted(sweep.rows[1:].sum(), "row")
    total, distinct = len(sweep.settings), len(np.unique(sweep.same_as))
    how = (
        f"{sweep.folds}-fold cross-validation on"
        if sweep.folds
        else f"{counted(len(sweep.rows) - 1, 'test file')} with"
    )
    print_line(f"{counted(total, 'setting')} trained on {sweep.source}, and scored by {how} {rows}.")
    if distinct < total:
        print_line(
            f"They give only {counted(distinct, 'different model')}; the CSV's same_as says which are alike."
        )
    print_line()
    _print_leaders(sweep)
    print_line()
    for score in _scores(sweep):
        best = int(sweep.ranking(score)[0])
        by = (
            ""
            if sweep.all_right is None
            else " by argmax"
            if score == "accuracy"
            else " by all outputs right"
        )
        named = " ".join(f"{name}={text}" for name, text in _values(sweep, best).items() if text)
        tied = int((sweep.results[score] == sweep.results[score][best]).sum()) - 1
        ties = f", tied with {counted(tied, 'other')}" if tied else ""
        print_line(f"Best{by}: {named} (setting {best + 1}; {sweep.results[score][best]:.2%}{ties}).")
    if distinct > 1:
        print_line("The best was picked on these same rows, so expect it to do a little worse on new ones.")
    if sweep.effects:
        print_line()
        _print_effects(sweep)


def _print_leaders(sweep: Sweep) -> None:
    """In a long sweep each model is listed once, so that its copies do not crowd out the others."""
    ranking, copies = sweep.ranking(), np.bincount(sweep.same_as)
    if len(ranking) > _MOST_PRINTED:
        ranking = ranking[np.sort(np.unique(sweep.same_as[ranking], return_index=True)[1])][:_MOST_PRINTED]
        print_line(f"The best {counted(len(ranking), 'model')}:")
    if sweep.all_right is not None:
        print_line("Counts are: right by argmax / with all outputs right.")

    def row(number: int) -> list[object]:
        counts = [f"{count:,}" for count in sweep.correct[number]]
        if sweep.all_right is not None:
            counts = [
                f"{left} / {'-' if right is None else f'{right:,}'}"
                for left, right in zip(counts, _whole(sweep.all_right[number]), strict=True)
            ]
        scores = [f"{sweep.results[score][number]:.2%}".replace("nan%", "-") for score in _scores(sweep)]
        ending = [f"{round(sweep.epochs[number], 1):g}", sweep.stop_reasons[number]]
        return [
            number + 1,
            *_values(sweep, number).values(),
            *ending,
            *counts[1:],
            " / ".join(scores),
            copies[sweep.same_as[number]] - 1 or "",
        ]

    sets = [f"{name} ({rows:,})" for name, rows in zip(sweep.set_names[1:], sweep.rows[1:], strict=True)]
    print_table(
        ["setting", *sweep.grid, "epochs", "stop", *sets, "accuracy", "copies"], map(row, ranking.tolist()), 0
    )


def _print_effects(sweep: Sweep) -> None:
    def cell(name: str, response: Response) -> str:
        spread = f"{response.spread:,.1f}" if name == "epochs" else f"{100 * response.spread:.1f} points"
        return f"{spread} {f'({response.share:.0%})':>6}"

    print_line(
        "How far each factor moves the mean, from its lowest to its highest (and its share of the variance):"
    )
    effects = sorted(sweep.effects, key=lambda effect: -effect.responses["accuracy"].spread)
    print_table(
        ["factor", *(RESULT_NAMES[name] for name in effects[0].responses)],
        [[effect.name, *(cell(*item) for item in effect.responses.items())] for effect in effects],
    )
