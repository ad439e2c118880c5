"""The perceptron in plain Python, with the standard library alone.

Run it to learn setosa (0) against versicolor (1) from the first 100 Iris rows:

    python examples/plain_perceptron.py [IRIS_CSV]

It shares no code with linsep, so linsep's tests use it as their oracle.
"""

import csv
import sys
from pathlib import Path
from typing import NamedTuple

IRIS = Path(__file__).parent.parent / "src" / "linsep" / "data" / "samples" / "iris.csv"


class Result(NamedTuple):
    weights: list[float]
    bias: float
    epochs: int  # the final clean epoch counts
    mistakes: list[int]  # rows that called for a change, in each epoch
    steps: list[list[float]]  # the weights, bias last, after every row of every epoch

    @property
    def updates(self) -> int:
        return sum(self.mistakes)


def error(rule: str, score: float, label: int, theta: float) -> int:
    """How many times η·x this row adds to the weights."""
    target = 2 * label - 1
    if rule == "margin":
        return target if target * score <= theta else 0
    if rule == "sign":
        return target - ((score > 0) - (score < 0))
    if rule == "step":
        return label - (score > 0)
    if rule == "batch":
        return label - (score >= 0)
    raise ValueError(f"unknown rule {rule!r}")


def train(
    rows: list[list[float]],
    labels01: list[int],
    rule: str = "margin",
    theta: float = 0,
    eta: float = 1,
    start: float | list[float] = 0,
    max_epochs: int = 1000,
) -> Result:
    """`start` is one value for every weight, or a list with the bias last. Fractions stay exact."""
    inputs = [[*row, 1] for row in rows]  # the bias is the weight of a constant 1
    weights = list(start) if isinstance(start, list) else [start] * len(inputs[0])
    mistakes: list[int] = []
    steps = []
    while len(mistakes) < max_epochs and mistakes[-1:] != [0]:
        mistakes.append(0)
        pending: list[float] = [0] * len(weights)
        for number, (x, label) in enumerate(zip(inputs, labels01, strict=True), 1):
            score = sum(weight * value for weight, value in zip(weights, x, strict=True))
            size = error(rule, score, int(label), theta)
            mistakes[-1] += size != 0
            pending = [total + size * value for total, value in zip(pending, x, strict=True)]
            # The batch rule saves its changes up until the epoch's last row.
            if rule != "batch" or number == len(inputs):
                weights = [weight + eta * total for weight, total in zip(weights, pending, strict=True)]
                pending = [0] * len(weights)
            steps.append(weights)
    return Result(weights[:-1], weights[-1], len(mistakes), mistakes, steps)


def main(path: Path = IRIS) -> None:
    with path.open(newline="", encoding="utf-8") as file:
        table = [line for line in csv.reader(file) if line and line[0][0].isdigit()][:100]
    rows = [[float(cell) for cell in line[-5:-1]] for line in table]
    labels = [int(line[-1].endswith("versicolor")) for line in table]
    result = train(rows, labels, rule="step")
    scores = [sum(w * x for w, x in zip(result.weights, row, strict=True)) + result.bias for row in rows]
    right = sum((score > 0) == label for score, label in zip(scores, labels, strict=True))
    print(f"w = ({', '.join(f'{weight:g}' for weight in result.weights)}), b = {result.bias:g}")
    print(f"{result.epochs} epochs, {result.updates} updates, {right} of {len(rows)} right")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
