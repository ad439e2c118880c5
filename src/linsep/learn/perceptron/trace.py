"""A perceptron's steps, recorded by the loop that trains it."""

from dataclasses import dataclass

import numpy as np

from linsep.base.arrays import Floats, Ints, Matrix, as_dense
from linsep.base.threads import limit_threads
from linsep.kernels.perceptron_state import CURRENT
from linsep.learn.fit import Fit
from linsep.learn.perceptron.examples import Examples
from linsep.learn.perceptron.fit import Training, epoch_counts, with_validation
from linsep.learn.perceptron.keep import in_user_units
from linsep.learn.perceptron.settings import PerceptronSettings


@dataclass(frozen=True)
class Trace:
    """Weights are in the user's units, with the bias last. The batch rule changes them at an epoch's end."""

    fit: Fit
    start: Floats  # (outputs, columns + 1)
    epoch: Ints  # (steps,), from 1
    row: Ints  # (steps,)
    net: Floats  # (steps, outputs): the score that the step saw
    weights: Floats  # (steps, outputs, columns + 1), after the step
    total_steps: int  # with those that were not recorded


def trace_perceptron(
    X: Matrix, y: Ints, n_classes: int, settings: PerceptronSettings, max_steps: int
) -> Trace:
    examples = with_validation(Examples.of(as_dense(X), y), settings)
    training = Training(n_classes, settings)
    with limit_threads(1):  # one thread takes every output, and so can record them all
        training.begin(examples)
    nets, per_epoch = training.nets, examples.data.n_training
    start = nets.weights([CURRENT])[:, 0]
    steps = np.empty((min(max_steps, per_epoch * settings.max_iter), nets.outputs, nets.columns + 3))
    counts = epoch_counts(nets, examples, settings.max_iter)
    fit = training.finish(examples, [nets.run(examples, count, steps=steps)[0] for count in counts])

    total = fit.n_iter * per_epoch
    steps = steps[:total]
    net = np.where(abs(steps[..., -2]) <= nets.plans["tie"][0], 0.0, steps[..., -2])
    values = np.concatenate([steps[..., :-2], net[..., None]], axis=2)
    values = in_user_units(nets, values.reshape(1, -1, nets.columns + 2)).reshape(values.shape)
    epoch, row = np.arange(len(steps)) // per_epoch + 1, steps[:, 0, -1].astype(np.int64)
    return Trace(fit, in_user_units(nets, start)[0], epoch, row, values[..., -1], values[..., :-1], total)
