"""Every separability question of a table: each class pair, each class against the rest, and all at once."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import combinations
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linsep.base.arrays import Floats, Ints
from linsep.base.errors import check_limit
from linsep.base.progress import progress
from linsep.base.threads import serial_blas
from linsep.data.dataset import Dataset
from linsep.data.encoding import Encoding
from linsep.geometry.budget import DEFAULT_SECONDS, Budget, OutOfBudget
from linsep.geometry.chance import Chance, chance_of_separation
from linsep.geometry.checks import separates
from linsep.geometry.fewest import fewest_features
from linsep.geometry.margin import measure_margin
from linsep.geometry.problem import Problem
from linsep.geometry.proof import Proof, prove
from linsep.learn.decision import Decision
from linsep.model.rule import MAX_DIGITS, Rule
from linsep.studies.members import Members
from linsep.studies.separable_design import Design, design_of

MAX_CLASSES = 200
FEWEST_SHARE = 1 / 6  # of the budget, for all the searches for few features; one gets a fifth of that
_FIRST_TRY_SECONDS = 0.05
_SECONDS_PER_UNKNOWN = 1.3e-4  # of a pair's verdict, with the search not compiled
_SECONDS_WORTH_COMPILING = 12
FILLED = "The rule is proved with missing numbers filled in by the mean; their true values could break it."
_GUESSED = "The witness has a row with a filled-in number or a pooled rare category, so it depends on those."


@dataclass(frozen=True)
class Verdict:
    """The answer to one question. What does not apply, or did not fit in the budget, is None or empty.

    `classes` holds a pair, one class (against the rest), or every class (the joint model).
    """

    classes: tuple[str, ...]
    separable: bool | None
    # (outputs, columns) and (outputs,): one output, above 0 for the last of `classes`, or one for each class.
    coef: NDArray[Any] | None = None
    intercept: NDArray[Any] | None = None
    digits: int | None = None  # the rule still separates when rounded to so many
    margin: float | None = None
    margin_is_widest: bool | None = None
    mistake_bound: float | None = None
    fewest_features: tuple[str, ...] = ()  # these suffice
    fewest_at_least: int | None = None  # and fewer than this many do not
    chance: Chance | None = None
    witness_rows: tuple[int, ...] = ()  # positions in the data set
    witness_lines: tuple[int, ...] = ()  # their lines in the file
    witness_classes: tuple[str, ...] = ()
    caveat: str | None = None


@dataclass(frozen=True)
class SeparableStudy:
    pairs: tuple[Verdict, ...]
    one_vs_rest: tuple[Verdict, ...]
    joint: Verdict
    encoding: Encoding  # its `names` are the columns of each rule
    notes: tuple[str, ...]


@dataclass
class _Question:
    groups: tuple[tuple[int, ...], ...]  # the classes on each side
    verdict: Verdict
    proof: Proof = field(default_factory=Proof)
    rests: Sequence["_Question"] = ()  # of the joint model: each class against the rest


def separable_study(
    dataset: Dataset,
    *,
    degree: int = 1,
    budget_seconds: float = DEFAULT_SECONDS,
    seed: int = 0,
    measures: bool = True,
) -> SeparableStudy:
    """The budget goes to the verdicts first, then to the `measures`: margins, chance and the fewest features.

    >>> from linsep.data.dataset import load_dataset
    >>> [pair.separable for pair in separable_study(load_dataset("iris")).pairs]
    [True, True, False]
    """
    names, codes = dataset.classes, range(len(dataset.classes))
    check_limit("classes to tell apart pair by pair", len(names), MAX_CLASSES, "pick some with --classes")
    design = design_of(dataset, degree)
    steps = comb(len(names), 2) * min(design.points.n_columns, 2 * dataset.n_rows // len(names))
    compiles = len(names) > 2 and min(steps * _SECONDS_PER_UNKNOWN, budget_seconds) > _SECONDS_WORTH_COMPILING
    work = _Work(dataset, design, Budget(budget_seconds, compiles=compiles), seed)
    pairs = [_Question(((a,), (b,)), Verdict((names[a], names[b]), None)) for a, b in combinations(codes, 2)]
    rests = [
        _Question((tuple(other for other in codes if other != code), (code,)), Verdict((names[code],), None))
        for code in codes
    ]
    joint = _Question(tuple((code,) for code in codes), Verdict(names, None), rests=rests)
    with serial_blas, np.errstate(all="ignore"):
        work.decide(pairs)
        if len(names) == 2:
            work.describe(pairs if measures else [], budget_seconds)
            joint = pairs[0]
            rests[0].verdict = _mirrored(joint.verdict)
            rests[1].verdict = replace(joint.verdict, classes=names[1:])
        else:
            _pass_on_witnesses(pairs, rests, joint)
            work.decide([*rests, joint])
            work.describe([*pairs, *rests, joint] if measures else [], budget_seconds)
    verdicts = [tuple(question.verdict for question in group) for group in (pairs, rests)]
    notes = _notes(work.design.encoding, [*verdicts[0], *verdicts[1], joint.verdict], budget_seconds)
    return SeparableStudy(verdicts[0], verdicts[1], joint.verdict, work.design.encoding, tuple(notes))


def _mirrored(verdict: Verdict) -> Verdict:
    """A pair's verdict, as its first class against the other."""
    if verdict.coef is None or verdict.intercept is None:
        return replace(verdict, classes=verdict.classes[:1])
    return replace(verdict, classes=verdict.classes[:1], coef=-verdict.coef, intercept=-verdict.intercept)


def _pass_on_witnesses(pairs: list[_Question], rests: list[_Question], joint: _Question) -> None:
    """Rows that keep a pair from separating do the same to either class against the rest, and to all."""
    failed = [pair for pair in pairs if pair.verdict.separable is False]
    for pair in sorted(failed, key=lambda pair: (bool(pair.verdict.caveat), len(pair.verdict.witness_rows))):
        for question in (*(rests[code] for (code,) in pair.groups), joint):
            if question.verdict.separable is None:
                question.verdict = replace(pair.verdict, classes=question.verdict.classes)


def _notes(encoding: Encoding, verdicts: list[Verdict], budget_seconds: float) -> Iterator[str]:
    if any(column.kind == "category" for column in encoding.columns):
        yield "The verdicts are about this encoding: each level of a category is a column of 0 or 1."
    if encoding.degree == 2:
        yield "A rule may use squares and products of columns, and its margin is measured among those."
    yield from dict.fromkeys(verdict.caveat for verdict in verdicts if verdict.caveat)
    if any(verdict.separable is None for verdict in verdicts):
        yield (
            f"Undecided means that no proof was found in a budget of {budget_seconds:g} s; "
            "give linsep separable a larger --budget, or fewer --features or --classes."
        )


class _Work:
    def __init__(self, dataset: Dataset, design: Design, budget: Budget, seed: int) -> None:
        self.dataset, self.design, self.budget, self.seed = dataset, design, budget, seed
        self.members = Members(dataset.y, len(dataset.classes))

    def decide(self, questions: list[_Question]) -> None:
        """Every question gets a quick try, so that a hard one cannot starve the easy ones."""
        for label, least in (("Proving", _FIRST_TRY_SECONDS), ("Proving the harder cases", None)):
            waiting = [question for question in questions if question.verdict.separable is None]
            if least is None or len(waiting) > 1:
                self._share(label, waiting, self._decide, self.budget.part(self.budget.left), least)

    def describe(self, questions: list[_Question], budget_seconds: float) -> None:
        ruled = [question for question in questions if question.proof.rule is not None]
        self._share("Widening the margins", ruled, self._widen, self.budget.part(self.budget.left * 0.8))
        two_sided = [question for question in ruled if len(question.groups) == 2]
        self._share("Shuffling the labels", two_sided, self._chance, self.budget.part(self.budget.left / 2))
        allowed = FEWEST_SHARE * budget_seconds
        allowed = min(allowed, len(ruled) * allowed / 5)
        self._share("Looking for few features", ruled, self._fewest, self.budget.part(allowed))

    def _share(
        self,
        label: str,
        questions: list[_Question],
        step: Callable[[_Question, Budget], None],
        budget: Budget,
        least: float | None = None,
    ) -> None:
        """With `least`, a question gets no more than that or half its share; else up to 3 times its share."""
        with progress(label, len(questions)) as advance:
            for done, question in enumerate(questions):
                share = budget.left / (len(questions) - done)
                with suppress(OutOfBudget):
                    step(question, budget.part(3 * share if least is None else max(least, share / 2)))
                advance(1)

    def _problem(self, question: _Question, budget: Budget, clean: bool = False) -> tuple[Problem, Ints]:
        """The question's rows, or only the `clean` ones that the encoding took as they were."""
        points, y = self.design.points, self.dataset.y
        codes = [code for group in question.groups for code in group]
        size = int(self.members.sizes[codes].sum())
        budget.spend(calls=20, cells=size * (20 + 3 * points.X.size / points.n_rows))
        rows = self.members.of(codes)
        if clean:
            rows = rows[~(self.design.filled | self.design.pooled)[rows]]
        side = np.zeros(len(self.dataset.classes), dtype=np.intp)
        for place, group in enumerate(question.groups):
            side[list(group)] = place
        chosen = points if len(rows) == len(y) else points.take(rows)
        return Problem(chosen, side[y[rows]], len(question.groups)), rows

    def _decide(self, question: _Question, budget: Budget) -> None:
        problem, rows = self._problem(question, budget)
        question.proof = proof = _joined(question.rests, problem, budget) or prove(problem, budget)
        if proof.rule is not None:
            caveat = FILLED if self.design.filled[rows].any() else None
            question.verdict = _with_rule(
                replace(question.verdict, separable=True, caveat=caveat), proof.rule
            )
        elif proof.witness is not None:
            self._refute(question, rows[problem.rows(proof.witness.numbers)])
            if question.verdict.caveat:
                problem, rows = self._problem(question, budget, clean=True)
                if len(np.unique(problem.y)) > 1 and (witness := prove(problem, budget).witness):
                    self._refute(question, rows[problem.rows(witness.numbers)])

    def _refute(self, question: _Question, rows: Ints) -> None:
        rows = np.unique(rows)
        question.verdict = Verdict(
            question.verdict.classes,
            False,
            witness_rows=tuple(rows.tolist()),
            witness_lines=tuple(self.dataset.table.lines[rows].tolist()),
            witness_classes=tuple(self.dataset.classes[code] for code in self.dataset.y[rows]),
            caveat=_GUESSED if (self.design.filled[rows] | self.design.pooled[rows]).any() else None,
        )

    def _widen(self, question: _Question, budget: Budget) -> None:
        problem, rule = self._problem(question, budget)[0], question.proof.rule
        if margin := measure_margin(problem, question.proof, budget):
            rule = margin.rule
            question.verdict = replace(
                _with_rule(question.verdict, rule),
                margin=margin.width,
                margin_is_widest=margin.is_widest,
                mistake_bound=margin.mistake_bound,
            )
        if rule is not None and rule.dtype != object:
            question.verdict = replace(question.verdict, digits=_digits(problem, rule, budget))

    def _chance(self, question: _Question, budget: Budget) -> None:
        chance = chance_of_separation(self._problem(question, budget)[0], budget, self.seed)
        question.verdict = replace(question.verdict, chance=chance)

    def _fewest(self, question: _Question, budget: Budget) -> None:
        assert question.proof.rule is not None
        weights = np.abs(question.proof.rule[:, :-1].astype(np.float64)).max(axis=0)
        found = fewest_features(self._problem(question, budget)[0], self.design.owners, weights, budget)
        names = tuple(self.design.encoding.columns[place].name for place in found.features)
        question.verdict = replace(question.verdict, fewest_features=names, fewest_at_least=found.at_least)


def _joined(rests: Sequence[_Question], problem: Problem, budget: Budget) -> Proof | None:
    """If every class has a rule against the rest, those rules are scores for the joint model."""
    rules = [rest.proof.rule for rest in rests if rest.proof.rule is not None]
    if not rests or len(rules) < len(rests):
        return None
    scores = np.vstack(rules).astype(np.float64)
    rule = scores[1:] - scores[0]
    return Proof(rule) if separates(problem, rule, budget) else None


def _with_rule(verdict: Verdict, rule: NDArray[Any]) -> Verdict:
    if len(rule) > 1:
        rule = np.vstack([np.zeros_like(rule[:1]), rule])
    return replace(verdict, coef=rule[:, :-1], intercept=rule[:, -1])


def _digits(problem: Problem, rule: Floats, budget: Budget) -> int | None:
    for digits in range(3, MAX_DIGITS + 1):
        short = Rule(rule[:, :-1], rule[:, -1], Decision()).rounded(digits)
        if separates(problem, np.column_stack([short.coef, short.intercept]), budget):
            return digits
    return None
