"""A quadratic model of the objective: a rough Hessian, corrected by L-BFGS from the latest steps."""

import numpy as np

from linsep.base.arrays import Bools, Floats, Ints
from linsep.base.threads import thread_map
from linsep.kernels.lbfgs import precondition, two_loops
from linsep.kernels.quadratic import factorise, lasso_of, lasso_step, sweep
from linsep.learn.logistic.curvature import Curvature
from linsep.learn.logistic.frame import Penalty

_MAX_MEMORY_VALUES = 1 << 22
_MAX_SWEEPS = 50
_PRECISION = 1e-3  # of a step with an L1 term


class Preconditioner:
    """Solves (curvature + ridge)·x = g."""

    def __init__(self, curvature: Curvature, ridge: Floats, outputs: int) -> None:
        self.outputs = outputs
        blocks, size, _ = curvature.shape
        self.factors = with_ridge(curvature, ridge)
        self.least_pivot = 1.0
        if size == 1:
            self.factors = 1 / np.where(self.factors > 1e-100, self.factors, 1.0)
            return
        if blocks == 1:
            _pin_shifts(self.factors[0], outputs, np.ones(size, bool))
        spread = thread_map if size > 200 else map
        self.least_pivot = min(spread(lambda block: factorise(block, size), list(self.factors)))

    def solve(self, gradient: Floats) -> Floats:
        precondition(self.factors, self.outputs, x := gradient.copy())
        return x


class Pairs:
    """The latest steps s, and the changes y of the gradient over them, in a ring."""

    def __init__(self, size: int) -> None:
        ring = min(max(_MAX_MEMORY_VALUES // size, 5), 20)
        self.vectors, self.bends = np.empty((ring, 2, size)), np.empty((2, ring))  # see `two_loops`
        self.first = self.count = 0

    @property
    def places(self) -> list[int]:
        """Oldest first."""
        return [(self.first + age) % len(self.vectors) for age in range(self.count)]

    def clear(self) -> None:
        self.count = 0

    def add(self, step: Floats, change: Floats) -> None:
        if (bend := float(step.dot(change))) > 0:
            at = (self.first + self.count) % len(self.vectors)
            self.vectors[at, 0], self.vectors[at, 1], self.bends[0, at] = step, change, bend
            if self.count < len(self.vectors):
                self.count += 1
            else:
                self.first = (at + 1) % len(self.vectors)


def with_ridge(curvature: Curvature, ridge: Floats) -> Floats:
    matrices = curvature.astype(np.float64)
    np.einsum("bjj->bj", matrices)[...] += ridge.reshape(len(matrices), -1)
    return matrices


def _pin_shifts(hessian: Floats, outputs: int, pinned: Bools) -> None:
    """Adding one amount to a column's weight in every class changes no probability. Give that a curvature."""
    if outputs > 1:
        size = len(hessian) // outputs
        columns, by_class = np.flatnonzero(pinned[:size]), hessian.reshape(outputs, size, outputs, size)
        by_class[:, columns, :, columns] += np.einsum("kjkj->jk", by_class).min(axis=1)[columns, None, None]


class LocalModel:
    def __init__(self, curvature: Curvature, penalty: Penalty, outputs: int) -> None:
        self.outputs = outputs
        self.pairs = Pairs(len(penalty.ridge))
        self.moved = np.zeros(len(penalty.ridge), bool)  # the weights that some step has changed
        self.penalty, self.curvature = penalty, curvature
        self.damping: Floats | float = 0.0
        self.scale = 1.0  # how many times the rough Hessian fell short along the latest step
        self.set_penalty(penalty)

    def set_curvature(self, curvature: Curvature, damping: Floats | float) -> None:
        self.curvature, self.damping = curvature, damping
        self.preconditioner = Preconditioner(curvature, self.penalty.ridge + damping, self.outputs)

    def set_penalty(self, penalty: Penalty) -> None:
        """What was learned about the loss still holds."""
        places, old = self.pairs.places, self.penalty.ridge
        self.penalty, ridge = penalty, penalty.ridge
        self.slack = np.divide(1, ridge, out=np.zeros(len(ridge)), where=ridge > 0)
        self.pairs.clear()
        for at in places:  # a pair moves only to a place that is already dealt with
            step, change = self.pairs.vectors[at]
            self.learn(step, change - old * step)
        self.set_curvature(self.curvature, self.damping)

    def learn(self, step: Floats, change: Floats) -> None:
        """Take note that the loss's gradient changed by this much over a step."""
        if self.penalty.l1 is not None:
            self.moved |= step != 0
        self.pairs.add(step, change + self.penalty.ridge * step)

    def step(self, w: Floats, loss_gradient: Floats) -> tuple[Floats, float]:
        """The step to the model's minimum, and the fall that the gradient promises over it."""
        gradient, l1 = loss_gradient + self.penalty.ridge * w, self.penalty.l1
        self.scale = 1.0
        step = self._smooth_step(gradient) if l1 is None else self._sparse_step(w, gradient, l1)
        promise = -float(gradient.dot(step) + (0 if l1 is None else l1 @ (abs(w + step) - abs(w))))
        if self.pairs.count and not 0 < promise < np.inf:  # rounding has spoiled the corrections
            self.pairs.clear()
            return self.step(w, loss_gradient)
        return step, abs(promise)

    def _smooth_step(self, gradient: Floats) -> Floats:
        x, pairs, factors = -gradient, self.pairs, self.preconditioner.factors
        self.scale = two_loops(
            pairs.vectors, pairs.bends, pairs.first, pairs.count, factors, self.outputs, x, np.empty(len(x))
        )
        return x

    def _sparse_step(self, w: Floats, gradient: Floats, l1: Floats) -> Floats:
        """With an L1 term the model is minimised by coordinate descent, which gives exact zeros."""
        matrices = with_ridge(self.curvature, self.penalty.ridge + self.damping)
        if len(matrices) == 1:
            _pin_shifts(matrices[0], self.outputs, l1 == 0)
        free: Ints | slice = slice(None)
        if matrices.shape[1] == 1:
            # Most weights stay at zero. Those that no step has moved play no part in the corrections.
            wanted = (w != 0) | (abs(gradient) > l1)
            self.moved |= wanted
            free, moved = np.flatnonzero(wanted), np.flatnonzero(self.moved)
            terms, signs = self._correct(matrices := matrices[moved], moved)
            terms, matrices = terms[wanted[moved]], matrices[wanted[moved]]
        else:
            terms, signs = self._correct(matrices, free)
        x, slope, l1 = w[free].copy(), gradient[free].copy(), l1[free]
        if len(matrices) == 1:
            matrices += (terms * signs) @ terms.T
            lasso_step(matrices, lasso_of(l1), x, slope, _PRECISION)
        else:
            along, total = np.zeros(len(signs)), 0.0
            for _ in range(_MAX_SWEEPS):
                total += (fall := sweep(matrices, terms, signs, l1, x, slope, along))
                if fall <= _PRECISION * total:
                    break
        step = np.zeros(len(w))
        step[free] = x - w[free]
        return step

    def _correct(self, matrices: Floats, among: Ints | slice) -> tuple[Floats, Floats]:
        """BFGS as B + Σ sign·ttᵀ: each pair takes away Bs·(Bs)ᵀ/(s·Bs) and adds yyᵀ/(s·y).

        Scales B, that of the weights `among`, to fit the latest step. Returns the terms t as columns.
        """
        blocks, size, _ = matrices.shape
        if not (places := self.pairs.places):
            return np.empty((blocks * size, 0)), np.empty(0)
        steps, changes = (np.array([self.pairs.vectors[at, part][among] for at in places]) for part in (0, 1))
        bends = self.pairs.bends[0, places]
        if size == 1:
            products = steps * matrices.ravel()
        else:
            products = (
                (steps.reshape(-1, blocks, size).swapaxes(0, 1) @ matrices)
                .swapaxes(0, 1)
                .reshape(steps.shape)
            )
        self.scale = bends[-1] / (abs(steps[-1] @ products[-1]) + 1e-300)
        matrices *= self.scale
        # Each term is a mixture of the products and the changes, so the recursion runs on small matrices.
        count, basis = len(steps), np.concatenate([self.scale * products, changes])
        overlaps = basis @ steps.T
        mixtures, signs = np.zeros((2 * count, 2 * count)), np.tile([-1.0, 1.0], count)
        for index, bend in enumerate(bends):
            mixture = (mixtures @ overlaps[:, index] * signs) @ mixtures
            mixture[index] += 1
            if (old_bend := mixture @ overlaps[:, index]) > 1e-8 * overlaps[index, index] > 0:
                mixtures[2 * index] = mixture / np.sqrt(old_bend * (1 + 1e-6))  # a margin for rounding
                mixtures[2 * index + 1, count + index] = 1 / np.sqrt(bend)
        return basis.T @ mixtures.T, signs
