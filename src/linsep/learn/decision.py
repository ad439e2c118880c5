"""From scores to classes and probabilities. NumPy only, so that predicting compiles nothing."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from linsep.base.arrays import Floats, Ints
from linsep.base.errors import LinsepError


@dataclass(frozen=True)
class Decision:
    """How a (rows, outputs) array of scores is read. One output scores the second of two classes."""

    link: Literal["none", "joint", "ovr"] = "none"  # how scores become probabilities
    zero_is_positive: bool = False
    theta: float | None = None  # the half-width of the undecided zone, for the rule that has one

    def classes(self, scores: Floats) -> Ints:
        """The index of each row's class. Among equal top scores the first class wins."""
        if scores.shape[1] > 1:
            return scores.argmax(axis=1)
        return self._positive(scores[:, 0]).view(np.int8)

    def outputs(self, scores: Floats) -> NDArray[np.int8]:
        """Each output read by itself: +1, -1, or 0 for undecided."""
        if self.theta:
            return (scores > self.theta).view(np.int8) - (scores < -self.theta).view(np.int8)
        return 2 * self._positive(scores).view(np.int8) - np.int8(1)

    def log_probabilities(self, scores: Floats) -> Floats:
        """(rows, classes), finite at any finite score."""
        self._require_link()
        if scores.shape[1] == 1:
            shortfall = np.log1p(np.exp(-abs(scores[:, 0])))
            return np.column_stack([np.minimum(sign * scores[:, 0], 0.0) - shortfall for sign in (-1, 1)])
        logits = -np.logaddexp(0.0, -scores) if self.link == "ovr" else scores
        logits = logits - logits.max(axis=1, keepdims=True)
        return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))

    def probabilities(self, scores: Floats) -> Floats:
        """The same, at one exponential for each score."""
        self._require_link()
        with np.errstate(all="ignore"):
            odds = np.exp(scores)
            if scores.shape[1] == 1:
                against = np.empty((len(odds), 2))
                against[:, :1], against[:, 1:] = odds, 1 / odds
                against += 1
                return np.reciprocal(against, out=against)
            odds = 1 / (1 + 1 / odds) if self.link == "ovr" else odds
            totals = np.einsum("ij->i", odds)
            odds *= (1 / totals)[:, None]
        if (extreme := ~((totals > 1e-8) & (totals < 1e300))).any():
            odds[extreme] = np.exp(self.log_probabilities(scores[extreme]))
        return odds

    def _require_link(self) -> None:
        if self.link == "none":
            raise LinsepError(
                "A perceptron gives scores, not probabilities; train a logistic model for those."
            )

    def _positive(self, scores: Floats) -> NDArray[np.bool_]:
        return scores >= 0 if self.zero_is_positive else scores > 0
