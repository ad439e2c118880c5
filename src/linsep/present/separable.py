"""Separability verdicts and their proofs, as text and as JSON."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from linsep.data.cells import counted
from linsep.learn.decision import Decision
from linsep.model.exports.formula import rule_lines
from linsep.model.model import Model
from linsep.present.terminal import print_line, print_table
from linsep.studies.separable import SeparableStudy, Verdict

_MOST_PROOFS_UNASKED = 7  # those of three classes
_MOST_TERMS_UNASKED = 400
_MOST_FEATURES_NAMED = 4
_WORDS = {True: "yes", False: "no", None: "undecided"}


def proof_lines(study: SeparableStudy, verdict: Verdict) -> list[str]:
    """A verdict's rule, in few digits that are proved to separate too, or its witness by line numbers."""
    if verdict.coef is None or verdict.intercept is None:
        if not verdict.witness_rows:
            return []
        lines: dict[str, list[str]] = {}
        for name, line in zip(verdict.witness_classes, verdict.witness_lines, strict=True):
            lines.setdefault(name, []).append(str(line))
        groups = "; ".join(
            f"{name} on line{'s' * (len(own) > 1)} {', '.join(own)}" for name, own in lines.items()
        )
        return [f"No rule gets these {len(verdict.witness_rows):,} rows all right: {groups}."]
    classes = verdict.classes if len(verdict.classes) > 1 else ("another", *verdict.classes)
    if verdict.coef.dtype == object:
        factors = [*(f" × [{column}]" for column in study.encoding.names), ""]
        scores = []
        for name, coef, intercept in zip(
            classes[-len(verdict.coef) :], verdict.coef, verdict.intercept, strict=True
        ):
            terms = zip([*coef, intercept], factors, strict=True)
            total = " ".join(
                f"{'+-'[weight < 0]} {abs(weight)}{factor}" for weight, factor in terms if weight
            )
            scores.append(f"score({name}) = {total.removeprefix('+ ') or 0}")
        return [
            *scores,
            "The highest score wins, and a class without one scores 0. Floats are too coarse for this.",
        ]
    model = Model(
        "perceptron",
        study.encoding,
        "",
        classes,
        verdict.coef,
        verdict.intercept,
        Decision(),
        digits=verdict.digits,
    )
    return rule_lines(model)


def fewest_text(verdict: Verdict) -> str:
    features = verdict.fewest_features
    if not features:
        return ""
    exact = verdict.fewest_at_least == len(features)
    count = f"{len(features):,}" if exact else f"{verdict.fewest_at_least} to {len(features):,}"
    return f"{count}: {', '.join(features)}" if len(features) <= _MOST_FEATURES_NAMED else count


def _title(verdict: Verdict) -> str:
    if len(verdict.classes) > 2:
        return "all at once"
    return " / ".join(verdict.classes) if len(verdict.classes) > 1 else f"{verdict.classes[0]} / the rest"


def _row(verdict: Verdict) -> list[str]:
    margin, bound, chance = verdict.margin, verdict.mistake_bound, verdict.chance
    return [
        _title(verdict),
        _WORDS[verdict.separable] + "*" * bool(verdict.caveat),
        fewest_text(verdict),
        "" if margin is None else f"{'' if verdict.margin_is_widest else '≥ '}{margin:.4g}",
        "" if bound is None else f"{bound:,.0f}" if bound < 1e9 else f"{bound:.2e}",
        "" if chance is None else f"{chance.probability:.0%}" if chance.probability >= 0.01 else "<1%",
    ]


def _print_verdicts(question: str, verdicts: Sequence[Verdict]) -> None:
    answers = Counter(_WORDS[verdict.separable] for verdict in verdicts)
    tally = ", ".join(f"{answers[word]:,} {word}" for word in _WORDS.values() if answers[word])
    print_line(f"{question} {tally if len(verdicts) > 1 else next(iter(answers)).capitalize()}.")
    header = ["classes", "separable", "fewest features", "margin", "mistake bound", "by chance"]
    rows = [_row(verdict) for verdict in verdicts]
    used = [place for place in range(len(header)) if any(row[place] for row in rows)]
    table = [[row[place] for place in used] for row in (header, *rows)]
    print_table(table[0], table[1:], left=sum(place < 3 for place in used))
    print_line()


def _print_proofs(study: SeparableStudy, verdicts: Sequence[Verdict]) -> None:
    """One witness can answer several questions, and is printed once."""
    titles: dict[tuple[str, ...], list[str]] = {}
    for verdict in verdicts:
        titles.setdefault(tuple(proof_lines(study, verdict)), []).append(_title(verdict))
    for lines, questions in titles.items():
        print_line("; ".join(questions))
        for line in lines:
            print_line(f"  {line}")


def print_separable(study: SeparableStudy, all_proofs: bool) -> None:
    questions: dict[str, Sequence[Verdict]] = {"Does a linear rule separate the two classes?": study.pairs}
    if len(study.pairs) > 1:
        questions = {
            "Does a linear rule separate each pair, leaving the other classes aside?": study.pairs,
            "Does one separate each class from all the rest?": study.one_vs_rest,
            "Does the highest of one linear score for each class get every row right?": [study.joint],
        }
    for question, answers in questions.items():
        _print_verdicts(question, answers)
    proved = [
        verdict for answers in questions.values() for verdict in answers if verdict.separable is not None
    ]
    terms = sum(verdict.coef.size for verdict in proved if verdict.coef is not None)
    if all_proofs or (len(proved) <= _MOST_PROOFS_UNASKED and terms <= _MOST_TERMS_UNASKED):
        _print_proofs(study, proved)
    else:
        print_line("--proofs prints each verdict's rule or witness rows; --classes A,B asks about one pair.")
    closing = [f"* {note}" if any(note == one.caveat for one in proved) else note for note in study.notes]
    if lucky := sum(bool(verdict.chance and verdict.chance.likely) for verdict in proved):
        closing.append(
            f"In {counted(lucky, 'case')} the rows are so few for the columns that meaningless labels would "
            'often separate too ("by chance"), so a yes says little about new rows.'
        )
    for line in ([""] if proved and closing else []) + closing:
        print_line(line)


def _numbers(values: Any) -> Any:
    """Fractions become text such as "1/3", which JSON cannot round."""
    return values if values is None or values.dtype != object else values.astype(str)


def _record(verdict: Verdict) -> dict[str, Any]:
    record: dict[str, Any] = {"separable": verdict.separable}
    if verdict.coef is not None:
        coef, intercept = _numbers(verdict.coef), _numbers(verdict.intercept)
        chance = verdict.chance
        record |= {
            "coef": coef[0] if len(coef) == 1 else coef,
            "intercept": intercept[0] if len(coef) == 1 else intercept,
            "margin": verdict.margin,
            "margin_is_widest": verdict.margin_is_widest,
            "mistake_bound": verdict.mistake_bound,
            "fewest_features": verdict.fewest_features or None,
            "fewest_at_least": verdict.fewest_at_least,
            "chance": chance and vars(chance) | {"likely": chance.likely},
        }
    elif verdict.witness_rows:
        record |= {
            name: getattr(verdict, name) for name in ("witness_rows", "witness_lines", "witness_classes")
        }
    return record | {"caveat": verdict.caveat}


def separable_json(study: SeparableStudy) -> dict[str, Any]:
    return {
        "pairs": [{"classes": verdict.classes} | _record(verdict) for verdict in study.pairs],
        "one_vs_rest": [{"class": verdict.classes[0]} | _record(verdict) for verdict in study.one_vs_rest],
        "joint": {"classes": study.joint.classes} | _record(study.joint),
        "columns": study.encoding.names,
        "notes": study.notes,
    }
