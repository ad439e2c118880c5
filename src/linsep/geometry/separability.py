"""Whether a hyperplane separates two classes, with a proof either way."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from linsep.base.arrays import Floats, Ints
from linsep.base.threads import serial_blas
from linsep.geometry.budget import DEFAULT_SECONDS, Budget
from linsep.geometry.inputs import two_class_problem
from linsep.geometry.margin import measure_margin
from linsep.geometry.proof import prove


@dataclass(frozen=True)
class Separability:
    """A verdict and its proof. The fields that do not apply to the verdict are None.

    Attributes:
        separable: True, False, or None if the budget ran out first.
        classes: the two classes, sorted.
        coef, intercept: X·coef + intercept is above 0 on every row of the second class and below 0 on
            every row of the first. They are Fractions where the gap is too fine for floats to express.
        margin: the distance from that boundary to the nearest row, in X's units.
        margin_is_widest: whether no rule has a wider margin, to five digits.
        mistake_bound: Novikoff's limit on the updates of a perceptron that starts from zero on these columns.
        witness_rows: at most d + 2 rows, among which the convex hulls of the two classes already meet.
        witness_weights: their weights, which add up to 1 in each class and give both the same mean.
    """

    separable: bool | None
    classes: NDArray[Any]
    coef: NDArray[Any] | None = None
    intercept: Any = None
    margin: float | None = None
    margin_is_widest: bool | None = None
    mistake_bound: float | None = None
    witness_rows: Ints | None = None
    witness_weights: Floats | None = None

    def __bool__(self) -> bool:
        raise TypeError("A verdict can be undecided; test its .separable, which is True, False or None.")


def separability(
    X: Any, y: Any, *, budget_seconds: float = DEFAULT_SECONDS, margin: bool = True
) -> Separability:
    """Prove that a hyperplane strictly separates the two classes in y, or that none does.

    Each float counts as its shortest decimal, the value that was typed. The budget is counted in work,
    not by the clock, so the answer is the same on a busy machine. `margin=False` returns the first
    separating rule found instead of the widest.

    >>> gate = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> both = separability(gate, [0, 0, 0, 1])
    >>> both.separable, both.coef.round(6), round(both.intercept, 6), round(both.margin, 4)
    (True, array([2., 2.]), -3.0, 0.3536)
    >>> either = separability(gate, [0, 1, 1, 0])
    >>> either.separable, either.witness_rows
    (False, array([0, 1, 2, 3]))
    """
    problem, classes = two_class_problem(X, y)
    budget = Budget(budget_seconds)
    with serial_blas:
        proof = prove(problem, budget)
        widest = measure_margin(problem, proof, budget) if margin else None
    if proof.witness is not None:
        order = proof.witness.numbers.argsort()
        rows, weights = problem.rows(proof.witness.numbers[order]), 2 * proof.witness.weights[order]
        return Separability(False, classes, witness_rows=rows, witness_weights=weights)
    if proof.rule is None:
        return Separability(None, classes)
    rule = (widest.rule if widest else proof.rule)[0]
    measures = (widest.width, widest.is_widest, widest.mistake_bound) if widest else ()
    return Separability(True, classes, rule[:-1], rule.item(-1), *measures)
