"""A trace as text, Markdown, CSV, LaTeX or JSON, with numbers as a student would write them."""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from linsep.base.arrays import Floats
from linsep.data.cells import counted
from linsep.present.fit import PERCEPTRON_STOPS
from linsep.present.terminal import printable, table_lines
from linsep.studies.trace import SURE_DIGITS, TraceStudy

_SHORT_DIGITS = 5
_ROWS_ON_A_PAGE = 42
_LATEX = {symbol: f"\\{symbol}" for symbol in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after a line break, a bare bracket would open an argument
    "*": "{*}",
    "η": r"$\eta$",
    "θ": r"$\theta$",
}


class Column(NamedTuple):
    name: str  # for CSV
    title: str
    latex: str
    cells: list[str]


def write_numbers(values: Floats, shorten: bool = True) -> list[str]:
    """In full if they all end soon; otherwise, as after a random start, to a few digits."""
    flat = values.ravel().tolist()
    cells = {value: f"{value:.{15 if value.is_integer() else SURE_DIGITS}g}" for value in set(flat)}
    if shorten and any(
        len(cell.lstrip("-0.").partition("e")[0]) > SURE_DIGITS - 1 for cell in cells.values() if "." in cell
    ):
        cells = {
            value: f"{value:.{_SHORT_DIGITS}g}" if "." in cell else cell for value, cell in cells.items()
        }
    return [cells[value] for value in flat]


def write_weights(weights: Floats) -> str:
    *coef, bias = write_numbers(weights)
    return f"w = ({', '.join(coef)}), b = {bias}"


def trace_columns(study: TraceStudy, shorten: bool = True) -> list[Column]:
    """A line for each output of each step."""
    outputs, width = study.start.shape

    def plain(name: str, values: Iterable[object]) -> Column:
        return Column(name, name, name, list(map(str, values)))

    def vector(values: Floats, names: list[tuple[str, str, str]], shorten: bool) -> list[Column]:
        cells = write_numbers(values, shorten)
        return [Column(*name, cells[place :: len(names)]) for place, name in enumerate(names)]

    inputs = [(f"x{i}", f"x{i}", f"$x_{{{i}}}$") for i in range(1, width)]
    weights = [(f"w{i}", f"w{i}", f"$w_{{{i}}}$") for i in range(1, width)] + [("b", "b", "$b$")]
    changes = [(f"change_{name}", f"Δ{name}", f"$\\Delta {latex[1:]}") for name, _, latex in weights]
    return [
        plain("epoch", study.epoch.repeat(outputs)),
        plain("row", study.row.repeat(outputs) + 1),
        *([plain("unit", study.units * len(study.row))] if outputs > 1 else []),
        *vector(study.inputs.repeat(outputs, axis=0), inputs, False),
        plain("net", write_numbers(study.net, shorten)),
        plain("output", study.output.ravel()),
        plain("target", study.target.ravel()),
        *vector(study.change, changes, shorten),
        *vector(study.weights, weights, shorten),
    ]


def opening(study: TraceStudy) -> list[str]:
    """The sentences above the table."""
    settings = study.settings
    theta = f", θ = {settings.theta:g}" if settings.rule == "margin" else ""
    lines = [f"Rule {settings.rule}, η = {settings.eta0:.{SURE_DIGITS}g}{theta}."]
    if len(study.units) == 1 and len(study.classes) == 2:
        low = 0 if settings.rule in ("step", "batch") else -1
        lines[0] += f" The target is 1 for class {study.units[0]}, and {low} for the other."
    names = [f"x{place} is {name}" for place, name in enumerate(study.features, 1) if name != f"x{place}"]
    if names:
        lines.append("; ".join(names if len(names) < 13 else [*names[:3], "and so on"]) + ".")
    if settings.rule == "batch":
        lines.append("The changes of a whole epoch are added up, and made at its last row.")
    if settings.multiclass == "joint" and len(study.units) > 1:
        lines.append(
            "The unit with the highest net wins; an update moves the row's own unit and its best rival."
        )
    if settings.standardize:
        lines.append("The rule learns on rescaled columns; the table is in the file's units.")
    return lines + _weight_lines("Start", study.start, study)


def closing(study: TraceStudy) -> list[str]:
    """The sentences below it."""
    work = f"{counted(study.updates, 'update')} in {counted(study.fit.n_iter, 'epoch')}"
    ending = f"{work}: {PERCEPTRON_STOPS[study.fit.stop_reason]}."
    kept = "End" if study.settings.keep == "last" else f"Kept ({study.settings.keep})"
    return [*remarks(study), ending, *_weight_lines(kept, study.end, study)]


def remarks(study: TraceStudy) -> list[str]:
    """What a reader of the bare table must be told."""
    if study.covered_steps == study.total_steps:
        return list(study.notes)
    cut = f"The trace is cut: it shows the first {study.covered_steps:,} of {study.total_steps:,} steps."
    return [f"{cut} The option --max-steps lists more, up to a million weights in all.", *study.notes]


def _weight_lines(when: str, weights: Floats, study: TraceStudy) -> list[str]:
    if (weights == weights[0]).all():
        values = set(write_numbers(weights))
        if weights.shape[1] > 7 and len(values) == 1:
            return [f"{when}: every weight is {values.pop()}."]
        return [f"{when}: {write_weights(weights[0])}."]
    return [f"{when}, {unit}: {write_weights(row)}." for unit, row in zip(study.units, weights, strict=True)]


def _rows(columns: list[Column], escape: Callable[[str], str], number: str = "{}") -> list[tuple[str, ...]]:
    cells = (map(escape if column.name == "unit" else number.format, column.cells) for column in columns)
    return list(zip(*cells, strict=True))


def trace_text(study: TraceStudy) -> str:
    columns = trace_columns(study)
    header, rule, *lines = table_lines([column.title for column in columns], _rows(columns, str), left=0)
    epochs = columns[0].cells
    # A blank line parts the epochs, unless most of them have only a line or two.
    parted = len(epochs) > 3 * len(set(epochs))
    body = [
        "\n" * (parted and place > 0 and epochs[place] != epochs[place - 1]) + line
        for place, line in enumerate(lines)
    ]
    above, below = (map(printable, sentences) for sentences in (opening(study), closing(study)))
    return "\n".join([*above, "", header, rule, *body, "", *below, ""])


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|$~&#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))


def trace_markdown(study: TraceStudy) -> str:
    columns = trace_columns(study)
    rows = [[column.title for column in columns], ["--:"] * len(columns), *_rows(columns, _markdown)]
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    above, below = ("\n".join(map(_markdown, sentences)) for sentences in (opening(study), closing(study)))
    return f"{above}\n\n{table}\n\n{below}\n"


def _latex(text: str) -> str:
    return re.sub("-(?=-)", "-{}", "".join(_LATEX.get(letter, letter) for letter in printable(text)))


def trace_latex(study: TraceStudy) -> str:
    """To `\\input` in a document. A table too long for a page is a longtable."""
    columns = trace_columns(study)
    epochs = columns[0].cells
    is_long = len(epochs) > _ROWS_ON_A_PAGE
    environment = "longtable" if is_long else "tabular"
    groups = {"x1", "net", "change_w1", "w1"}
    layout = "".join("|" * (column.name in groups) + "r" for column in columns)
    lines = [r"% Needs \usepackage{longtable}."] if is_long else []
    lines += [*map(_latex, opening(study)), "", r"\medskip\noindent", rf"\begin{{{environment}}}{{{layout}}}"]
    lines.append(" & ".join(column.latex for column in columns) + r" \\ \hline" + r" \endhead" * is_long)
    for place, row in enumerate(_rows(columns, _latex, "${}$")):
        ends_epoch = epochs[place + 1 : place + 2] != [epochs[place]]
        cells = re.sub(r"(?<=\d)e\+?(-?)0*(\d+)\$", r" \\cdot 10^{\1\2}$", " & ".join(row))
        lines.append(cells + r" \\" + r" \hline" * ends_epoch)
    lines += [rf"\end{{{environment}}}", "", r"\medskip", *map(_latex, closing(study)), ""]
    return "\n".join(lines)


def trace_json(study: TraceStudy) -> dict[str, Any]:
    """Each step has a list with an entry per output; weights and changes have the bias last."""
    fields = {
        "epoch": study.epoch,
        "row": study.row + 1,
        "input": study.inputs,
        "net": study.net,
        "output": study.output,
        "target": study.target,
        "change": study.change,
        "weights": study.weights,
    }
    lists = [np.asarray(values).tolist() for values in fields.values()]
    return {
        "rule": study.settings.rule,
        "features": study.features,
        "units": study.units,
        "epochs": study.fit.n_iter,
        "updates": study.updates,
        "stop_reason": study.fit.stop_reason,
        "coef": study.end[:, :-1],
        "intercept": study.end[:, -1],
        "start": study.start,
        "total_steps": study.total_steps,
        "truncated": study.covered_steps < study.total_steps,
        "steps": [dict(zip(fields, step, strict=True)) for step in zip(*lists, strict=True)],
    }
