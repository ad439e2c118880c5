"""The report's findings as plain sentences, for the page and the terminal."""

from collections.abc import Iterator, Sequence

import numpy as np

from linsep.data.cells import is_boolean, listed
from linsep.data.encoding import NumberColumn
from linsep.present.names import short
from linsep.present.scores import percent
from linsep.studies.report import Report
from linsep.studies.separable import Verdict

_MOST_GIVEAWAYS_NAMED = 3
_MOST_WITNESS_LINES = 12
_LOPSIDED = 0.8  # the share of the commonest class


def share(value: float) -> str:
    return percent(value, 1)


def class_name(report: Report, code: int) -> str:
    """A class in a sentence. A number or a yes means nothing without its column's name."""
    name = short(report.dataset.classes[code])
    is_word = any(map(str.isalpha, name)) and not is_boolean([name.lower()])
    return name if is_word else f"{short(report.dataset.target, 24)} = {name}"


def _rule(report: Report) -> str:
    return "linear rule" if report.selection.recipe.degree == 1 else "rule with squares and products"


def verdict(report: Report) -> str:
    rule, count, pairs = _rule(report), len(report.dataset.classes), report.separability.pairs
    classes = (
        f"{class_name(report, 0)} from {class_name(report, 1)}" if count == 2 else f"all {count:,} classes"
    )
    if report.separable is None:
        return f"It is undecided whether a {rule} separates {classes}."
    if report.separable:
        return f"A {rule} separates {classes}."
    if count == 2:
        return f"No {rule} fully separates {classes}."
    overlapping = [pair.classes for pair in pairs if pair.separable is False]
    if not overlapping:
        return f"No one {rule} separates {classes} at once."
    total = count * (count - 1) // 2
    at_least = "at least " * (sum(pair.separable is not None for pair in pairs) < total)
    if len(overlapping) == 1:
        which = " and ".join(
            class_name(report, report.dataset.classes.index(name)) for name in overlapping[0]
        )
    else:
        which = (
            "all pairs"
            if len(overlapping) == total
            else f"{at_least}{len(overlapping):,} of the {total:,} pairs"
        )
    return f"No {rule} separates {classes}: {which} overlap."


def interval(report: Report) -> str:
    return " to ".join(map(share, report.estimate.interval))


def commonest(report: Report) -> str:
    return class_name(report, int(report.estimate.scores.support.argmax()))


def separable_counts(report: Report) -> str:
    """Such as "2 of 3 pairs, 1 of 3 classes against the rest"."""

    def count(verdicts: Sequence[Verdict], noun: str) -> str:
        undecided = sum(one.separable is None for one in verdicts)
        proved = sum(bool(one.separable) for one in verdicts)
        return f"{proved:,} of {len(verdicts):,} {noun}" + f" ({undecided:,} undecided)" * bool(undecided)

    study = report.separability
    if len(report.dataset.classes) == 2:
        return {True: "yes, proved", False: "no, proved", None: "undecided"}[report.separable]
    if len(study.one_vs_rest) < len(report.dataset.classes):
        return count(study.pairs, "pairs of the most confused classes")
    return f"{count(study.pairs, 'pairs')}, {count(study.one_vs_rest, 'classes against the rest')}"


def scored_row(report: Report) -> str:
    return "table row" if report.estimate.method == "truth_table" else "held-out row"


def method(report: Report) -> str:
    """How the accuracy was measured."""
    selection, estimate = report.selection, report.estimate
    if estimate.method == "truth_table":
        return "The accuracy is measured on the rows that the rule learned, since there can be no others."
    steps = "the preparation of the columns, the choice of model or its training"
    if len(selection.candidates) == 1:
        steps = "the preparation of the columns or the training"
    if estimate.method == "separate":
        rows = f"The accuracy is measured on {len(estimate.rows):,} of the rows, drawn at random. Each"
    else:
        rows = f"The accuracy is measured by {method_name(report)}: each row"
    repeated = selection.repeats > 1 and estimate.method == "nested"
    median = f" Of {selection.repeats} such runs on different folds, this is the middle one." * repeated
    return f"{rows} was predicted without having any part in {steps}.{median}"


def method_name(report: Report) -> str:
    if report.estimate.method == "truth_table":
        return "checking the whole truth table"
    if report.estimate.method == "separate":
        return f"{len(report.estimate.rows):,} held-out rows"
    nested = "nested " * (len(report.selection.candidates) > 1)
    folds = f"{report.selection.folds}-fold" if report.selection.folds else "leave-one-out"
    return f"{nested}{folds} cross-validation"


def _lucky_pairs(report: Report) -> int:
    return sum(bool(pair.chance and pair.chance.likely) for pair in report.separability.pairs)


def chance_remark(report: Report) -> str:
    lucky, pairs = _lucky_pairs(report), len(report.separability.pairs)
    where = f"In {lucky:,} of the {pairs:,} pairs, the" if pairs > 1 else "The"
    return bool(lucky) * (
        f"{where} rows are so few for the columns that even meaningless labels would often separate, "
        "so a separation says little about new rows."
    )


def cautions(report: Report) -> Iterator[str]:
    """What a reader must know before quoting the figures, the most pressing first."""
    dataset, scores = report.dataset, report.estimate.scores
    if report.giveaways:
        top, *others = report.giveaways
        names = listed((one.column for one in others), _MOST_GIVEAWAYS_NAMED)
        also = f" The same goes for {names}." * bool(others)
        yield (
            f"The column {listed([top.column])} gives the class away: by itself it gets "
            f"{share(top.accuracy)} right.{also} If it is known only after the class is, "
            "leave it out with --features."
        )
    if dataset.n_rows < report.n_rows:
        yield (
            f"The choice of model, the accuracy, the mistakes and the plots come from a sample of "
            f"{dataset.n_rows:,} rows. The rule learned from all {report.n_rows:,}, and each verdict holds "
            "for them all."
        )
    if report.estimate.method == "truth_table":
        yield (
            f"The {dataset.n_rows} rows are a truth table, with every combination of the columns, so none "
            "was held out. If the class is not certain for each, they are too few to judge a rule."
        )
    elif report.selection.folds == 0:
        yield (
            f"{dataset.n_rows} rows are too few to tell how a rule will do on new ones: leaving one out "
            f"changes the problem. The rule gets {report.on_training.correct} of them right."
        )
    elif report.estimate.interval[0] <= scores.baseline:
        yield f"The accuracy is not clearly better than that of always guessing {commonest(report)}."
        if scores.baseline >= _LOPSIDED and not report.selection.recipe.class_weight:
            yield "To find more of the rare rows, at the cost of false alarms, add --class-weight balanced."
    if report.selection.folds and 2 * _lucky_pairs(report) > len(report.separability.pairs):
        yield chance_remark(report)
    alone = np.flatnonzero(np.bincount(dataset.y) == 1)
    if len(alone) and report.estimate.method == "nested":
        yield (
            f"There is only one row of {listed((dataset.classes[code] for code in alone), 5)}. Such a row "
            "counts as a mistake, since no other row can teach its class."
        )


def preparation(report: Report) -> Iterator[str]:
    """What the chosen recipe does to the columns, beyond what reading the file did."""
    encoding, recipe = report.model.encoding, report.selection.recipe
    logged = [c.name for c in encoding.columns if isinstance(c, NumberColumn) and c.log_floor is not None]
    if logged:
        yield (
            f"The rule takes the natural logarithm of {listed(logged, 8)}. A value under half the column's "
            "smallest positive one, such as 0, counts as that half."
        )
    if encoding.products:
        yield f"The rule also uses {len(encoding.products):,} squares and products of columns."
    if recipe.class_weight:
        yield "In training, each class counts the same, however few its rows."
    if copies := round((1 - report.estimate.distinct) * report.dataset.n_rows):
        yield (
            f"Copies of earlier rows: {copies:,}. Each is held out together with its original, so that no "
            "rule is scored on a row that it learned, and the interval counts the two as one."
        )
    if report.selection.rows < report.dataset.n_rows:
        yield f"The model search and the learning curves use a sample of {report.selection.rows:,} rows."


def pair_finding(report: Report, pair: Verdict, confused: int) -> str:
    """A pair's verdict with its evidence, and how often the rule takes one class for the other."""
    if pair.separable is None:
        found = "Undecided: no proof either way was found."
    elif pair.separable:
        found = "Separable: a rule gets every row of these two right, checked in exact arithmetic."
        if pair.fewest_features:
            count, names = len(pair.fewest_features), listed(pair.fewest_features)
            found += f" It needs only {names if len(names) <= 80 else f'{count:,} of the columns'}."
        if pair.chance and pair.chance.likely:
            found += " With so few rows, that could well be chance."
    else:
        lines = pair.witness_lines
        more = f" and {len(lines) - _MOST_WITNESS_LINES:,} more" * (len(lines) > _MOST_WITNESS_LINES)
        shown = ", ".join(map(str, lines[:_MOST_WITNESS_LINES]))
        found = (
            f"Not separable. The proof is {len(lines):,} rows that no rule can satisfy: lines {shown}{more}."
        )
    if pair.caveat:
        found += " The proof rests on filled-in or pooled values."
    times = "once" if confused == 1 else f"{confused:,} times"
    mixed = f"took one for the other {times}" if confused else "never confused them"
    return f"{found} On the {scored_row(report)}s, the model {mixed}."
