"""Separability of a stream. A "no" on its sample is a proof. A "yes" is checked on every row.

The rows that break a rule the worst join the sample, and the questions are asked again.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from linsep.base.arrays import Floats, Ints
from linsep.base.progress import progress
from linsep.data.dataset import Dataset
from linsep.data.encoding import Encoding
from linsep.data.labels import NO_LABEL, row_codes
from linsep.data.stream_rows import bare_rows, with_rows
from linsep.data.stream_split import StreamSplit
from linsep.data.table import Table
from linsep.geometry.budget import Budget
from linsep.geometry.checks import broken_inequalities, separates
from linsep.geometry.problem import Problem
from linsep.studies.separable import FILLED, SeparableStudy, Verdict, separable_study
from linsep.studies.separable_design import table_points

MAX_ROUNDS = 10
_MOST_NEW_ROWS = 5000  # in a round, shared among the broken rules
_FEWEST_NEW_ROWS = 20
_NO_LIMIT = 1e12
_UNSETTLED = "A rule separates a sample of the rows, but none was found that holds for them all."


class _Claim(NamedTuple):
    sides: Ints  # of each class; -1 for one that takes no part
    rule: Any  # (sides - 1, columns + 1)


def _claim(verdict: Verdict, classes: Sequence[str]) -> _Claim:
    assert verdict.coef is not None and verdict.intercept is not None
    rule = np.column_stack([verdict.coef, verdict.intercept])
    if len(verdict.classes) == 1:
        return _Claim(np.array([name in verdict.classes for name in classes], np.intp), rule)
    sides = [verdict.classes.index(name) if name in verdict.classes else -1 for name in classes]
    return _Claim(np.array(sides), rule[1:] if len(rule) > 1 else rule)


def _breaches(
    target: str,
    codes: Mapping[str, int],
    encoding: Encoding,
    claims: list[_Claim],
    most: int,
    number: int,
    piece: Table,
) -> list[Floats]:
    """For each claim, the worst rows that break it: their leads, their piece and their positions."""
    y = row_codes(piece.coded(target), codes)
    found: list[list[Floats]] = [[np.empty((0, 3))] for _ in claims]
    labelled = np.flatnonzero(y >= 0)
    step = max(piece.n_rows * len(encoding.columns) // encoding.row_values(piece.rows_in_all or 0), 1000)
    for rows in (labelled[first : first + step] for first in range(0, len(labelled), step)):
        points = table_points(encoding, piece.take(rows))
        for claim, breaches in zip(claims, found, strict=True):
            sides = claim.sides[y[rows]]
            own = np.flatnonzero(sides >= 0)
            if len(own):
                problem = Problem(
                    points if len(own) == len(rows) else points.take(own), sides[own], len(claim.rule) + 1
                )
                broken, leads = _broken_rows(problem, claim.rule, most)
                breaches.append(np.column_stack([leads, np.full(len(leads), number), rows[own[broken]]]))
    return [np.concatenate(breaches) for breaches in found]


@np.errstate(all="ignore")
def _broken_rows(problem: Problem, rule: Any, most: int) -> tuple[Ints, Floats]:
    if rule.dtype == object:
        rows = problem.rows(broken_inequalities(problem, rule, Budget(_NO_LIMIT)))[:most]
        return rows, np.zeros(len(rows))
    if separates(problem, rule, Budget(_NO_LIMIT)):
        return np.arange(0), np.zeros(0)
    leads = problem.float_leads(rule)[0]
    rows = np.argsort(leads, kind="stable")[:most]
    return rows, leads[rows]


def _worst(most: int, left: list[Floats], right: list[Floats]) -> list[Floats]:
    joined = map(np.concatenate, zip(left, right, strict=True))
    return [rows[np.argsort(rows[:, 0], kind="stable")[:most]] for rows in joined]


def separable_stream(split: StreamSplit, dataset: Dataset, **options: Any) -> SeparableStudy:
    """`dataset` is the stream's sample, or some of its classes."""
    stream, filled = split.stream, (split.whole.counts < split.whole.rows).any()
    places = {name: code for code, name in enumerate(dataset.classes)}
    codes = {
        label: places.get(stream.sample.classes[code], NO_LABEL)
        for label, code in stream.codes.items()
        if code >= 0
    }
    with progress("Checking every row") as advance:
        for rounds_left in reversed(range(MAX_ROUNDS)):
            study = separable_study(dataset, **options)
            claimed = [one for one in (*study.pairs, *study.one_vs_rest, study.joint) if one.separable]
            # With two classes, all the questions are one.
            claims = [_claim(one, dataset.classes) for one in claimed[: 1 if len(places) == 2 else None]]
            most = max(_MOST_NEW_ROWS // max(len(claims), 1), _FEWEST_NEW_ROWS)
            check = partial(_breaches, dataset.target, codes, study.encoding, claims, most)
            jobs = [(partial(check, number), piece) for number, piece in enumerate(stream.pieces)]
            breaches = stream.store.fold(jobs, partial(_worst, most)) if claims else []
            if not any(map(len, breaches)) or not rounds_left:
                break
            wanted = np.unique(np.concatenate(breaches)[:, 1:].astype(np.int64), axis=0)
            fetch = partial(bare_rows, dataset.target, codes, dataset.readings)
            fetches = [
                (partial(fetch, wanted[wanted[:, 0] == number, 1]), stream.pieces[number])
                for number in np.unique(wanted[:, 0])
            ]
            dataset = with_rows(dataset, list(stream.store.run(fetches)))
            advance(1)
    breaches *= len(claimed) if len(places) == 2 else 1
    broken = {id(verdict) for verdict, rows in zip(claimed, breaches, strict=True) if len(rows)}

    def checked(verdict: Verdict) -> Verdict:
        if not verdict.separable:
            return verdict
        if id(verdict) in broken:
            return Verdict(verdict.classes, None, caveat=_UNSETTLED)
        # Margins and the like were measured on the sample alone.
        return Verdict(
            verdict.classes, True, verdict.coef, verdict.intercept, caveat=FILLED if filled else None
        )

    pairs, rests = tuple(map(checked, study.pairs)), tuple(map(checked, study.one_vs_rest))
    how = (
        f"The proofs were sought on a sample of {dataset.n_rows:,} rows. Rows that no rule gets right "
        f"are a proof for all {stream.n_rows:,}; each separating rule was checked on every one of them."
    )
    caveats = filter(None, (one.caveat for one in (*pairs, *rests, checked(study.joint))))
    return replace(
        study,
        pairs=pairs,
        one_vs_rest=rests,
        joint=checked(study.joint),
        notes=tuple(dict.fromkeys((how, *study.notes, *caveats))),
    )
