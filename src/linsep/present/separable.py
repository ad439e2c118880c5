"""Separability verdicts and their proofs, as text and as JSON."""

from collections.abc import Sequence
from typing import Any

from linsep.data.cells import counted
from linsep.learn.decision import Decision
from linsep.model.exports.formula import rule_lines
from linsep.model.model import Model
from linsep.present.terminal import print_line, print_table
from linsep.studies.separable import SeparableStudy, Verdict

_MOST_PROOFS_UNASKED = 30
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
        scores = [
            f"score({name}) = "
            + "".join(
                f"{weight} × [{column}] + " for weight, column in zip(coef, study.encoding.names, strict=True)
            )
            + str(intercept)
            for name, coef, intercept in zip(
                classes[-len(verdict.coef) :], verdict.coef, verdict.intercept, strict=True
            )
        ]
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


def _print_verdicts(heading: str, verdicts: Sequence[Verdict]) -> None:
    print_line(
        f"{heading} ({sum(bool(verdict.separable) for verdict in verdicts):,} of {len(verdicts):,} do)"
    )
    header = ["classes", "separable", "fewest features", "margin", "mistake bound", "by chance"]
    width = len(header) if any(verdict.separable for verdict in verdicts) else 2
    print_table(header[:width], [_row(verdict)[:width] for verdict in verdicts], left=3)
    print_line()


def print_separable(study: SeparableStudy, all_proofs: bool) -> None:
    several = len(study.one_vs_rest) > 2
    verdicts = [*study.pairs, *(study.one_vs_rest if several else ())]
    _print_verdicts("Pairs that a linear rule separates, leaving the other classes aside", study.pairs)
    if several:
        _print_verdicts("Classes that a linear rule separates from all the rest", study.one_vs_rest)
        answer = _WORDS[study.joint.separable] + "*" * bool(study.joint.caveat)
        print_line(f"All classes at once, by the highest of one linear score for each: {answer}")
        print_line()
    proved = [(_title(verdict), verdict) for verdict in verdicts] + [("All at once", study.joint)] * several
    proved = [(title, verdict) for title, verdict in proved if verdict.separable is not None]
    brief = (
        len(proved) <= _MOST_PROOFS_UNASKED and len(proved) * len(study.encoding.names) <= _MOST_TERMS_UNASKED
    )
    if all_proofs or brief:
        for title, verdict in proved:
            print_line(title)
            for line in proof_lines(study, verdict):
                print_line(f"  {line}")
    elif proved:
        print_line("--proofs prints each verdict's rule or witness rows.")
    closing = [
        f"* {note}" if any(note == verdict.caveat for _, verdict in proved) else note for note in study.notes
    ]
    if lucky := sum(bool(verdict.chance and verdict.chance.likely) for verdict in verdicts):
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
        record |= {"coef": coef, "intercept": intercept}
        if len(coef) == 1:
            chance = verdict.chance
            record |= {
                "coef": coef[0],
                "intercept": intercept[0],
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
